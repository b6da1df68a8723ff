"""What a repeat found, in words and as a table."""

import re
import textwrap
from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd

from ...errors import listing
from ...search.method import METHOD_VERSION, changes_since, is_current
from ...validation.reproducibility import RELATIVE_TOLERANCE, ReproducibilityResult

_PART = re.compile(r"\[|\.(?!csv)")  # what ends the first part of a number's name


def reproducibility_text(found: ReproducibilityResult, same_method: bool) -> str:
    if found.differences:
        parts = dict.fromkeys(_PART.split(one.name, maxsplit=1)[0] for one in found.differences)
        cause = "" if same_method else " The method has changed since the search."
        said = f"{found.differing:,} of {found.compared:,} numbers differ, in: {listing(parts, 8)}.{cause}"
    else:
        exactness = "to the last digit"
        if found.rounded:
            exactness = f"{found.rounded:,} of them only within a rounding of {RELATIVE_TOLERANCE:g}"
        said = f"Every number is the same: {found.compared:,} were compared, {exactness}. Times are not compared."
    if found.unmatched:
        said += f" {found.unmatched:,} more have no equivalent in today's method."
    return said


def differences_table(found: ReproducibilityResult) -> pd.DataFrame:
    rows = [(one.name, _value_text(one.stored), _value_text(one.repeated), one.count) for one in found.differences]
    return pd.DataFrame(rows, columns=["number", "stored", "repeated", "differing"])


def _value_text(value: Any) -> str:
    return f"{value:.12g}" if isinstance(value, float) else textwrap.shorten(str(value), 60)


def method_note(method: int, families: Collection[str]) -> str:
    """Say how the search method has changed for `families` since `method`. The text is empty if it has not."""
    if is_current(method, families):
        return ""
    if method > METHOD_VERSION:
        return f"The search was made by a later creditlab, with method {method}, and this one has {METHOD_VERSION}."
    changes = changes_since(method, families)
    return (
        f"The search was made with method {method}, and today's is {METHOD_VERSION}: {changes}. Its numbers may "
        "therefore differ from today's. Only the creditlab that made it can repeat it exactly."
    )


def libraries_note(then: Mapping[str, str], now: Mapping[str, str]) -> str:
    changed = [f"{name} {then[name]} is now {now[name]}" for name in then if now.get(name, then[name]) != then[name]]
    return f"Versions have changed: {listing(changed)}." if changed else ""
