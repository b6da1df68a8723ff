"""Writing the synthetic loan book."""

from collections.abc import Iterator
from pathlib import Path

from ...data.example import ExampleFile, example_files
from ...display.blocks import Answer, Block, NextStep, Table
from ...display.result import FrameResult
from ...errors import UserError, listing
from ...export.files import atomic_write


class ExampleFiles(FrameResult):
    """The files of the example, with the columns `path` and `about`."""

    FIELDS = ("table",)
    _metadata = ["folder"]  # noqa: RUF012 (pandas' own hook)

    folder: Path

    def blocks(self) -> Iterator[Block]:
        is_here = self.folder.resolve() == Path.cwd().resolve()
        yield Table(self.table, headings={"path": "file", "about": "contents"})
        yield Answer("Written", "a synthetic loan book, which describes no real person or lender")
        yield Answer("Next", "" if is_here else f"change to the folder '{self.folder}'")
        yield NextStep(["sample", "recipe.yaml", "-o", "book.csv"], "build a sample from the raw tables")
        yield NextStep(["check", "data=loans"], "or describe the finished table, and look for problems")
        yield NextStep(["run", "model=all", "data=loans"], "find its best model")


def example(folder: str | Path = ".") -> ExampleFiles:
    """Write a synthetic loan book to practise on, and return a table of its files.

    Args:
        folder: Where to write it. The folder is created if needed, and no file in it is replaced.
    """
    files = [(str(Path(folder) / file.name), file.about) for file in _write(Path(folder))]
    result = ExampleFiles(files, columns=["path", "about"])
    result.folder = Path(folder)
    return result


def _write(folder: Path) -> list[ExampleFile]:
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
