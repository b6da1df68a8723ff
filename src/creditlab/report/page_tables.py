"""A data frame as the tables of a page: cells as text, in parts that each fit across a sheet of A4."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from .cells import cell_text, count_text, share_text
from .figures import Figure, Kind

_SHEET = 112  # characters that fit across A4 in a printed table
_PADDING = 2
_LONG_WORD = 18  # a longer one may break anywhere
_TEXTS: dict[Kind, Callable[[Any], str]] = {
    "number": cell_text,
    "text": cell_text,
    "share": share_text,
    "count": count_text,
}


@dataclass(frozen=True)
class PageColumn:
    name: str
    cells: list[str]
    numeric: bool

    @property
    def _longest_word(self) -> int:
        return max((len(word) for text in (self.name, *self.cells) for word in text.split()), default=0)

    @property
    def style(self) -> str:
        """Its cells' classes."""
        classes = {"number": self.numeric, "long": self._longest_word > _LONG_WORD}
        return " ".join(name for name, applies in classes.items() if applies)

    @property
    def least_width(self) -> int:
        """In characters. Sentences need room for a few words to a line."""
        longest_cell = max(map(len, self.cells), default=0)
        return min(max(self._longest_word, longest_cell), _LONG_WORD) + _PADDING


def table_parts(frame: pd.DataFrame, kinds: Sequence[Kind] = ()) -> list[list[PageColumn]]:
    """Every part repeats the first column. `kinds`, if given, has one entry for each column."""
    columns = [
        PageColumn(str(name), [_TEXTS[kind](value) for value in cells.tolist()], _holds_numbers(cells))
        for (name, cells), kind in zip(frame.items(), kinds or ["number"] * frame.shape[1], strict=True)
    ]
    parts = [columns[:1]]
    for column in columns[1:]:
        if sum(other.least_width for other in parts[-1]) + column.least_width > _SHEET:
            parts.append(columns[:1])
        parts[-1].append(column)
    return parts


def _holds_numbers(cells: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_bool_dtype(cells)


def figure_parts(figure: Figure) -> list[list[PageColumn]]:
    """A chart's numbers, written as its axes write them."""
    frame = figure.frame()
    kinds: list[Kind] = ["text", figure.x.kind] if list(frame.columns[:2]) == ["", figure.x.label] else [figure.x.kind]
    kinds += [figure.y.kind] * frame.shape[1]
    return table_parts(frame, kinds[: frame.shape[1]])
