"""Where the store and our own working files are."""

import os
import re
from pathlib import Path
from typing import Any

_SQLITE = "sqlite:///"


def tracking_uri() -> str:
    uri = os.environ.get("MLFLOW_TRACKING_URI") or f"{_SQLITE}mlflow.db"
    file = database_file(uri)
    return _SQLITE + file.as_posix() if file else uri


def database_file(uri: str) -> Path | None:
    return Path(uri.removeprefix(_SQLITE)).resolve() if uri.startswith(_SQLITE) else None


def work_folder() -> Path:
    """For checkpoints and prepared folds: beside a local store, or else in the working folder."""
    file = database_file(tracking_uri())
    return (file.parent if file else Path.cwd()) / ".creditlab"


_AFTER_USER = re.compile(
    r"""(://[^/:\s\[]*:)
    (?: (?!\d+\b) (?: (?!://|\s'?[\w.]+=) . )*  # a password may hold spaces, up to the next address or key
      | \S*                                     # what begins like a port may not
    )@""",
    re.VERBOSE,
)
_NAMED = re.compile(r"(?i)(password=|pwd=)(?:\{.*?\}(?!\})|[^;\n]*(?=;)|[^&\s]+)")
_NAMED_AND_ENCODED = re.compile(r"(?i)(password%3D|pwd%3D)(?:%7B.*?%7D(?!%7D)|(?:(?!%3B)[^&\s])+)")


def redact(text: str) -> str:
    """`text` without the password of any address in it."""
    text = _AFTER_USER.sub(r"\1***@", text)
    return _NAMED_AND_ENCODED.sub(r"\1***", _NAMED.sub(r"\1***", text))


def redact_within(plain: Any) -> Any:
    """`redact` for each text in nested lists and mappings."""
    if isinstance(plain, dict):
        return {key: redact_within(value) for key, value in plain.items()}
    if isinstance(plain, list):
        return [redact_within(value) for value in plain]
    return redact(plain) if isinstance(plain, str) else plain
