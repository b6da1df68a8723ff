"""Writing the synthetic loan book."""

from pathlib import Path

from ...data.example import ExampleFile, example_files
from ...errors import UserError, listing
from ...export.files import atomic_write


def write_example(folder: Path) -> list[ExampleFile]:
    """Write the files that `folder` lacks, and return them all. If any name holds something else, write none."""
    files = example_files()
    try:
        if taken := [f"'{folder / file.name}'" for file in files if _holds_other(folder / file.name, file.content)]:
            raise UserError(
                f"The example would replace {listing(taken)}, so nothing was written. "
                "Name a new folder, as in: creditlab example tutorial"
            )
        lacking = {folder / file.name: file.content for file in files if not (folder / file.name).exists()}
        for path in lacking:
            path.parent.mkdir(parents=True, exist_ok=True)
        for path, content in lacking.items():
            with atomic_write(path) as draft:
                draft.write_bytes(content)
    except OSError as error:
        raise UserError(f"The example cannot be written in '{folder}': {error}. Name another folder.") from None
    return files


def _holds_other(path: Path, content: bytes) -> bool:
    if not path.is_file():
        return path.exists() or path.is_symlink()
    return path.stat().st_size != len(content) or path.read_bytes() != content
