"""The checks of the distributions of the score and of the features."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ...config import MonitorLimits
from ...metrics.stability import Distribution, stability_index
from .results import SCORE, CheckCode, CheckResult


@dataclass(frozen=True)
class MonitoredVariable:
    """A feature or the score, with its reference distribution and its new values."""

    name: str
    reference: Distribution
    values: np.ndarray
    weight: np.ndarray | None

    def share(self, mask: np.ndarray) -> float:
        return float(np.average(mask, weights=self.weight))


def check_stability(subjects: list[MonitoredVariable], limits: MonitorLimits) -> list[CheckResult]:
    # Bonferroni's correction keeps the false alarm rate of all the features together at alpha.
    alpha = limits.alpha / len(subjects)
    return [one for subject in subjects for one in _checks(subject, limits, alpha)]


def _checks(subject: MonitoredVariable, limits: MonitorLimits, alpha: float) -> Iterator[CheckResult]:
    name, reference, values = subject.name, subject.reference, subject.values
    before, now = np.array(reference.counts), reference.count(values, subject.weight)
    index, by_chance = stability_index(before, now, alpha)
    yield CheckResult(CheckCode.PSI, name, index, limits.max_psi + by_chance)
    if name == SCORE:
        return
    n, m = before.sum(), now.sum()
    z = -ndtri(alpha / 2)

    def with_chance(share: float) -> float:
        share = min(share, 1)
        return share + z * np.sqrt(share * (1 - share) / m)

    blank = (before[-1] + now[-1]) / (n + m)
    chance = z * np.sqrt(blank * (1 - blank) * (1 / n + 1 / m))
    yield CheckResult(
        CheckCode.MISSING_CHANGE, name, abs(now[-1] / m - before[-1] / n), limits.max_missing_change + chance
    )
    if reference.level_bins is not None:
        unseen = subject.share(values == len(reference.level_bins) - 1)
        yield CheckResult(
            CheckCode.UNSEEN_SHARE, name, unseen, with_chance(limits.max_unseen_share + reference.expected_unseen)
        )
    elif reference.span is not None:
        outside = subject.share((values < reference.span[0]) | (values > reference.span[1]))
        # A new row is as likely as any of the n old ones to be the lowest or the highest.
        yield CheckResult(
            CheckCode.OUT_OF_RANGE, name, outside, with_chance(limits.max_out_of_range_share + 2 / (n + 1))
        )


def columns_frame(subjects: list[MonitoredVariable], readings: list[CheckResult]) -> pd.DataFrame:
    """Return a row for the score, followed by a row for each feature in order of falling PSI."""
    rows: list[dict[str, Any]] = []
    for subject in subjects:
        own = {one.check: one for one in readings if one.subject == subject.name}
        values = {check: one.value for check, one in own.items()}
        rows.append(
            {
                "column": subject.name,
                "psi": values[CheckCode.PSI],
                "psi_limit": own[CheckCode.PSI].limit,
                "missing_before": subject.reference.counts[-1] / sum(subject.reference.counts),
                "missing_now": subject.share(np.isnan(subject.values)),
                "unseen_levels": values.get(CheckCode.UNSEEN_SHARE, np.nan),
                "out_of_range": values.get(CheckCode.OUT_OF_RANGE, np.nan),
                "past_limit": ", ".join(check for check, one in own.items() if one.failed),
            }
        )
    return pd.DataFrame(rows[:1] + sorted(rows[1:], key=lambda row: -row["psi"]))


def score_shares(score: MonitoredVariable) -> pd.DataFrame:
    """Return the share of the rows in each band of the score, at validation and now."""
    before = np.array(score.reference.counts[:-1])
    now = score.reference.count(score.values, score.weight)[:-1]
    # A bin that was empty at validation, such as one outside the range, is merged with its neighbour.
    band = np.minimum(np.cumsum(before > 0) - (before > 0), np.count_nonzero(before) - 1)
    before, now = np.bincount(band, before), np.bincount(band, now)
    return pd.DataFrame(
        {"band": np.arange(1, len(now) + 1), "at validation": before / before.sum(), "now": now / now.sum()}
    )
