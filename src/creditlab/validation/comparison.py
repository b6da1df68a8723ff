"""Which model, and how sure: one ranking of the searches on one split."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..errors import UserError, require_choice
from ..metrics.significance import corrected_t_test, holm
from ..models import BASELINE, complexity
from .performance import Performance
from .summary import Summary

ALPHA = 0.05


@dataclass(frozen=True)
class Row:
    label: str
    family: str
    performance: Performance
    summary: Summary | None  # None for a baseline that has no run of its own
    p: float = np.nan  # against the leader, adjusted


@dataclass(frozen=True)
class Comparison:
    metric: str
    rows: list[Row]  # best first
    failures: Mapping[str, str] = field(default_factory=dict)  # causes by label
    other_splits: Mapping[str, str] = field(default_factory=dict)  # in words, by id

    @property
    def summaries(self) -> list[Summary]:
        return [row.summary for row in self.rows if row.summary]

    @property
    def leader(self) -> Summary:
        return self.summaries[0]

    @property
    def level_with_leader(self) -> list[Row]:
        """The first row, and those that cannot be told apart from it."""
        return [self.rows[0], *(row for row in self.rows[1:] if row.p >= ALPHA)]


def rank(summaries: Sequence[Summary], by: str | None = None) -> Comparison:
    """`summaries` share a split; of equal ones, the simpler comes first, and then the earlier."""
    metric = _ranking_metric(summaries, by)
    direction = summaries[0].task.directions[metric]

    def order(row: Row) -> tuple[float, float]:
        return -direction * round(row.performance.corrected[metric].value, 12), complexity(row.family)

    first, *others = sorted(_rows(summaries), key=order)
    lead = np.array(first.performance.folds[metric])
    overlap = summaries[0].valid_to_train
    p_values = holm([corrected_t_test(lead - row.performance.folds[metric], overlap) for row in others])
    return Comparison(metric, [first, *(replace(row, p=p) for row, p in zip(others, p_values, strict=True))])


def _ranking_metric(summaries: Sequence[Summary], by: str | None) -> str:
    task = summaries[0].task
    objectives = {summary.objective for summary in summaries}
    usual = objectives.pop() if len(objectives) == 1 else task.headline
    metric = (by or usual).removeprefix("cv_").removeprefix("corrected_")
    if metric.startswith("test_"):
        raise UserError(f"Test scores may confirm or veto, but never rank. Use --by {metric.removeprefix('test_')}.")
    require_choice("metric", metric, task.directions)
    if metric == "cost" and len({(s.task_settings["miss_cost"], s.task_settings["alarm_cost"]) for s in summaries}) > 1:
        raise UserError("These searches used different data.costs. Rank them by another metric, with --by.")
    return metric


def _rows(summaries: Sequence[Summary]) -> list[Row]:
    uses = Counter(summary.label for summary in summaries)
    rows = []
    for summary in summaries:
        label = summary.label if uses[summary.label] == 1 else f"{summary.label} ({summary.run_id[:6]})"
        rows.append(Row(label, summary.family, summary.performance, summary))
    if all(row.family != BASELINE for row in rows):
        rows.append(Row(BASELINE, BASELINE, summaries[0].baseline, None))
    return rows
