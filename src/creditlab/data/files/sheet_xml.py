"""Reading from an xlsx file what python-calamine does not report: percentage cells, and a sheet's extent."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from ...errors import UserError
from ..sources.limits import MAX_COLUMNS

_BUILT_IN_PERCENTS = {"9", "10"}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')  # in a number format, where a % multiplies nothing
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c (?:[^>]*? )??r="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')
_MOST_SPANNED_CELLS = 20_000_000  # the library holds the whole rectangle, at 32 bytes a cell


class SheetXml:
    """The XML of an xlsx workbook's sheets. For a workbook in another format, its methods find nothing."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._members: dict[str, str] = {}  # by the sheets' names
        self._percent_styles: list[int] = []
        if not zipfile.is_zipfile(path):
            return
        with zipfile.ZipFile(path) as archive:
            names = set(archive.namelist())
            if {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= names:
                self._members = {sheet: member for sheet, member in _sheet_members(archive) if member in names}
            if "xl/styles.xml" in names:
                self._percent_styles = _percent_styles(ElementTree.fromstring(archive.read("xl/styles.xml")))

    def refuse_far_cell(self, sheet: str) -> None:
        """Refuse a sheet with a stray cell so far from its table that reading it would fill the memory."""
        cells = 0
        lowest = rightmost = (b"A", b"1")
        for block in self._blocks(sheet):
            found = _FILLED_CELL.findall(block)
            if found:
                cells += len(found)
                lowest = found[-1]
                rightmost = max(rightmost, *dict(found).items(), key=lambda cell: _column_number(cell[0]))
        width = _column_number(rightmost[0])
        spanned = width * int(lowest[1])
        if width > MAX_COLUMNS or spanned > max(_MOST_SPANNED_CELLS, 4 * cells):
            far = " and ".join(dict.fromkeys(b"".join(cell).decode() for cell in (rightmost, lowest)))
            raise UserError(
                f"The sheet '{sheet}' has cells as far as {far}, which is past the limit of {MAX_COLUMNS:,} columns or "
                "far outside its table. Clear those cells, or choose another sheet with data.sheet."
            )

    def percent_cells(self, sheet: str) -> dict[int, list[int]]:
        """Return, for each row, the columns that are formatted as percentages. Both count from 0."""
        found = defaultdict(list)
        if self._percent_styles:
            styles = "|".join(map(str, self._percent_styles)).encode()
            styled = re.compile(rb'<(?:\w+:)?c(?=[^>]* s="(?:%b)")[^>]* r="([A-Z]+)(\d+)"' % styles)
            for block in self._blocks(sheet):
                for letters, row in styled.findall(block):
                    found[int(row) - 1].append(_column_number(letters) - 1)
        return dict(found)

    def _blocks(self, sheet: str) -> Iterator[bytes]:
        """Yield the sheet's XML in blocks that are cut between tags."""
        if sheet not in self._members:
            return
        with zipfile.ZipFile(self._path) as archive, archive.open(self._members[sheet]) as stream:
            rest = b""
            while block := stream.read(2**22):
                whole, mark, tail = (rest + block).rpartition(b"<")
                rest = mark + tail[:1_000]
                yield whole


def _sheet_members(archive: zipfile.ZipFile) -> Iterator[tuple[str, str]]:
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {relation.get("Id"): relation.get("Target", "") for relation in relations}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
        target = next((targets.get(value, "") for key, value in sheet.items() if key.endswith("}id")), "")
        yield sheet.get("name", ""), target[1:] if target.startswith("/") else f"xl/{target}"


def _percent_styles(styles: ElementTree.Element) -> list[int]:
    formats = _BUILT_IN_PERCENTS | {
        own.get("numFmtId")
        for own in styles.iterfind("{*}numFmts/{*}numFmt")
        if "%" in _LITERAL.sub("", own.get("formatCode", ""))
    }
    return [n for n, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")) if style.get("numFmtId") in formats]


def _column_number(letters: bytes) -> int:
    """Convert a column's letters to its number: A is 1, and AA is 27."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
