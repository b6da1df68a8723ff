"""The totals of a book, which are added up a chunk at a time."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ..errors import UserError
from ..invocation import option
from .scenarios import Scenario

MOST_SEGMENTS = 200
_RATES = ["pd_12", "pd_lifetime", "lgd"]  # averaged by exposure


class Totals:
    """Sums for each scenario, stage and segment."""

    def __init__(self, scenarios: Sequence[Scenario]) -> None:
        self._weights = pd.Series({one.name: one.weight for one in scenarios})
        self._sums: pd.DataFrame | None = None

    def add(
        self, figures: Mapping[str, np.ndarray], exposure: np.ndarray, stage: np.ndarray, segment: np.ndarray
    ) -> None:
        """Add loans whose `figures` are (scenarios, loans)."""
        parts = [] if self._sums is None else [self._sums]
        keys = {"stage": stage, "segment": pd.Categorical(segment)}
        for k, name in enumerate(self._weights.index):
            own = {key: values[k] * (exposure if key in _RATES else 1) for key, values in figures.items()}
            sums = pd.DataFrame({**keys, "loans": 1, "exposure": exposure, **own}).groupby(list(keys)).sum()
            parts.append(sums.reset_index().astype({"segment": str}).assign(scenario=name))
        self._sums = pd.concat(parts).groupby(["scenario", *keys], as_index=False).sum()
        if self._sums["segment"].nunique() > MOST_SEGMENTS:
            raise UserError(f"{option('segment')} has over {MOST_SEGMENTS} values. Name a column that has fewer.")

    def by(self, key: str | None) -> pd.DataFrame:
        """Return the totals by `stage`, `segment` or `scenario`, or those of the book. Scenarios are weighted."""
        assert self._sums is not None
        sums = self._sums.drop(columns=["scenario", "stage", "segment"])
        if key != "scenario":
            sums = sums.mul(self._sums["scenario"].map(self._weights), axis=0)
        table = sums.groupby(self._sums[key] if key else np.zeros(len(sums))).sum()
        exposure = table["exposure"].where(table["exposure"] > 0)
        table[_RATES] = table[_RATES].div(exposure, axis=0)
        table = table.assign(loans=table["loans"].round().astype(int), coverage=table["expected_loss"] / exposure)
        if key == "scenario":
            table = table.loc[self._weights.index].rename_axis(key)
            table.insert(0, "weight", self._weights)
        return table.reset_index(drop=key is None)
