"""Curves and metrics for times that may be censored. `event` is `CENSORED`, `DEFAULTED` or `COMPETING`."""

import numpy as np

from ..prepare.row_metadata import or_ones
from ..prepare.sample import CENSORED, COMPETING, DEFAULTED
from ..scoring.curves import curves_from_hazards
from ..scoring.scorers.common import step_values
from .classification import roc_auc
from .weighted import ratio


def kaplan_meier(time: np.ndarray, event: np.ndarray, at: np.ndarray, weight: np.ndarray | None = None) -> np.ndarray:
    """Return the probability of no exit of either kind by each time in `at`."""
    times, events, _, at_risk = _life_table(time, event, weight)
    return step_values(times, np.cumprod(1 - events / at_risk), at, 1.0)


def aalen_johansen(time: np.ndarray, event: np.ndarray, at: np.ndarray, weight: np.ndarray | None = None) -> np.ndarray:
    """Return the probability of default by each time in `at`, where a competing exit rules it out."""
    times, exits, _, at_risk = _life_table(time, event, weight)
    defaults = _life_table(time, event == DEFAULTED, weight)[1]
    return step_values(times, curves_from_hazards(defaults / at_risk, (exits - defaults) / at_risk)[1], at, 0.0)


def chance_uncensored(time: np.ndarray, event: np.ndarray, at: np.ndarray, weight: np.ndarray | None) -> np.ndarray:
    """Return the probability of not being censored by each time in `at`. At a tied time, events come first."""
    times, events, censored, at_risk = _life_table(time, event, weight)
    return np.maximum(step_values(times, np.cumprod(1 - ratio(censored, at_risk - events)), at, 1.0), 1e-12)


def _life_table(time: np.ndarray, event: np.ndarray, weight: np.ndarray | None) -> tuple[np.ndarray, ...]:
    """Return the distinct times, and at each the weight of the exits, of the censored rows and of those at risk."""
    weight = or_ones(weight, len(time))
    times, moment = np.unique(time, return_inverse=True)
    censored = event == CENSORED
    at_risk = np.bincount(moment, weight)[::-1].cumsum()[::-1]
    return times, np.bincount(moment, weight * ~censored), np.bincount(moment, weight * censored), at_risk


def concordance(time: np.ndarray, event: np.ndarray, risk: np.ndarray, weightings: np.ndarray) -> np.ndarray:
    """Return Harrell's C for each weighting, in n log n steps.

    A pair counts when one row has the event and the other lasts longer, or is censored at the same time. A row with
    a competing exit never defaults, so it outlasts every default (Wolbers and others, 2009).
    """
    if np.ptp(time) == 0:  # as in a loan-period table, where this much faster way gives the same number
        return roc_auc((event == DEFAULTED).astype(int), risk, weightings)
    time, event = np.where(event == COMPETING, np.inf, time), event == DEFAULTED
    lasting = 2 * np.unique(time, return_inverse=True)[1] + (event == 0)
    ranks = np.unique(risk, return_inverse=True)[1]
    events = np.flatnonzero(event)
    span = lasting.max() + 1

    def outlasting(group: np.ndarray, asked: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """Return the total weight of the pairs of an `asked` row and a longer-lasting row of its `wanted` group."""
        keys = group * span + lasting
        order = np.argsort(keys)
        running = np.zeros((len(weightings), len(keys) + 1))
        np.cumsum(weightings[:, order], axis=1, out=running[:, 1:])
        first = np.searchsorted(keys[order], wanted * span + lasting[asked], side="right")
        last = np.searchsorted(keys[order], (wanted + 1) * span, side="left")
        return np.einsum("bi,bi->b", weightings[:, asked], running[:, last] - running[:, first])

    right = outlasting(ranks, events, ranks[events]) / 2
    # Two different ranks first differ in exactly one bit, where the higher has the 1.
    for bit in range(int(ranks.max()).bit_length()):
        prefix = ranks >> bit
        higher = events[prefix[events] % 2 == 1]
        right += outlasting(prefix, higher, prefix[higher] - 1)
    comparable = outlasting(np.zeros_like(ranks), events, np.zeros_like(events))
    return ratio(right, comparable, np.nan)


def integrated_brier_losses(
    time: np.ndarray, event: np.ndarray, curves: np.ndarray, grid: np.ndarray, weight: np.ndarray | None = None
) -> np.ndarray:
    """Return each row's Brier loss averaged over `grid`, weighted for censoring (Graf and others, 1999).

    `curves` has the chance of no default by each time of `grid`.
    """
    # The rows that are open at the very end must outlast it, or none would stand for the survivors.
    time = np.where((event == CENSORED) & (time == time.max()), np.inf, time)
    until_event = chance_uncensored(time, event, np.nextafter(time, -np.inf), weight)
    until_grid = chance_uncensored(time, event, grid, weight)
    ended = time[:, None] <= grid
    of_exits = ((event != CENSORED) / until_event)[:, None] * (curves - (event != DEFAULTED)[:, None]) ** 2
    losses = np.where(ended, of_exits, (1 - curves) ** 2 / until_grid)
    return np.trapezoid(losses, grid, axis=1) / np.ptp(grid) if len(grid) > 1 else losses[:, 0]
