"""What cut-offs would do to the applicants who were declined before, whose outcomes can only be assumed."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd
from scipy.special import expit

from ...metrics.weighted import ratio
from ...prepare.inference import times_the_odds
from ...prepare.weighted import quantiles
from ...scoring.boundaries import lowest_positive
from ...scoring.policy import Policy
from .cutoffs import approved_mean
from .final_decisions import NO_OUTCOME
from .rows import ScoredRows

ODDS = (1, 2, 4)
LEAST_ACCEPTED, LEAST_ACCEPTED_SHARE = 30, 0.1  # in a band of the score, for its risk to be known
_MOST_BANDS, _ROWS_PER_BAND = 20, 100


@dataclass(frozen=True)
class DoorStudy:
    """The scenarios for each cut-off, and where the accepted say too little."""

    declined_share: float
    scenarios: pd.DataFrame  # `bad_rate_x1` and so on, any `profit_x1`, and `few_accepted`; indexed like the cut-offs
    unknown_ranges: list[tuple[float, float]]  # of the PD
    imputed_profit: bool  # whether some of the declined were given the mean gain and loss of the accepted


def study_door(rows: ScoredRows, policy: Policy, table: pd.DataFrame) -> DoorStudy | None:
    """Work out the scenarios for the cut-offs of `table`, which `every_cutoff` made from these rows."""
    if (declined := rows.declined) is None:
        return None
    thresholds, share, theirs = table["threshold"].to_numpy(), declined.share, declined.rows
    own_bads = (table["of_accepted"] * table["bad_rate"].fillna(0)).to_numpy()
    apparent = expit(policy.recalibrated_log_odds(declined.apparent_log_odds))
    risks = {odds: times_the_odds(apparent, odds) for odds in ODDS}
    scenarios = pd.DataFrame(index=table.index)
    for odds, risk in risks.items():
        bads = (1 - share) * own_bads + share * approved_mean(theirs, policy, thresholds, risk)
        scenarios[f"bad_rate_x{odds}"] = ratio(bads, table["approval_rate"].to_numpy(), np.nan)
    is_imputed = False
    if rows.can_measure_profit:
        given = np.array([theirs.metadata.gain, theirs.metadata.loss], dtype=float)
        usual = np.average(np.array([rows.metadata.gain, rows.metadata.loss]), axis=1, weights=rows.weight)
        (gain, loss), is_imputed = np.where(np.isnan(given), usual[:, None], given), bool(np.isnan(given).any())
        for odds, risk in risks.items():
            earned = approved_mean(theirs, policy, thresholds, (1 - risk) * gain - risk * loss)
            scenarios[f"profit_x{odds}"] = (1 - share) * table["profit"] + share * earned
    ranges = _unknown_ranges(rows.door, policy)
    scenarios["few_accepted"] = [any(low < threshold <= high for low, high in ranges) for threshold in thresholds]
    return DoorStudy(share, scenarios, ranges, is_imputed)


def against_old_decisions(rows: ScoredRows, policy: Policy, threshold: float) -> pd.DataFrame:
    """Return the swap set of a cut-off against the decisions that were really made."""
    door = rows.door
    now, before = door.probability(policy) < lowest_positive(threshold), door.y != NO_OUTCOME
    members = {"both": now & before, "only the cut-off": now & ~before, "only the old policy": ~now & before}
    cells = (
        (name, int(own.sum()), np.average(own, weights=door.weight), rows.share(rows.y, own[before]).value)
        for name, own in (members | {"neither": ~now & ~before}).items()
    )
    return pd.DataFrame(cells, columns=["approved_by", "rows", "share", "bad_rate"])


def _unknown_ranges(door: ScoredRows, policy: Policy) -> list[tuple[float, float]]:
    """Return the ranges of the PD that have too few accepted loans, from bands with equal shares of the applicants."""
    risk, accepted = door.probability(policy), door.y != NO_OUTCOME
    count = int(np.clip(accepted.sum() // _ROWS_PER_BAND, 2, _MOST_BANDS))
    edges = np.unique(quantiles(risk, np.arange(1, count) / count, door.weight))
    edges = edges[edges > risk.min()]
    bands, ends = np.searchsorted(edges, risk, side="right"), [0.0, *edges, 1.0]
    shares = ratio(np.bincount(bands, door.weight * accepted), np.bincount(bands, door.weight))
    is_unknown = (np.bincount(bands, accepted) < LEAST_ACCEPTED) | (shares < LEAST_ACCEPTED_SHARE)
    runs = [list(run) for unknown, run in groupby(range(len(is_unknown)), lambda band: is_unknown[band]) if unknown]
    return [(float(ends[run[0]]), float(ends[run[-1] + 1])) for run in runs]
