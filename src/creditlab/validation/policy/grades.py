"""The proposal and the back-test of a master scale of risk grades."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from ...metrics.jeffreys import jeffreys_p
from ...metrics.rates import Bands, rate_bands
from ...prepare.row_metadata import RowMetadata
from ...prepare.weighted import quantiles
from ...scoring.policy import Grade, Policy

WHOLE_BOOK = "(all)"
_ALPHA = 0.05  # for one false flag among all grades, or all pairs of grades


@dataclass(frozen=True)
class BackTest:
    """The predicted and observed default rates of a master scale's grades."""

    table: pd.DataFrame  # a row for each grade, and last the whole book
    herfindahl: float  # the sum of the grades' squared shares
    out_of_order: list[tuple[str, str]]  # a grade, and a riskier one whose observed rate is significantly lower

    @property
    def underestimated(self) -> list[str]:
        """The grades whose PD is significantly too low, by the Jeffreys test with Bonferroni's correction."""
        grades = self.table.iloc[:-1].dropna()
        return list(grades["grade"][grades["jeffreys_p"] < _ALPHA / len(grades)])


def back_test(policy: Policy, y: np.ndarray, probability: np.ndarray, metadata: RowMetadata) -> BackTest:
    filled, band = np.unique(policy.grade_positions(probability), return_inverse=True)
    bands = rate_bands(y, probability, metadata, band)
    whole = rate_bands(y, probability, metadata, np.zeros(len(y), dtype=int))
    scale = scale_table([*policy.grades, Grade(WHOLE_BOOK, 1.0)])
    table = scale.join(pd.concat([_rates(bands).set_axis(filled), _rates(whole).set_axis([len(policy.grades)])]))
    table = table.fillna({"rows": 0, "share": 0}).astype({"rows": int})
    names = [policy.grades[position].name for position in filled]
    out_of_order = [(names[safer], names[riskier]) for safer, riskier in reversed_pairs(bands)]
    return BackTest(table, float(bands.share @ bands.share), out_of_order)


def scale_table(grades: list[Grade]) -> pd.DataFrame:
    return pd.DataFrame({"grade": [grade.name for grade in grades], "upper": [grade.upper for grade in grades]})


def _rates(bands: Bands) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "rows": bands.rows,
            "share": bands.share,
            "predicted": bands.predicted,
            "observed": bands.observed,
            "jeffreys_p": jeffreys_p(bands),
        }
    )


def reversed_pairs(bands: Bands) -> list[tuple[int, int]]:
    """Find the pairs of grades that are out of order, by Fisher's one-sided test with Bonferroni's correction."""
    from scipy.stats import hypergeom

    rows = np.rint(bands.effective_rows)
    bads = np.rint(bands.observed * rows)
    pairs = list(combinations(range(len(rows)), 2))
    return [
        (safer, riskier)
        for safer, riskier in pairs
        if bands.observed[safer] > bands.observed[riskier]
        and hypergeom.sf(bads[safer] - 1, rows[safer] + rows[riskier], bads[safer] + bads[riskier], rows[safer])
        < _ALPHA / len(pairs)
    ]


def propose_grades(probability: np.ndarray, weight: np.ndarray, count: int) -> list[Grade]:
    """Propose up to `count` grades in equal steps of the log-odds, leaving out any that would be empty.

    The first and the last grade each hold 1 / (2 * count) of the applicants.
    """
    tail = 1 / (2 * count)
    low, high = logit(quantiles(probability, np.array([tail, 1 - tail]), weight).clip(1e-9, 1 - 1e-9))
    steps = np.linspace(low, high, count - 1) if count > 2 else [(low + high) / 2]
    uppers = np.unique([*(float(f"{upper:.3g}") for upper in expit(steps)), 1.0])
    filled = uppers[np.unique(np.searchsorted(uppers, probability))].tolist()
    return [Grade(str(number), upper) for number, upper in enumerate([*filled[:-1], 1.0], start=1)]
