"""Recognising booked loans: a file that has outcomes only for the applicants under a cut-off.

It is recognised from the scores of the rows and from which outcomes are blank, never from the outcomes' values.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...prepare.row_metadata import or_ones

_Z = 3.0  # standard errors, so that a file of all applicants is rarely taken for booked loans
_FULL = 0.8  # outcomes above a cut-off are missing if they are less common than this, relative to those below it
_ABSENT = 0.25  # rows above a cut-off are absent if they are this rare, relative to validation
_EDGE = 0.1  # the share of the approved at validation that counts as just under the cut-off


@dataclass(frozen=True)
class Booking:
    """The PD from which a file has no outcomes to rely on, because those applicants were declined."""

    threshold: float
    has_declined: bool  # whether the declined are in the file, with a blank outcome


@dataclass(frozen=True)
class Risks:
    """The PDs of some rows, with their sampling weights."""

    probability: np.ndarray
    weight: np.ndarray | None = None

    def take(self, rows: np.ndarray) -> "Risks":
        return Risks(self.probability[rows], None if self.weight is None else self.weight[rows])

    def total(self, low: float, high: float) -> tuple[float, float]:
        """Return the weight of the rows with a PD from `low` up to `high`, and their effective number."""
        inside = (self.probability >= low) & (self.probability < high)
        weight = or_ones(self.weight, len(inside))[inside]
        return float(weight.sum()), float(weight.sum() ** 2 / (weight @ weight)) if len(weight) else 0.0


def find_booking(
    rows: Risks,
    blank: np.ndarray,
    validation: Risks,
    cutoffs: list[float],
    stated: bool | None,
    excused: np.ndarray | bool = False,
) -> Booking | None:
    """Return the cut-off under which the rows were booked, or None if they stand for all applicants.

    `cutoffs` are the PDs that the lender has approved under, with the present one first. `stated` is `data.booked`.
    `excused` marks the rows that may lack an outcome whatever their PD.
    """
    if stated is False:
        return None
    ascending, judged = sorted(set(cutoffs)), rows.take(~(blank & excused))
    if absent := [cut for cut in ascending if _ends_at(cut, rows, validation)]:
        loosest, has_declined = absent[0], False
    elif blank.any() and (lacking := _without_outcomes(ascending, rows.take(~blank), judged)):
        loosest, has_declined = lacking[-1], True
    else:
        return Booking(cutoffs[0], has_declined=False) if stated else None
    # A file may span a change of cut-off. Only under the stricter one is it complete.
    booked = rows.take(~blank) if not blank.all() else rows
    return Booking(complete_under(booked, judged if has_declined else validation, cutoffs, loosest), has_declined)


def complete_under(booked: Risks, everyone: Risks, cutoffs: list[float], loosest: float) -> float:
    """Return the highest of the cut-offs, up to `loosest`, under which no applicants are missing from `booked`."""
    steps = pairwise(sorted({cut for cut in cutoffs if cut <= loosest}))
    return next((low for low, high in steps if _is_rarer(booked, everyone, low, high, _FULL)), loosest)


def _without_outcomes(cutoffs: list[float], known: Risks, everyone: Risks) -> list[float]:
    return [cut for cut in cutoffs if _is_rarer(known, everyone, cut, np.inf, _FULL)]


def _ends_at(cut: float, rows: Risks, validation: Risks) -> bool:
    """Return whether the rows stop at `cut`. Safer applicants also thin out above it, but they do so gradually."""
    if not _is_rarer(rows, validation, cut, np.inf, 1) or _relative(rows, validation, cut, np.inf) > _ABSENT:
        return False
    approved = validation.probability[validation.probability < cut]
    edge = float(np.quantile(approved, 1 - _EDGE, method="lower"))
    just_under = rows.total(edge, cut)[0] / rows.total(0, cut)[0]
    return just_under >= validation.total(edge, cut)[0] / validation.total(0, cut)[0] / 2


def _relative(part: Risks, whole: Risks, low: float, high: float) -> float:
    """Return how common the PDs from `low` to `high` are in `part`, relative to `whole` and to the lower PDs."""
    return (part.total(low, high)[0] / part.total(0, low)[0]) / (whole.total(low, high)[0] / whole.total(0, low)[0])


def _is_rarer(part: Risks, whole: Risks, low: float, high: float, limit: float) -> bool:
    """Return whether `_relative` is under `limit`, and significantly under 1."""
    inside, below, part_below = whole.total(low, high)[1], whole.total(0, low)[1], part.total(0, low)[1]
    if not (inside and below and part_below):
        return False
    relative, expected = _relative(part, whole, low, high), inside * part_below / below
    # The square root of a count has a standard error of one half, even where the count is near zero.
    error = np.sqrt(1 / expected + 1 / part_below + relative * (1 / inside + 1 / below)) / 2
    return bool(relative < limit and 1 - np.sqrt(relative) > _Z * error)
