"""Which model, and how sure: one ranking of the searches on one split."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ..errors import UserError, listing, require_choice
from ..metrics.significance import corrected_t_test, holm
from ..models import complexity
from ..tracking.store import Run, Store
from ..tracking.stored_search import StoredSearch
from .summary import Performance, Summary

ALPHA = 0.05


@dataclass(frozen=True)
class Row:
    label: str
    family: str
    figures: Performance
    summary: Summary | None  # None for a baseline that has no run of its own
    p: float = np.nan  # against the leader, adjusted


@dataclass(frozen=True)
class Comparison:
    metric: str
    rows: list[Row]  # best first
    failures: Mapping[str, str] = field(default_factory=dict)
    other_splits: Mapping[str, str] = field(default_factory=dict)  # in words, by id

    @property
    def summaries(self) -> list[Summary]:
        return [row.summary for row in self.rows if row.summary]

    @property
    def leader(self) -> Summary:
        return self.summaries[0]

    @property
    def table(self) -> pd.DataFrame:
        name, records = self.metric, []
        for rank, row in enumerate(self.rows, 1):
            record = {"rank": rank, "label": row.label, "model": row.family}
            for prefix, estimate in (
                ("cv_corrected", row.figures.corrected[name]),
                ("test", row.figures.test_intervals[name]),
            ):
                record |= {
                    f"{prefix}_{name}": estimate.value,
                    f"{prefix}_{name}_low": estimate.low,
                    f"{prefix}_{name}_high": estimate.high,
                }
            record |= {f"cv_{name}": row.figures.cv[name], "p_against_leader": row.p}
            record |= {f"test_{other}": row.figures.test[other] for other in self.leader.task.shown}
            record |= {key: row.figures.test.get(key) for key in ("fit_seconds", "predict_seconds")}
            records.append(
                record
                | {
                    "trials": row.summary and row.summary.trials,
                    "run_id": row.summary and row.summary.run_id,
                    "error": None,
                }
            )
        records += [{"label": label, "error": cause} for label, cause in self.failures.items()]
        return pd.DataFrame(records).astype({"rank": "Int64", "trials": "Int64"})

    @property
    def verdict(self) -> str:
        first = self.rows[0]
        level = [row for row in self.rows if not row.p < ALPHA]
        lead = f"{first.label} leads on corrected {self.metric}, with {first.figures.corrected[self.metric]}"
        simplest = min(level, key=lambda row: complexity(row.family))
        estimate, floor = first.figures.corrected[self.metric], simplest.figures.corrected[self.metric].value
        if simplest.family == "baseline" and first is not simplest and not estimate.low <= floor <= estimate.high:
            said = (
                f"{lead}. That interval is clear of the baseline, but the folds are too few or too uneven to show it."
            )
        elif simplest.family == "baseline":
            said = f"No model is shown to beat the baseline on {self.metric}. Use none of them on this evidence."
        elif len(level) == 1:
            said = f"{lead}, and beats every other model here beyond chance."
        else:
            others = [row.label for row in level[1:]]
            names = others[0] if len(others) == 1 else f"{', '.join(others[:-1])} and {others[-1]}"
            said = f"{lead}, but {names} cannot be told apart from it. Of these, none is simpler than {simplest.label}."
        if blocking := [finding.key for finding in self.leader.findings if finding.blocks]:
            said += f" Do not trust these figures yet: the data has severe findings ({listing(blocking, 5)})."
        return said


def rank(summaries: Sequence[Summary], by: str | None = None) -> tuple[str, list[Row]]:
    """`summaries` share a split; of equal ones, the earlier comes first."""
    task, objectives = summaries[0].task, {summary.objective for summary in summaries}
    metric = (
        (by or (objectives.pop() if len(objectives) == 1 else task.headline))
        .removeprefix("cv_")
        .removeprefix("corrected_")
    )
    if metric.startswith("test_"):
        raise UserError(f"Test figures may confirm or veto, but never rank. Use --by {metric.removeprefix('test_')}.")
    require_choice("metric", metric, task.directions)
    if metric == "cost" and len({(s.task_settings["miss_cost"], s.task_settings["alarm_cost"]) for s in summaries}) > 1:
        raise UserError("These searches used different data.costs. Rank them by another metric, with --by.")

    taken = Counter(summary.label for summary in summaries)
    rows = [
        Row(f"{s.label} ({s.run_id[:6]})" if taken[s.label] > 1 else s.label, s.family, s.figures, s) for s in summaries
    ]
    if all(row.family != "baseline" for row in rows):
        rows.append(Row("baseline", "baseline", summaries[0].baseline, None))
    rows.sort(
        key=lambda row: (
            -task.directions[metric] * round(row.figures.corrected[metric].value, 12),
            complexity(row.family),
        )
    )
    lead = np.array(rows[0].figures.folds[metric])
    p_values = holm(
        [corrected_t_test(lead - row.figures.folds[metric], summaries[0].valid_to_train) for row in rows[1:]]
    )
    return metric, [
        rows[0],
        *(Row(row.label, row.family, row.figures, row.summary, p) for row, p in zip(rows[1:], p_values, strict=True)),
    ]


def compare(store: Store, name: str, by: str | None = None, split: str | None = None) -> Comparison:
    """The searches on one split: by default, that of the latest."""
    runs = store.runs(store.existing_experiment(name), role="search")
    splits: dict[str, list[Run]] = {}
    for run in runs:
        if run.status == "FINISHED":
            splits.setdefault(run.tag("split"), []).append(run)
    if not splits:
        raise UserError(f"'{name}' has no finished search. Run one, or finish the one that was stopped.")
    require_choice("split", split := split or next(iter(splits)), splits)

    # A search that was run afresh replaces its earlier self.
    latest = {(run.tag("fingerprint"), run.tag("trials")): run for run in reversed(splits[split])}
    summaries = [StoredSearch(store, run.id).summary for run in sorted(latest.values(), key=lambda run: -run.started)]
    labels = {summary.label for summary in summaries}
    failures = {
        run.tag("label"): run.tag("error")
        for run in reversed(runs)
        if run.tag("split") == split and run.tag("error") and run.tag("label") not in labels
    }
    others = {
        key: f"{StoredSearch(store, found[0].id).summary.split}; {len(found)} search(es)"
        for key, found in splits.items()
        if key != split
    }
    return Comparison(*rank(summaries, by), failures, others)
