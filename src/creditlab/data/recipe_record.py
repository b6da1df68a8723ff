"""The file that `creditlab sample` writes beside a sample: its recipe, its waterfall and its `data.` keys."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..errors import UserError

FORMAT_VERSION = 1
ENDING = ".recipe.json"


@dataclass(frozen=True)
class RecipeRecord:
    """How a sample was built."""

    recipe: str  # the recipe's text, without passwords
    keys: dict[str, Any]  # of `data`, without the prefix
    waterfall: list[dict[str, Any]]  # the fields of each `WaterfallStep`
    notes: list[str]
    sample_digest: str

    def to_bytes(self) -> bytes:
        content = {"written_by": "creditlab sample", "format_version": FORMAT_VERSION, **asdict(self)}
        return json.dumps(content, indent=2, ensure_ascii=False).encode()


def record_path(sample: Path) -> Path:
    return sample.with_name(sample.name + ENDING)


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def read_record(sample: str | None) -> RecipeRecord | None:
    """Return the record beside a sample, or None if there is none."""
    if not sample or not Path(sample).name:
        return None
    path = record_path(Path(sample).expanduser())
    try:
        if not path.is_file():
            return None
    except (OSError, ValueError):  # a name that no file can have, which the sample's reader reports
        return None
    try:
        stored = json.loads(path.read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise UserError(f"'{path}' has format {stored['format_version']}. Upgrade creditlab to read it.")
        return RecipeRecord(
            stored["recipe"], dict(stored["keys"]), stored["waterfall"], stored["notes"], stored["sample_digest"]
        )
    except (OSError, ValueError, LookupError, TypeError):
        raise UserError(f"'{path}' cannot be read. Run creditlab sample again, or delete that file.") from None


def is_sample_or_record(path: Path) -> bool:
    """Return whether a file is a sample's record, or a sample that is as its record describes it."""
    try:
        if path.name.endswith(ENDING):
            return read_record(str(path).removesuffix(ENDING)) is not None
        record = read_record(str(path))
    except UserError:
        return False
    return record is not None and record.sample_digest == file_digest(path)
