"""The data's profile and the findings of its checks, as blocks and as a table."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from ..data.checks import Finding
from ..data.profile import Profile
from ..display.blocks import Answer, Block, Details, Table, Text
from ..display.charts import Kind
from ..display.formats import counted
from ..errors import listing

_MOST_SHOWN = 4
_MOST_NOTES = 3
_LEAST_GROUPED = 3
_PARTICULARS = re.compile(r"'[^']*'|[-+]?\d[\d,.e+]*|s\b")  # of a message: names, numbers and plurals


def findings_frame(findings: Sequence[Finding]) -> pd.DataFrame:
    rows = [(one.severity, one.code, one.column, one.message, one.blocks, one.key) for one in findings]
    return pd.DataFrame(rows, columns=["severity", "code", "column", "message", "blocks", "key"])


def profile_line(profile: Profile) -> str:
    return f"{profile.name}: {profile.rows:,} rows; target '{profile.target}'; {profile.balance}"


def profile_blocks(profile: Mapping[str, Any]) -> Iterator[Block]:
    """Yield a few lines on the features of a stored profile, and on how its file was read."""
    kinds = [column["kind"] for column in profile["columns"]]
    said = f"Features: {kinds.count('number')} numeric, {kinds.count('nominal')} categorical."
    left_out = [
        f"'{column['column']}' ({column['kind']})"
        for column in profile["columns"]
        # The user knows of the columns that they dropped, or gave another role.
        if column["left_out_because"]
        and column["kind"] not in ("target", "dropped")
        and not column["left_out_because"].startswith("it is data.")
    ]
    yield Text(f"{said} Left out: {listing(left_out, _MOST_SHOWN)}." if left_out else said)
    yield waterfall_table(profile["waterfall"])
    yield from map(Text, profile["notes"][:_MOST_NOTES])
    later_notes = map(Text, profile["notes"][_MOST_NOTES:])
    yield Details("How the data was read", [*later_notes, columns_table(profile["columns"])])


def waterfall_table(steps: Sequence[Mapping[str, Any]]) -> Table:
    """Return the steps from the file to the sample. Nothing is drawn unless one follows the first."""
    frame = pd.DataFrame(steps if len(steps) > 1 else []).dropna(axis="columns", how="all")
    kinds: dict[str, Kind] = {"left_out": "count", "rows": "count", "bad_rate": "share"}
    headings = {"left_out": "left out", "rows": "rows left", "bad_rate": "bad rate"}
    return Table(frame, "From the file to the sample", kinds, headings)


def columns_table(columns: list[dict[str, Any]]) -> Table:
    """Return the table that says how each column of a profile was read."""
    frame = pd.DataFrame(columns).drop(columns=["left_out_because", "test_values"], errors="ignore")
    if frame["information_value"].isna().all():
        frame = frame.drop(columns="information_value")
    return Table(frame, kinds={"missing": "share"}, headings={"information_value": "information value"})


def finding_block(finding: Finding) -> Text:
    status = f"{finding.severity}, accepted" if finding.accepted else finding.severity
    text = f"{status.capitalize()} [{finding.code}]: {finding.message}"
    return Text(text, "note" if finding.accepted else "error" if finding.blocks else "warning")


def finding_blocks(findings: Sequence[Finding]) -> Iterator[Block]:
    """Yield every finding. Several that say the same of different columns become one, with their details folded."""
    yield from _group_blocks(_grouped(findings))


def _grouped(findings: Sequence[Finding]) -> list[list[Finding]]:
    alike: dict[tuple[object, ...], list[Finding]] = {}
    for one in findings:
        alike.setdefault((one.code, one.severity, one.accepted, _PARTICULARS.sub("", one.message)), []).append(one)
    groups = [part for group in alike.values() for part in ([group] if len(group) >= _LEAST_GROUPED else zip(group))]
    return sorted(map(list, groups), key=lambda group: findings.index(group[0]))


def _group_blocks(groups: Sequence[list[Finding]]) -> Iterator[Block]:
    for first, *others in groups:
        names = listing(f"'{one.column}'" for one in others)
        more = f" Likewise for {len(others)} more features: {names}." if others else ""
        yield finding_block(replace(first, message=first.message + more))
    if folded := [one for group in groups for one in group[1:]]:
        yield Details("Each of the similar findings", map(finding_block, folded), printed=False)


def brief_findings(findings: Sequence[Finding]) -> Iterator[Block]:
    """Yield the most serious findings, and fold the others. The first severe one is left to `fix_first`."""
    ordered = sorted(findings, key=lambda one: (not one.blocks, one.accepted))
    others = ordered[1:] if ordered and ordered[0].blocks else ordered
    yield from _first_few(others)


def standing_warnings(findings: Sequence[Finding]) -> Iterator[Block]:
    """Yield the warnings that nobody has accepted. After the first few, they are folded."""
    yield from _first_few([one for one in findings if not one.accepted and not one.blocks])


def _first_few(findings: Sequence[Finding]) -> Iterator[Block]:
    groups = _grouped(findings)
    yield from _group_blocks(groups[:_MOST_SHOWN])
    if folded := groups[_MOST_SHOWN:]:
        yield Details(counted(sum(map(len, folded)), "more finding"), _group_blocks(folded))


def fix_first(findings: Sequence[Finding]) -> Iterator[Answer]:
    """Yield the closing lines on what stops a promotion: the first severe finding with its fix, or "nothing"."""
    severe = [finding for finding in findings if finding.blocks]
    if not severe:
        yield Answer("Fix first", "nothing")
        return
    yield Answer("Fix first", f"[{severe[0].code}] {severe[0].message}", "error")
    others = f" There are {len(severe)} severe findings in all." if len(severe) > 1 else ""
    stopped = "a search" if severe[0].stops_search else "a promotion"
    accept = accept_setting(severe[0], findings)
    yield Answer("Fix first", f"This stops {stopped}. If the data is right, run again with {accept}.{others}")


def accept_setting(finding: Finding, findings: Sequence[Finding]) -> str:
    """Return the setting, quoted for a shell, that accepts `finding` and keeps those already accepted."""
    keys = [*dict.fromkeys(one.key for one in findings if one.accepted), finding.key]
    items = ",".join(f'"{key}"' if "," in key else key for key in keys)
    return shlex.quote(f"data.accept=[{items}]" if len(keys) > 1 else f"data.accept={finding.key}")
