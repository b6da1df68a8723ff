"""The rows of a ranking, each under a label of its own."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...errors import listing, unknown
from ...models import BASELINE
from ..cross_validation.benchmark import BENCHMARK, Benchmark
from ..cross_validation.performance import Performance
from ..summary import SearchSummary


@dataclass(frozen=True)
class RankingRow:
    label: str
    family: str
    performance: Performance
    source: SearchSummary  # the search whose run holds this row's numbers
    has_run: bool = True  # a benchmark has none of its own, and the baseline need not have
    benchmark: Benchmark | None = None

    @property
    def summary(self) -> SearchSummary | None:
        return self.source if self.has_run else None

    @property
    def has_token_budget(self) -> bool:
        return self.has_run and self.source.token_budget

    @property
    def is_reference(self) -> bool:
        return self.family in (BASELINE, BENCHMARK)

    @property
    def charts(self) -> list[dict[str, Any]]:
        if self.benchmark:
            return self.benchmark.charts
        return self.source.charts if self.has_run else []


def rows_of(summaries: Sequence[SearchSummary]) -> list[RankingRow]:
    rows = [
        RankingRow(label, summary.family, summary.performance, summary)
        for label, summary in zip(_labels(summaries), summaries, strict=True)
    ]
    if all(row.family != BASELINE for row in rows):
        rows.append(RankingRow(BASELINE, BASELINE, summaries[0].baseline, summaries[0], has_run=False))
    taken = {row.label for row in rows}
    benchmarks: dict[str, RankingRow] = {}
    for summary in summaries:
        for one in summary.benchmarks:
            label = f"{one.name} (benchmark)" if one.name in taken else one.name
            benchmarks.setdefault(
                label, RankingRow(label, BENCHMARK, one.performance, summary, has_run=False, benchmark=one)
            )
    return [*rows, *benchmarks.values()]


def _labels(summaries: Sequence[SearchSummary]) -> list[str]:
    """Searches that share a label are told apart by the columns that they lacked, or else by their runs."""
    labels = []
    for summary in summaries:
        namesakes = [other for other in summaries if other.label == summary.label]
        offered = dict.fromkeys(name for other in namesakes for name in other.offered_columns)
        lacked = [name for name in offered if name not in summary.offered_columns]
        labels.append(f"{summary.label} (without {listing(lacked, 2)})" if lacked else summary.label)
    uses = Counter(labels)
    return [
        label if uses[label] == 1 else f"{label} ({summary.run_id[:6]})"
        for label, summary in zip(labels, summaries, strict=True)
    ]


def matching_rows(rows: Sequence[RankingRow], name: str) -> list[RankingRow]:
    """Those of this label or family, in their order."""
    return [row for row in rows if name in (row.label, row.family) or (row.has_run and name == row.source.label)]


def find_rows(rows: Sequence[RankingRow], name: str) -> list[RankingRow]:
    if found := matching_rows(rows, name):
        return found
    raise unknown("model among the finished searches", name, [row.label for row in rows])
