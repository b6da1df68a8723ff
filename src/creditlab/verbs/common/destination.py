"""Where a verb writes. Every output goes through `Destination`, which holds the one rule of what it may replace.

An output replaces only an earlier, unedited output. It never replaces or joins the command's inputs, a search's
data, or the store, even where those are earlier outputs too.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from ...errors import UserError
from ...export.earlier_outputs import have_same_content, is_earlier_output, is_placeholder, was_edited
from ...export.files import TABLE_WRITERS, atomic_write, check_destination
from ...invocation import option
from ...tracking.runs.data_files import searched_files
from ...tracking.store.location import store_paths

TABLE_FORMATS = tuple(TABLE_WRITERS)
PAGE_FORMATS = (".html", ".docx", ".xlsx")


class Destination:
    """A file that may be written. Making one refuses any other, so make it before the work is done.

    Args:
        path: The file.
        extensions: The extensions that it may have.
        inputs: The files and folders that the command reads. None stands for an input that is not a file.
    """

    def __init__(self, path: str | Path, extensions: Iterable[str], *inputs: str | Path | None) -> None:
        self.path = Path(path)
        check_destination(self.path, extensions)
        try:
            self._refuse_among([Path(one) for one in inputs if one is not None], "the input")
            self._refuse_among(store_paths(), "the store's")
            self._refuse_among(filter(os.path.exists, searched_files()), "a search's data")
            if self.path.exists() and not is_placeholder(self.path):
                self._refuse_content()
        except OSError as error:
            raise UserError(f"'{path}' cannot be checked: {error}. Choose another path.") from None

    def _refuse_among(self, protected: Iterable[Path], whose: str) -> None:
        target = self.path.resolve()
        for one in protected:
            if _is_same(target, one):
                raise UserError(f"The output '{self.path}' is {whose} file. Choose another name.")
            if any(_is_same(parent, one) for parent in target.parents):
                raise UserError(f"The output '{self.path}' is in {whose} folder. Choose another place.")

    def _refuse_content(self) -> None:
        if not is_earlier_output(self.path):
            cause = "exists and is not an earlier output of creditlab"
        elif was_edited(self.path):
            cause = "has been edited since creditlab wrote it"
        else:
            return
        raise UserError(
            f"'{self.path}' {cause}, so it is not replaced. Choose another name, or delete that file first."
        )

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """Yield a path to write to. When the block ends, that file takes the destination's place."""
        with atomic_write(self.path) as draft:
            yield draft

    def write(self, content: bytes) -> None:
        """Write the file, whole or not at all."""
        with self.draft() as draft:
            draft.write_bytes(content)

    def write_table(self, chunks: Iterable[pd.DataFrame]) -> None:
        """Write the chunks of one table, whole or not at all, in the format that the extension names."""
        with self.draft() as draft:
            TABLE_WRITERS[self.path.suffix.lower()](draft, chunks)


class EditableDestination(Destination):
    """A file that is written to be edited. Any difference from the new content may be an edit, and is kept.

    `force` is the verb's option to replace it all the same, or None if the verb has no such option.
    """

    def __init__(
        self, path: str | Path, extensions: Iterable[str], *inputs: str | Path | None, force: bool | None = None
    ) -> None:
        self._force = force
        super().__init__(path, extensions, *inputs)

    def _refuse_content(self) -> None:
        """Refuse nothing yet, since the new content is needed to tell."""

    @contextmanager
    def draft(self) -> Iterator[Path]:
        with super().draft() as draft:
            yield draft
            is_filled = self.path.exists() and self.path.stat().st_size
            if is_filled and not self._force and not have_same_content(self.path, draft):
                fix = "delete that file first" if self._force is None else f"replace it with {option('force')}"
                raise UserError(f"'{self.path}' exists, and may hold your edits. Choose another name, or {fix}.")


def _is_same(path: Path, other: Path) -> bool:
    """Return whether two paths name one file, through any link or spelling. Neither need exist."""
    try:
        return path.samefile(other)
    except OSError:
        return path == other.absolute()
