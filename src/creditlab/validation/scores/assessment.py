"""Everything that a validation measures on a scored table."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtr

from ...data.scored_table import ScoredTable
from ...metrics.jeffreys import jeffreys_interval, jeffreys_p
from ...metrics.rates import Bands, rate_bands, score_bands
from ...metrics.rating_scales import concentration, pluto_tasche_bounds
from ...metrics.significance import delong_difference, delong_interval, holm, z_score
from ..fairness.groups import guarded_auc
from ..policy.grades import reversed_pairs
from ..policy.rows import ScoredRows
from .checks import WHOLE, Check, initial_auc_check, level_checks, ranking_check, stability_check, with_lights
from .migration import Migration, migration

BOUND_CONFIDENCE = 0.9


@dataclass(frozen=True)
class Assessment:
    """The tables of a validation. Each has the column `score`, and a PD's figures are NaN for any other score."""

    checks: pd.DataFrame
    parts: pd.DataFrame  # all rows, then each period, segment and protected group
    grades: pd.DataFrame  # or tenths of the score, safest first
    pairs: pd.DataFrame = field(default_factory=pd.DataFrame)
    concentration: tuple[float, float] | None = None
    migration: Migration | None = None
    out_of_order: list[tuple[str, str]] = field(default_factory=list)

    @property
    def is_of_fractions(self) -> bool:
        return "defaults" not in self.grades


def assess_scores(
    table: ScoredTable, pds: Collection[str], safe_is_high: bool, initial_auc: float | None
) -> Assessment:
    """Validate each score of the table. `pds` names those that are PDs, and `initial_auc` is that of the first."""
    scores: list[MeasuredScore] = []
    for name, values in table.values.items():
        risk = logit(values.clip(1e-15, 1 - 1e-15)) if name in pds else -values if safe_is_high else values
        scale = scores[0].scale if scores and table.grades is not None else scale_of(table, risk)
        rows = ScoredRows(name, table.y, table.metadata, risk)
        scores.append(MeasuredScore(table, rows, name in pds, scale, None if scores else initial_auc))
    parts, grades = [one.parts() for one in scores], [one.grades() for one in scores]
    first, has_grades, moved = scores[0], table.grades is not None, None
    names, positions = first.scale
    if has_grades and table.ids is not None and table.periods and table.periods.are_times:
        moved = migration(names, positions, table.ids, table.periods.codes, table.y)
    held, bands = first.bands(positions)
    return Assessment(
        checks=with_lights([check for one in scores for check in one.checks]),
        parts=pd.concat(parts, ignore_index=True),
        grades=pd.concat(grades, ignore_index=True),
        pairs=_pairs([one.rows for one in scores]),
        concentration=concentration(np.bincount(positions, first.rows.weight) / first.rows.weight.sum())
        if has_grades
        else None,
        migration=moved,
        out_of_order=[(names[held[safer]], names[held[riskier]]) for safer, riskier in reversed_pairs(bands)],
    )


def scale_of(table: ScoredTable, risk: np.ndarray, bands: np.ndarray | None = None) -> tuple[list[str], np.ndarray]:
    """Return the grades in the order of their mean score, or else `bands` or tenths, and each row's position."""
    if table.grades is None:
        bands = score_bands(risk, weight=table.metadata.weight) if bands is None else bands
        return [f"band {number}" for number in range(1, bands.max() + 2)], bands
    names = pd.Series(risk).groupby(table.grades).mean().sort_values(kind="stable").index
    return list(map(str, names)), names.get_indexer(pd.Index(table.grades))


@dataclass
class MeasuredScore:
    """Measures one score, and collects its tests."""

    table: ScoredTable
    rows: ScoredRows
    is_pd: bool
    scale: tuple[list[str], np.ndarray]
    initial_auc: float | None
    checks: list[Check] = field(default_factory=list)

    def bands(self, positions: np.ndarray) -> tuple[np.ndarray, Bands]:
        """Return the positions that have outcomes, and their rates. A row at position -1 is left out."""
        rows, known = self.rows, (self.rows.y >= 0) & (positions >= 0)
        held, band = np.unique(positions[known], return_inverse=True)
        y, metadata = rows.y[known], rows.metadata.take(known)
        risk = expit(rows.log_odds[known]) if self.is_pd else np.full(len(y), np.average(y, weights=metadata.weight))
        return held, rate_bands(y, risk, metadata, band)

    def _rates(self, bands: Bands) -> dict[str, np.ndarray]:
        low, high = jeffreys_interval(bands, 0.05)
        rates = {"observed": bands.observed, "observed_low": low, "observed_high": high}
        of_pd = {"predicted": bands.predicted, "jeffreys_p": jeffreys_p(bands)}
        return rates | {name: values if self.is_pd else values * np.nan for name, values in of_pd.items()}

    def grades(self) -> pd.DataFrame:
        names, positions = self.scale
        held, bands = self.bands(positions)
        shown = [names[position] for position in held]
        if self.is_pd and len(held) > 1:
            self.checks += level_checks(
                self.rows.name, [f"grade {one}" if self.table.grades is not None else one for one in shown], bands
            )
        bounds = pluto_tasche_bounds(bands.effective_rows, bands.observed * bands.effective_rows, BOUND_CONFIDENCE)
        defaults = np.bincount(positions, self.rows.y == 1)[held].astype(int)
        counts = {"grade": shown, "rows": bands.rows, "defaults": defaults, "share": bands.share}
        return pd.DataFrame({"score": self.rows.name, **counts, **self._rates(bands), "bound": bounds})

    def parts(self) -> pd.DataFrame:
        records, first = [], None
        for column, name, members in self._members():
            label = f"{column} {name}" if column else WHOLE
            record: dict[str, object] = {
                "score": self.rows.name,
                "column": column,
                "part": name,
                "rows": int(members.sum()),
            }
            is_period = self.table.periods is not None and column == self.table.periods.column
            record |= self.outcomes(label, members, is_period)
            if is_period and self.table.periods and self.table.periods.are_times:
                weight = self.rows.weight[members]
                counts = (
                    np.bincount(self.scale[1][members], weight, len(self.scale[0])) * weight.sum() / (weight @ weight)
                )
                if first is not None:
                    record["psi"], check = stability_check(self.rows.name, label, first, counts)
                    self.checks.append(check)
                first = counts if first is None else first
            records.append(record)
        table = pd.DataFrame(records)
        return table.reindex(columns=list(dict.fromkeys([*table, "auc", "auc_low", "auc_high", "psi"])))

    def _members(self) -> Iterator[tuple[str, str, np.ndarray]]:
        yield "", WHOLE, np.ones(len(self.rows.y), dtype=bool)
        if periods := self.table.periods:
            yield from (
                (periods.column, periods.names[code], periods.codes == code)
                for code in np.unique(periods.codes)
                if code >= 0
            )
        for column, values in self.table.segments.items():
            yield from ((column, str(name), values == name) for name in np.unique(values))

    def outcomes(self, label: str, members: np.ndarray, is_period: bool) -> dict[str, float]:
        rows, known = self.rows, members & (self.rows.y >= 0)
        if not known.any():
            return {}
        y, metadata, bands = rows.y[known], rows.metadata.take(known), self.bands(np.where(members, 0, -1))[1]
        figures = {"defaults": int(y.sum())} | {name: float(values[0]) for name, values in self._rates(bands).items()}
        if self.is_pd:
            self.checks += level_checks(rows.name, [label], bands)
            self.checks += level_checks(rows.name, [label], bands, too_high=True) if label == WHOLE else []
        auc = guarded_auc(y, rows.log_odds[known], metadata)
        if np.isnan(auc.value):
            return figures
        self.checks.append(ranking_check(rows.name, label, auc))
        if self.initial_auc is not None and (label == WHOLE or is_period):
            ranked = (rows.log_odds if self.table.grades is None else self.scale[1].astype(float))[known]
            own, guarded = delong_interval(y, ranked, metadata.weight), guarded_auc(y, ranked, metadata)
            self.checks.append(initial_auc_check(rows.name, label, own, self.initial_auc, guarded))
        return figures | auc.named("auc")


def _pairs(scores: list[ScoredRows]) -> pd.DataFrame:
    """Compare the AUCs of each pair of scores on the same rows, by DeLong's test with Holm's adjustment."""
    records, known = [], scores[0].y >= 0
    if np.bincount(scores[0].y[known]).min() < 2:
        return pd.DataFrame()
    for first, second in combinations(scores, 2):
        gap = delong_difference(first.y[known], first.log_odds[known], second.log_odds[known], first.weight[known])
        p = 2 * ndtr(-abs(z_score(gap.value, gap.error)))
        records.append({"score": first.name, "against": second.name, **gap.named("auc_difference"), "adjusted_p": p})
    table = pd.DataFrame(records)
    return table.assign(adjusted_p=holm(table["adjusted_p"].tolist())) if records else table
