"""Judging which outcomes of a later file can be used. `monitor`, `cutoff`, `recalibrate` and `data.test` ask here."""

from dataclasses import dataclass, field

import numpy as np

from ...config.rules import require
from ...display.formats import counted, share_text
from ...errors import UserError, listing
from .booking import Booking, Risks, complete_under, find_booking
from .maturity import is_negligible, maturity
from .periods import Periods

_ALPHA = 0.02  # for leaving out any complete period by chance
_LEAST_ROWS = 100  # of a period that sets the usual share of blank outcomes


@dataclass(frozen=True)
class LaterFacts:
    """What the user states about a later file, with the `data.` keys of these names. None means not stated."""

    sampled: bool | None = None
    mature: bool | None = None
    booked: bool | None = None

    def __post_init__(self) -> None:
        for key, value in vars(self).items():
            require(isinstance(value, bool | None), f"data.{key}", value, "true or false")


@dataclass(frozen=True)
class LendingDecisions:
    """The PDs by which later rows were approved or declined."""

    rows: Risks
    validation: Risks
    cutoffs: list[float]  # the present one first
    stopped: np.ndarray | None = None  # the mask of the rows that a rule or a referral may have kept from a loan


@dataclass(frozen=True)
class Judgement:
    """The rows whose outcomes can be used, and the assumptions behind that choice."""

    mature: np.ndarray  # the mask of the rows in periods whose outcomes are complete
    approved: np.ndarray  # the mask of the rows under the cut-off of `booking`; without one, all rows
    booking: Booking | None = None
    notes: list[str] = field(default_factory=list)
    # If the declined are absent: the PD under which every period has all its applicants, mature or not.
    common_threshold: float | None = None

    @property
    def usable(self) -> np.ndarray:
        return self.mature & self.approved


def judge_outcomes(
    name: str,
    blank: np.ndarray,
    facts: LaterFacts,
    *,
    rarer_rate: float,
    periods: Periods | None,
    decisions: LendingDecisions | None,
    periods_option: str,
) -> Judgement:
    """Find the mature periods of the file `name`, and whether it has outcomes for the approved only.

    `blank` is the mask of its rows without an outcome. `periods_option` tells the user how to give periods, for the
    refusal of a file whose blanks nothing explains.
    """
    everyone = np.ones(len(blank), dtype=bool)

    stopped = decisions.stopped if decisions else None
    expected = everyone if stopped is None or stopped.all() else ~stopped  # to have an outcome, if approved

    def booking_of(rows: np.ndarray) -> tuple[Booking | None, np.ndarray]:
        if decisions is None or not rows.any():
            return None, everyone
        found = find_booking(
            decisions.rows.take(rows),
            blank[rows],
            decisions.validation,
            decisions.cutoffs,
            facts.booked,
            ~expected[rows],
        )
        return found, decisions.rows.probability < found.threshold if found else everyone

    booking, approved = booking_of(everyone)
    mature, notes = everyone, []
    awaited = blank[approved & expected]
    if blank.all() or not awaited.any():
        pass
    elif facts.mature:
        notes.append(f"As data.mature=true, the {counted(int(awaited.sum()), 'blank outcome')} will never be known.")
    elif periods:
        mature, notes = _mature_rows(periods, blank, approved & expected, rarer_rate)
        if booking and booking.has_declined and not mature.all():
            # Young loans also lack outcomes unevenly, so they could pass for declined applicants.
            booking, approved = booking_of(mature)
    elif not is_negligible(awaited.mean(), rarer_rate):
        whose = "approved rows" if booking else "rows"
        raise UserError(
            f"{awaited.sum():,} of the {len(awaited):,} {whose} of {name} have no outcome. If they are young loans, "
            f"the known outcomes are a biased sample. Give {periods_option} to leave out the incomplete periods, "
            "or data.mature=true if these outcomes will never be known."
        )
    notes = [*_booking_notes(name, booking, blank | approved), *notes]
    if booking is None or booking.has_declined or decisions is None:
        return Judgement(mature, approved, booking, notes)
    common = _common_threshold(decisions, booking, periods)
    if common < booking.threshold:
        notes.append(f"Some were booked under a stricter cut-off, so stability is of PDs under {share_text(common)}.")
    return Judgement(mature, approved, booking, notes, common)


def _common_threshold(decisions: LendingDecisions, booking: Booking, periods: Periods | None) -> float:
    parts = [decisions.rows.take(periods.codes == code) for code in range(len(periods.names))] if periods else []
    return min(
        complete_under(rows, decisions.validation, decisions.cutoffs, booking.threshold)
        for rows in (decisions.rows, *parts)
    )


def _mature_rows(
    periods: Periods, blank: np.ndarray, approved: np.ndarray, rarer_rate: float
) -> tuple[np.ndarray, list[str]]:
    counted_rows = approved & (periods.codes >= 0)
    codes, positions, rows = np.unique(periods.codes[counted_rows], return_inverse=True, return_counts=True)
    if not len(codes):
        return counted_rows, []
    lacking = np.bincount(positions, blank[counted_rows])
    alpha = _ALPHA / max(int((rows >= _LEAST_ROWS).sum()), 1)
    found = maturity(rows, lacking, rarer_rate=rarer_rate, alpha=alpha, least_rows=_LEAST_ROWS)
    notes = []
    if partly := [periods.names[code] for code in codes[found.awaiting & (lacking < rows)]]:
        notes.append(
            f"Only some outcomes are known in {listing(partly, 6)}. The first outcomes to be known are a biased "
            "sample, so they were not used."
        )
    if found.usual_lack:
        notes.append(
            f"Even in the most complete period, {found.usual_lack:.1%} of the outcomes are missing. They are assumed "
            "to stay unknown, as for offers that were not taken up."
        )
    return np.isin(periods.codes, codes[~found.awaiting]), notes


def _booking_notes(name: str, booking: Booking | None, is_not_override: np.ndarray) -> list[str]:
    if booking is None:
        return []
    cutoff = f"a PD under {share_text(booking.threshold)}"
    if booking.has_declined:
        note = f"In {name}, outcomes are known only for the approved, who have {cutoff}."
    else:
        note = f"The rows of {name} are taken as booked loans, with {cutoff}, so they give no approval rate."
    if others := int((~is_not_override).sum()):
        note += f" The outcomes of {counted(others, 'loan')} with a higher PD were not used."
    return [f"{note} If that is wrong, add data.booked=false."]
