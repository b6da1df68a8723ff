"""Which model, and how sure: one ranking of the searches on one split."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..errors import UserError, require_choice
from ..metrics.significance import Estimate, corrected_t_interval, corrected_t_test, holm
from ..models import BASELINE, complexity
from .evidence import HeldOut
from .performance import Performance
from .selection_bias import optimism_of_leader
from .summary import Summary

ALPHA = 0.05


@dataclass(frozen=True)
class Row:
    label: str
    family: str
    performance: Performance
    summary: Summary | None  # None for a baseline that has no run of its own
    # Against the leader: this row's metric less the leader's, paired on the folds and on the test rows.
    p: float = np.nan  # on the folds, adjusted for the number of rows
    difference: Estimate | None = None
    test_difference: Estimate | None = None


@dataclass(frozen=True)
class Comparison:
    metric: str
    rows: list[Row]  # best first
    leader_score: Estimate  # the first row's corrected metric, less the optimism of its choice among all rows
    failures: Mapping[str, str] = field(default_factory=dict)  # causes by label
    other_splits: Mapping[str, str] = field(default_factory=dict)  # in words, by id

    @property
    def summaries(self) -> list[Summary]:
        return [row.summary for row in self.rows if row.summary]

    @property
    def leader(self) -> Summary:
        return self.summaries[0]

    @property
    def direction(self) -> int:
        return self.leader.task.directions[self.metric]

    @property
    def level_with_leader(self) -> list[Row]:
        """The first row, and those that cannot be told apart from it."""
        return [self.rows[0], *(row for row in self.rows[1:] if row.p >= ALPHA)]

    def score_as_chosen(self, summary: Summary) -> Estimate:
        """A search's corrected metric, had it been picked from this ranking: no better than `leader_score`."""
        own = summary.performance.corrected[self.metric]
        excess = self.direction * (own.value - self.leader_score.value)
        return own.shifted(-self.direction * max(excess, 0))


def rank(summaries: Sequence[Summary], by: str | None = None) -> Comparison:
    """`summaries` share a split; of equal ones, the simpler comes first, and then the earlier."""
    metric = _ranking_metric(summaries, by)
    direction = summaries[0].task.directions[metric]
    overlap = summaries[0].valid_to_train

    def order(row: Row) -> tuple[float, float]:
        return -direction * round(row.performance.corrected[metric].value, 12), complexity(row.family)

    first, *others = sorted(_rows(summaries), key=order)
    folds = np.array([row.performance.folds[metric] for row in (first, *others)], dtype=float)
    gaps = folds[1:] - folds[0]
    p_values = holm([corrected_t_test(gap, overlap) for gap in gaps])
    tested = [
        replace(row, p=p, difference=corrected_t_interval(gap, overlap))
        for row, p, gap in zip(others, p_values, gaps, strict=True)
    ]
    own = first.performance.corrected[metric]
    leader_score = own.shifted(-direction * optimism_of_leader(direction * folds, overlap))
    return Comparison(metric, [first, *tested], leader_score.within(*summaries[0].task.range_of(metric)))


def with_test_differences(comparison: Comparison, held_out: Callable[[Summary], HeldOut]) -> Comparison:
    """Each search against the first row, on the test rows that they share."""
    first, *others = comparison.rows
    if first.summary is None:
        return comparison
    task, leaders = first.summary.task, held_out(first.summary)

    def tested(row: Row) -> Row:
        if row.summary is None:
            return row
        own = held_out(row.summary).predictions
        difference = task.difference(comparison.metric, leaders.y, own, leaders.predictions, leaders.side)
        return replace(row, test_difference=difference)

    return replace(comparison, rows=[first, *map(tested, others)])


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
