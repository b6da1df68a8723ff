"""A data frame as the tables of a page: cells as text, in parts that each fit across a sheet of A4."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

import pandas as pd

from ..charts import Figure, Kind
from ..formats import cell_text, count_text, share_text

_SHEET = 118  # characters that fit across A4 in a printed table
_PADDING = 2
_BOLD = 1.25  # a heading's letters are so much wider
_SENTENCE = 18
_LONG_WORD = 24  # a longer one may break anywhere
_FIGURE = re.compile(r"[-+<]?[\d.,]+%?( \[[^]]*\])?")  # with or without its interval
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

    @property
    def _is_numeric(self) -> bool:
        """A word here and there, such as "leader", does not stop figures from lining up."""
        filled = [cell for cell in self.cells if cell]
        figures = [cell for cell in filled if _FIGURE.fullmatch(cell)]
        others_are_short = all(len(cell) <= _LONG_WORD for cell in set(filled) - set(figures))
        return 2 * len(figures) > len(filled) and others_are_short

    @property
    def _longest_word(self) -> int:
        """In a cell's characters. A heading may break after an underscore."""
        heading = ceil(_BOLD * _longest_word_of(self.name.replace("_", "_ ")))
        return max([heading, *map(_longest_word_of, self.cells)])

    @property
    def style(self) -> str:
        """Its cells' classes."""
        classes = {"number": self._is_numeric, "long": self._longest_word > _LONG_WORD}
        return " ".join(name for name, applies in classes.items() if applies)

    @property
    def least_width(self) -> int:
        """In characters. Sentences need room for a few words to a line."""
        longest_cell = max(map(len, self.cells), default=0)
        room = longest_cell if self._is_numeric else min(longest_cell, _SENTENCE)
        return max(min(self._longest_word, _LONG_WORD), room) + _PADDING


def _longest_word_of(text: str) -> int:
    return max(map(len, text.split()), default=0)


def table_parts(frame: pd.DataFrame, kinds: Sequence[Kind] = ()) -> list[list[PageColumn]]:
    """Every part repeats the first column, and the second too if it takes both to tell the rows apart.

    `kinds`, if given, has one entry for each column.
    """
    writers = [_TEXTS[kind] for kind in kinds] or [cell_text] * frame.shape[1]
    columns = [
        PageColumn(str(name), [write(value) for value in cells.tolist()])
        for (name, cells), write in zip(frame.items(), writers, strict=True)
    ]
    keys = columns[:2] if columns and len(set(columns[0].cells)) < len(frame) else columns[:1]
    parts = [list(keys)]
    for column in columns[len(keys) :]:
        if sum(other.least_width for other in parts[-1]) + column.least_width > _SHEET:
            parts.append(list(keys))
        parts[-1].append(column)
    return parts


def figure_parts(figure: Figure) -> list[list[PageColumn]]:
    """A chart's numbers, written as its axes write them."""
    frame = figure.frame()
    kinds: list[Kind] = ["text", figure.x.kind] if list(frame.columns[:2]) == ["", figure.x.label] else [figure.x.kind]
    kinds += [figure.y.kind] * frame.shape[1]
    return table_parts(frame, kinds[: frame.shape[1]])
