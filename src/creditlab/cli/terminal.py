"""Printing. Users' text is never read as markup or as an escape sequence."""

import re
import shlex
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..display.formats import cell_text, columns_table

if TYPE_CHECKING:
    from ..data.checks import Finding
    from ..data.profile import Profile
    from ..validation.fairness.audit import Audit
    from ..validation.ranking.comparison import Comparison

console = Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 160)


def _text(text: str, style: str = "") -> Text:
    return Text(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text), style)


def say(text: str = "", style: str = "") -> None:
    console.print(_text(text, style), soft_wrap=True)


def table_of(frame: pd.DataFrame) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    for name in frame.columns:
        table.add_column(
            _text(str(name)), justify="right" if pd.api.types.is_numeric_dtype(frame[name]) else "left", overflow="fold"
        )
    for row in frame.itertuples(index=False):
        table.add_row(*(_text(cell_text(value)) for value in row))
    return table


def show(frame: pd.DataFrame) -> None:
    say()
    console.print(table_of(frame))
    say()


def suggest(*steps: tuple[Iterable[str], str]) -> None:
    commands = [(shlex.join(["creditlab", *words]), purpose) for words, purpose in steps]
    say("Next:", "bold")
    for command, purpose in commands:
        say(f"  {command:<{max(len(one) for one, _ in commands)}}  # {purpose}")


def show_data(profile: "Profile", findings: "list[Finding]", every_column: bool = False) -> None:
    say(f"{profile.name}: {profile.rows:,} rows; target '{profile.target}'; {profile.balance}", "bold")
    if every_column:
        show(columns_table(profile.columns))
    else:
        kinds = [column["kind"] for column in profile.columns]
        say(f"Columns used: {kinds.count('number')} number, {kinds.count('nominal')} nominal.")
        for column in profile.columns:
            because = column["left_out_because"]
            # What the user asked for needs no saying.
            if because and column["kind"] not in ("target", "dropped") and not because.startswith("it is data."):
                say(f"Left out '{column['column']}' ({column['kind']}): {because}.")
    if profile.moves:
        largest = ", ".join(f"{move['column']} {move['psi']:.3f}" for move in profile.moves[:5])
        say(f"The test rows' largest moves from the training rows, by PSI: {largest}.")
    for note in profile.notes:
        say(note)
    for finding in findings:
        status = f"{finding.severity}, accepted" if finding.accepted else finding.severity
        say(f"{status} [{finding.code}] {finding.message}", _style(finding))
    if blocking := [finding for finding in findings if finding.blocks]:
        say(
            "Severe findings stop a promotion. "
            f"Mend them, or accept one as in {shlex.quote('data.accept=' + blocking[0].key)}",
            "red",
        )


def _style(finding: "Finding") -> str:
    if finding.accepted:
        return "dim"
    return "red" if finding.blocks else "yellow"


def show_audit(audit: "Audit | None") -> None:
    from ..report.fairness import audit_parts

    for part in audit_parts(audit) if audit else ():
        say(part.text)
        if part.table is not None:
            show(part.table)


def show_comparison(comparison: "Comparison") -> None:
    from ..report.ranking.tables import further_tables, leaderboard
    from ..report.ranking.verdict import verdict

    say(f"{comparison.name}: {comparison.leader.split}", "bold")
    show(leaderboard(comparison))
    for title, frame in further_tables(comparison).items():
        say(f"{title}:")
        show(frame)
    for row in comparison.rows:
        if row.benchmark:
            say(row.benchmark.note)
    show_audit(comparison.audit)
    say(verdict(comparison), "bold")
    if comparison.other_splits:
        say(
            f"This is split {comparison.leader.split_id}. "
            "Searches on other data or splits are not ranked with it; choose them with:"
        )
    for split, words in comparison.other_splits.items():
        say(f"  --split {split}  # {words}")
    say()
