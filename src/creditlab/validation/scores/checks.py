"""The tests of a validation, and their traffic lights."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import betainc, chdtrc, ndtr

from ...metrics.jeffreys import jeffreys_p
from ...metrics.rates import Bands
from ...metrics.significance import Estimate, holm, z_score
from ...metrics.stability import stability_index

GREEN, AMBER, RED = "green", "amber", "red"
WHOLE = "all rows"
ALPHA = 0.05  # for one false red light: half among the tests of all rows, and half among those of their parts
LEAST_AUC, ODDS_FACTOR = 0.55, 1.25
MEAN_GAP = 0.1  # of a fraction, as a share of its predicted mean
AMBER_PSI, RED_PSI = 0.1, 0.25


@dataclass(frozen=True)
class Check:
    """One test of one score on some rows."""

    score: str
    check: str
    rows: str
    figure: str
    p: float
    is_doubtful: bool  # on its own, which makes it amber
    is_material: bool  # so that it is red if it stays significant among all the tests
    cautious_p: float | None = None  # used for the red light, where `p` is too small in small samples


def ranking_check(score: str, rows: str, auc: Estimate) -> Check:
    p = float(ndtr(z_score(auc.value - LEAST_AUC, auc.error_towards(LEAST_AUC))))
    figure = f"AUC {auc}" + (", which is backwards" if auc.high < 0.5 else "")
    return Check(score, "ranking", rows, figure, p, is_doubtful=auc.low <= 0.5 or p < ALPHA, is_material=True)


def initial_auc_check(score: str, rows: str, auc: Estimate, initial: float, guarded: Estimate) -> Check:
    """Test for a loss of AUC. `auc` has DeLong's own interval, and `guarded` one that allows for few defaults."""
    p = float(ndtr(z_score(auc.value - initial, auc.error_towards(0.5))))
    cautious = float(ndtr(z_score(auc.value - initial, guarded.error_towards(initial))))
    return Check(
        score, "initial_auc", rows, f"AUC {auc.value:.3f}, and {initial:g} at first", p, p < ALPHA, True, cautious
    )


def level_checks(score: str, names: list[str], bands: Bands, too_high: bool = False) -> list[Check]:
    """Test whether each band's PD is too low, or else too high, by the Jeffreys test and the exact binomial one."""
    predicted, observed = (1 - bands.predicted, 1 - bands.observed) if too_high else (bands.predicted, bands.observed)
    events = observed * bands.effective_rows
    exact = np.where(events > 0, betainc(events.clip(min=1e-9), bands.effective_rows - events + 1, predicted), 1.0)
    jeffreys = 1 - jeffreys_p(bands) if too_high else jeffreys_p(bands)
    is_material = observed * (1 - predicted) > ODDS_FACTOR * predicted * (1 - observed)
    code = "pd_too_high" if too_high else "pd_too_low"
    figures = (f"PD {own:.2%}, observed {real:.2%}" for own, real in zip(bands.predicted, bands.observed, strict=True))
    return [
        Check(score, code, name, figure, float(p), bool(p < ALPHA), bool(material), float(cautious))
        for name, figure, p, material, cautious in zip(names, figures, jeffreys, is_material, exact, strict=True)
    ]


def stability_check(score: str, rows: str, before: np.ndarray, now: np.ndarray) -> tuple[float, Check]:
    """Return the PSI between two sets of effective counts, and its test."""
    psi, bins = stability_index(before, now, ALPHA)[0], int(((before + now) > 0).sum())
    p = float(chdtrc(bins - 1, psi / (1 / before.sum() + 1 / now.sum()))) if bins > 1 else 1.0
    return psi, Check(score, "stability", rows, f"PSI {psi:.3f}", p, p < ALPHA and psi > AMBER_PSI, psi > RED_PSI)


def with_lights(checks: list[Check]) -> pd.DataFrame:
    """Return the tests with Holm's adjusted p-values and their lights."""
    table = pd.DataFrame(checks, columns=list(Check.__dataclass_fields__))
    cautious = table["cautious_p"].astype(float).fillna(table["p"]).fillna(1.0)
    adjusted = (
        cautious.groupby(table["rows"] == WHOLE).transform(lambda family: 2 * holm(family.tolist())).clip(upper=1)
    )
    lights = np.select(
        [table["is_material"] & (adjusted < ALPHA), table["is_doubtful"].astype(bool)], [RED, AMBER], GREEN
    )
    return table[["score", "check", "rows", "figure", "p"]].assign(adjusted_p=adjusted, light=lights)
