"""The files of a development document: a page or a Word document with its appendix, or the workbook alone."""

from collections.abc import Sequence
from pathlib import Path

from ...display.blocks import Block
from ...display.outline import map_blocks
from ...export.pages import page_bytes
from ..common.destination import PAGE_FORMATS, Destination
from .appendix import appendix_path, shortened


class DocumentFiles:
    """Where a document is written. Making it refuses a path that cannot be used, as `Destination` does."""

    def __init__(self, path: str | Path, *inputs: str | Path | None) -> None:
        self._document = Destination(path, PAGE_FORMATS, *inputs)
        is_workbook = self._document.path.suffix.lower() == ".xlsx"
        self._appendix = None if is_workbook else Destination(appendix_path(Path(path)), (".xlsx",), *inputs)

    def __str__(self) -> str:
        appendix = f", with every table in {self._appendix.path}" if self._appendix else ""
        return f"{self._document.path}{appendix}"

    def write(self, title: str, blocks: Sequence[Block]) -> None:
        """Write both files, or neither."""
        workbook = page_bytes(title, blocks, "tables.xlsx")
        if self._appendix is None:
            self._document.write(workbook)
            return
        pages = page_bytes(title, map_blocks(blocks, shortened), self._document.path)
        with self._document.draft() as draft, self._appendix.draft() as appendix_draft:
            draft.write_bytes(pages)
            appendix_draft.write_bytes(workbook)
