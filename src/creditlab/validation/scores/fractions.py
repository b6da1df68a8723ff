"""The validation of a predicted fraction, such as a loss given default."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...data.scored_table import ScoredTable
from ...metrics.mean_bands import MeanBands, mean_bands, prediction_bands
from ..fairness.groups import guarded_auc
from ..policy.rows import ScoredRows
from .assessment import Assessment, MeasuredScore, scale_of
from .checks import ALPHA, MEAN_GAP, WHOLE, Check, ranking_check, with_lights


def assess_fractions(table: ScoredTable) -> Assessment:
    """Validate each predicted fraction of the table: its ranking, and its mean in each band, period and segment."""
    scores = []
    for name, values in table.values.items():
        scale = scale_of(table, values, prediction_bands(values, table.metadata.weight))
        scores.append(_MeasuredFraction(table, ScoredRows(name, table.y, table.metadata, values), False, scale, None))
    parts, grades = [one.parts() for one in scores], [one.grades() for one in scores]
    checks = with_lights([check for one in scores for check in one.checks])
    return Assessment(checks, pd.concat(parts, ignore_index=True), pd.concat(grades, ignore_index=True))


@dataclass
class _MeasuredFraction(MeasuredScore):
    def _means(self, positions: np.ndarray) -> tuple[np.ndarray, MeanBands]:
        known = (self.table.y >= 0) & (positions >= 0)
        held, band = np.unique(positions[known], return_inverse=True)
        predicted = self.table.values[self.rows.name][known]
        return held, mean_bands(self.table.y[known], predicted, self.table.metadata.take(known), band)

    def grades(self) -> pd.DataFrame:
        names, positions = self.scale
        held, bands = self._means(positions)
        shown = [names[position] for position in held]
        if len(held) > 1:
            self._check_level([one if self.table.grades is None else f"grade {one}" for one in shown], bands)
        counts = {"grade": shown, "rows": bands.rows, "share": bands.share}
        return pd.DataFrame({"score": self.rows.name, **counts, **_figures(bands)})

    def outcomes(self, label: str, members: np.ndarray, is_period: bool) -> dict[str, float]:
        table, known = self.table, members & (self.table.y >= 0)
        if not known.any():
            return {}
        bands = self._means(np.where(members, 0, -1))[1]
        self._check_level([label], bands)
        figures = {name: float(values[0]) for name, values in _figures(bands).items()}
        is_high = (table.y[known] > figures["observed"]).astype(int)
        auc = guarded_auc(is_high, table.values[self.rows.name][known], table.metadata.take(known))
        if np.isnan(auc.value):
            return figures
        # Within a grade or a segment, a model that gives each its own mean has nothing left to rank.
        if label == WHOLE or is_period:
            self.checks.append(ranking_check(self.rows.name, label, auc))
        return figures | auc.named("auc")

    def _check_level(self, names: list[str], bands: MeanBands) -> None:
        """Test each band in both directions, with the side that its gap is on as the name of the test."""
        p, cautious = bands.p_values(), bands.p_values(cautious=True)
        for j, name in enumerate(names):
            own, real = float(bands.predicted[j]), float(bands.observed[j])
            if bands.rows[j] > 1:
                code = "mean_too_low" if real > own else "mean_too_high"
                is_material = abs(real - own) > MEAN_GAP * own
                figure = f"predicted {own:.1%}, observed {real:.1%}"
                self.checks.append(
                    Check(self.rows.name, code, name, figure, p[j], p[j] < ALPHA, is_material, cautious[j])
                )


def _figures(bands: MeanBands) -> dict[str, np.ndarray]:
    reach = bands.reach(ALPHA)
    return {
        "observed": bands.observed,
        "observed_low": (bands.observed - reach).clip(0, 1),
        "observed_high": (bands.observed + reach).clip(0, 1),
        "predicted": bands.predicted,
        "t_test_p": bands.p_values(),
    }
