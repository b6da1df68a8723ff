"""The rows of a ranking, and finding them by name."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...display.charts import Figure
from ...errors import unknown
from ...models import BASELINE
from ..cross_validation.benchmark import BENCHMARK, Benchmark
from ..cross_validation.performance import Performance
from ..summary import SearchSummary


@dataclass(frozen=True)
class RankingRow:
    """A search, the baseline or a benchmark. Its label is unique within its ranking."""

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
        """Whether the search had a quick screening only."""
        return self.has_run and self.source.token_budget

    @property
    def is_reference(self) -> bool:
        return self.family in (BASELINE, BENCHMARK)

    @property
    def charts(self) -> list[Figure]:
        if self.benchmark:
            return self.benchmark.charts
        return self.source.charts if self.has_run else []


def rows_of(summaries: Sequence[SearchSummary]) -> list[RankingRow]:
    """Return a row for each search, for the baseline and for each benchmark."""
    rows = [RankingRow(summary.label, summary.family, summary.performance, summary) for summary in summaries]
    if all(row.family != BASELINE for row in rows):
        rows.append(RankingRow(BASELINE, BASELINE, summaries[0].baseline, summaries[0], has_run=False))
    # MLflow lets a user give two runs the same name.
    uses = Counter(row.label for row in rows)
    rows = [
        replace(row, label=f"{row.label} ({row.source.run_id[:6]})") if row.has_run and uses[row.label] > 1 else row
        for row in rows
    ]
    taken = {row.label for row in rows}
    benchmarks: dict[str, RankingRow] = {}
    for summary in summaries:
        for one in summary.benchmarks:
            label = f"{one.name} (benchmark)" if one.name in taken else one.name
            benchmarks.setdefault(
                label, RankingRow(label, BENCHMARK, one.performance, summary, has_run=False, benchmark=one)
            )
    return [*rows, *benchmarks.values()]


def matching_rows(rows: Sequence[RankingRow], name: str) -> list[RankingRow]:
    """Return the rows with this exact name; or else the searches that were run with this label; or else this family."""
    return (
        [row for row in rows if name == row.label or (row.summary and name == row.summary.label)]
        or [row for row in rows if row.summary and name == row.summary.given_label]
        or [row for row in rows if name == row.family]
    )


def find_rows(rows: Sequence[RankingRow], name: str) -> list[RankingRow]:
    """Return `matching_rows`, or raise an error that lists the names if there are none."""
    if found := matching_rows(rows, name):
        return found
    raise unknown("model among the finished searches", name, [row.label for row in rows])
