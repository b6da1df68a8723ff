"""Blocks as text, for the terminal and for `print`. Users' text is never read as markup or as an escape sequence."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO

import rich.table
import rich.text
from rich import box
from rich.console import Console, RenderableType

from ..invocation import command_line
from .blocks import Answer, Banner, Block, Bullets, Code, Details, Heading, NextStep, Section, Table, Text, split_answer
from .columns import text_columns

_WIDTH = 160  # of a table, where there is no terminal to measure
_STYLES = {"plain": "", "note": "dim", "warning": "yellow", "error": "red"}
_BLANK = rich.text.Text()


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # rich would exit with status 1


def make_console(stream: TextIO) -> Console:
    """Return a console that prints strings as they are."""
    width = None if stream.isatty() else _WIDTH
    return _Console(file=stream, markup=False, highlight=False, emoji=False, width=width, force_jupyter=False)


def print_blocks(console: Console, blocks: Iterable[Block], details: bool = False) -> None:
    """Print the blocks, and end with their answer."""
    body, answer = split_answer(blocks)
    left_out: list[str] = []
    parts = list(_draw(body, details, left_out))
    if left_out:
        how = "Add --details" if command_line() else "Print as_text(details=True)"
        parts += [_BLANK, styled(f"{how} for: {'; '.join(dict.fromkeys(left_out))}.", "dim")]
    parts += [_BLANK, *_answer_lines(answer)]
    printed = blank_due = False
    for part in parts:
        if part is _BLANK:
            blank_due = printed
            continue
        if blank_due:
            console.print()
        console.print(part, soft_wrap=isinstance(part, rich.text.Text))
        printed, blank_due = True, False


def to_text(blocks: Iterable[Block], details: bool = False) -> str:
    """Return what `print_blocks` would write to a file."""
    stream = io.StringIO()
    console = Console(file=stream, width=_WIDTH, color_system=None, force_jupyter=False)
    print_blocks(console, blocks, details)
    return "\n".join(line.rstrip() for line in stream.getvalue().splitlines())


def styled(text: str, style: str = "") -> rich.text.Text:
    """Return the text without the characters that would steer a terminal."""
    return rich.text.Text(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text), style)


def draw_table(table: Table, max_rows: int | None = None) -> Iterator[RenderableType]:
    """Yield a table's title, its first `max_rows` rows, and a count of the others."""
    columns, more = text_columns(table, max_rows)
    if not columns:
        return
    drawn = rich.table.Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    for column in columns:
        drawn.add_column(styled(column.name), justify="right" if column.is_numeric else "left", overflow="fold")
    for row in zip(*(column.cells for column in columns), strict=True):
        drawn.add_row(*map(styled, row))
    if table.title:
        yield styled(table.title, "bold")
    yield drawn
    if more:
        yield styled(f"({more:,} more {'row' if more == 1 else 'rows'})", "dim")


def _draw(blocks: Iterable[Block], details: bool, left_out: list[str]) -> Iterator[RenderableType]:
    """Yield what text shows of each block. The titles of what it holds back are added to `left_out`."""
    for block in blocks:
        match block:
            case Details(title) | Section(title, _, True) if not details:
                left_out.append(title[0].lower() + title[1:])
            case Details(title, inner) | Section(title, inner):
                if parts := list(_draw(inner, details, left_out)):
                    yield from [_BLANK, styled(title, "bold"), *(parts[1:] if parts[0] is _BLANK else parts)]
            case Heading(text):
                yield from [_BLANK, styled(text, "bold")]
            case Text(text, tone) if text:
                yield styled(text, _STYLES[tone])
            case Banner(text, tone, points):
                yield styled(text, f"bold {_STYLES[tone]}")
                yield from (styled(f"- {point}", _STYLES[tone]) for point in points)
            case Bullets(items):
                yield from (styled(f"- {item}") for item in items)
            case Code(text):
                yield from map(styled, text.splitlines())
            case Table(frame) if frame is not None and len(frame):
                is_brief = not details and block.brief_rows is not None and len(frame) > block.brief_rows
                if is_brief:
                    left_out.append("all rows")
                yield from [_BLANK, *draw_table(block, block.brief_rows if is_brief else block.max_rows), _BLANK]
            case Answer(label, text, tone) if text:
                yield styled(f"{label}{'' if label.endswith('?') else ':'} {text}", _STYLES[tone])
            case NextStep():
                yield styled(f"  {block.command}")


def _answer_lines(answer: Sequence[Answer | NextStep]) -> Iterator[rich.text.Text]:
    """Yield the answer in two columns. A label that repeats is written once."""
    labels = [block.label if isinstance(block, Answer) else "Next" for block in answer]
    width = max(map(len, labels), default=0) + 2
    for label, previous, block in zip(labels, ["", *labels], answer, strict=False):
        if isinstance(block, Answer):
            text = styled(block.text, _STYLES[block.tone])
        else:
            text = styled(block.command) + styled(f"  # {block.purpose}" if block.purpose else "", "dim")
        yield rich.text.Text.assemble(styled(("" if label == previous else label).ljust(width), "bold"), text)
