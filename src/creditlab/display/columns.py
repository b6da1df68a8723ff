"""The columns of a table as text, which every medium draws from."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .blocks import Table
from .charts import Kind
from .formats import cell_text, count_text, share_text

LONG_WORD = 24  # characters
_FIGURE = re.compile(r"[-+<]?[\d.,]+%?( \[[^]]*\]| ± [\d.,]+)?")  # with or without its interval
_WRITERS: dict[Kind, Callable[[Any], str]] = {
    "number": cell_text,
    "text": cell_text,
    "share": share_text,
    "count": count_text,
}


@dataclass(frozen=True)
class TextColumn:
    """One column's heading and cells, as people read them."""

    name: str
    cells: list[str]

    @property
    def is_numeric(self) -> bool:
        """Whether to align it right. An occasional short word, such as "reference", does not prevent that."""
        filled = [cell for cell in self.cells if cell]
        figures = [cell for cell in filled if _FIGURE.fullmatch(cell)]
        others_are_short = all(len(cell) <= LONG_WORD for cell in set(filled) - set(figures))
        return 2 * len(figures) > len(filled) and others_are_short


def text_column(name: object, values: list[Any], kind: Kind = "number") -> TextColumn:
    """Write a column's values in the form of their kind."""
    return TextColumn(str(name), [_WRITERS[kind](value) for value in values])


def text_columns(table: Table, max_rows: int | None) -> tuple[list[TextColumn], int]:
    """Return the columns of the first `max_rows` rows, and the number of rows that were left out."""
    if table.frame is None or table.frame.empty:
        return [], 0
    shown = table.frame.iloc[:max_rows]
    columns = [
        text_column(table.headings.get(str(name), name), cells.tolist(), table.kinds.get(str(name), "number"))
        for name, cells in shown.items()
    ]
    return columns, len(table.frame) - len(shown)
