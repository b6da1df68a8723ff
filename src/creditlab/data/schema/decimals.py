"""Deciding whether the decimal mark is a point or a comma."""

import math
from collections.abc import Mapping, Sequence

from ...errors import UserError
from ...scoring.values import read_number

_MARKS = (".", ",")
_CLEAR_LEAD = 20  # values that only one mark can read


def reads_as_number(value: object) -> bool:
    return not (math.isnan(read_number(value, ".")) and math.isnan(read_number(value, ",")))


def decimal_marks(samples: Mapping[str, Sequence[object]], separator: str | None) -> dict[str, str]:
    """Return each column's decimal mark, from its own values or else the other columns'. Refuse if ambiguous."""
    settled: dict[str, str] = {}
    doubtful: dict[str, str] = {}
    for name, values in samples.items():
        votes = dict.fromkeys(_MARKS, 0)
        for value in (value for value in values if isinstance(value, str) and not value.isdigit()):
            if abs(votes["."] - votes[","]) >= _CLEAR_LEAD:
                break
            point, comma = read_number(value, "."), read_number(value, ",")
            if math.isnan(point) != math.isnan(comma):
                votes["," if math.isnan(point) else "."] += 1
            elif point != comma and not math.isnan(point):
                doubtful.setdefault(name, str(value))
        if any(votes.values()):
            settled[name] = max(votes, key=votes.__getitem__)
    marks = set(settled.values())
    for name, value in doubtful.items():
        # Where commas separate the fields, nobody writes thousands with a point.
        point_is_decimal = "." in value and separator in (",", None)
        if name not in settled and len(marks) != 1 and not point_is_decimal:
            raise UserError(
                f"In '{name}', '{value.strip()}' may have a decimal mark or a thousands separator. "
                "Set data.decimal=. or data.decimal=, to name the decimal mark."
            )
    usual = marks.pop() if len(marks) == 1 else "."
    return {name: settled.get(name, usual) for name in samples}
