"""Results that show themselves, as HTML in a notebook and as plain text elsewhere. Users' text stays text."""

import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape

import pandas as pd

from ..display.formats import cell_text

_MOST_ROWS = 100
_LINE = 110


@dataclass(frozen=True)
class Table:
    title: str
    frame: pd.DataFrame | None  # nothing is shown for None, or for no rows


Block = str | Table


class Shown:
    """A subclass gives a heading, and the sentences and tables under it."""

    def _heading(self) -> str:
        raise NotImplementedError

    def _blocks(self) -> Iterable[Block]:
        raise NotImplementedError

    def __repr__(self) -> str:
        texts = [_wrapped(block) if isinstance(block, str) else _plain_table(block) for block in self._blocks()]
        return "\n".join(filter(None, [_wrapped(self._heading()), *texts])).replace("\n\n\n", "\n\n").rstrip()

    def _repr_html_(self) -> str:
        parts = [_paragraph(block) if isinstance(block, str) else _html_table(block) for block in self._blocks()]
        # Without these classes, a notebook reads the text between two dollar signs as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(self._heading())}</b></p>{"".join(parts)}</div>'
        )


def printable(text: str) -> str:
    """Without the characters that would steer a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def _wrapped(text: str) -> str:
    return textwrap.fill(printable(text), _LINE, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False)


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>" if text else ""


@dataclass(frozen=True)
class _Column:
    name: str
    cells: list[str]
    is_numeric: bool

    def padded(self) -> list[str]:
        texts = [printable(text) for text in (self.name, *self.cells)]
        width = max(map(len, texts))
        return [text.rjust(width) if self.is_numeric else text.ljust(width) for text in texts]

    def tagged(self) -> list[str]:
        style = f' style="text-align: {"right" if self.is_numeric else "left"}"'
        return [f"<th{style}>{escape(self.name)}</th>", *(f"<td{style}>{escape(text)}</td>" for text in self.cells)]


def _columns(frame: pd.DataFrame) -> list[_Column]:
    return [
        _Column(str(name), [cell_text(value) for value in cells.tolist()], pd.api.types.is_numeric_dtype(cells))
        for name, cells in frame.iloc[:_MOST_ROWS].items()
    ]


def _caption(title: str, frame: pd.DataFrame) -> str:
    return f"{title} (the first {_MOST_ROWS} of {len(frame):,} rows)" if len(frame) > _MOST_ROWS else title


def _plain_table(table: Table) -> str:
    if table.frame is None or table.frame.empty:
        return ""
    rows = zip(*(column.padded() for column in _columns(table.frame)), strict=True)
    lines = ["  ".join(row).rstrip() for row in rows]
    caption = printable(_caption(table.title, table.frame))
    return "\n".join(["", *([f"{caption}:"] if caption else []), *lines, ""])


def _html_table(table: Table) -> str:
    if table.frame is None or table.frame.empty:
        return ""
    rows = zip(*(column.tagged() for column in _columns(table.frame)), strict=True)
    head, *body = (f"<tr>{''.join(row)}</tr>" for row in rows)
    return (
        f"<p><i>{escape(_caption(table.title, table.frame))}</i></p>"
        f'<div style="overflow-x: auto"><table class="dataframe"><thead>{head}</thead>'
        f"<tbody>{''.join(body)}</tbody></table></div>"
    )
