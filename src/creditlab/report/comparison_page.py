"""The report: a comparison as one page."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from ..metrics.charts import Chart
from ..models import BASELINE
from ..validation.comparison import Comparison
from ..validation.summary import Summary
from .artifact import Artifact
from .cells import params_text
from .comparison_tables import further_tables, leaderboard, test_table
from .fairness_tables import audit_parts
from .html import render
from .plots import chart_artifact
from .verdict import verdict

ArtifactReader = Callable[[str, str], bytes]  # from a run's id and the name of one of its files


def comparison_page(comparison: Comparison, read: ArtifactReader) -> str:
    sections = [
        {
            "label": row.label,
            "summary": row.summary,
            "params": params_text(row.summary.params),
            "artifacts": _shown_artifacts(row.summary, read),
        }
        for row in comparison.rows
        if row.summary and row.family != BASELINE
    ]
    return render(
        "comparison.html",
        comparison=comparison,
        verdict=verdict(comparison),
        leader=comparison.leader,
        leaderboard=leaderboard(comparison),
        further_tables=further_tables(comparison),
        audit=list(audit_parts(comparison.audit)) if comparison.audit else [],
        test_table=test_table(comparison),
        curves=[chart_artifact(chart) for chart in _joint_charts(comparison)],
        sections=sections,
        commands=list(dict.fromkeys(summary.command for summary in comparison.summaries)),
    )


def _shown_artifacts(summary: Summary, read: ArtifactReader) -> list[Artifact]:
    # One search picture and one table of trials say enough here; the run has the rest.
    of_the_search = (summary.objective, f"best_by_{summary.objective}", "columns")
    return [
        Artifact(**about, content=read(summary.run_id, about["file"]))
        for about in summary.artifacts
        if not about["file"].startswith("search/") or Path(about["file"]).stem in of_the_search
    ]


def _joint_charts(comparison: Comparison) -> Iterator[Chart]:
    """Charts of one line a model are laid over each other; the others stand side by side."""
    by_label = {row.label: map(Chart.from_plain, row.charts) for row in comparison.rows if row.charts}
    for alike in zip(*by_label.values(), strict=True):
        charts = dict(zip(by_label, alike, strict=True))
        if all(len(chart.lines) == 1 and chart.lines[0].style != "dots" for chart in alike):
            lines = [replace(chart.lines[0], label=label) for label, chart in charts.items()]
            # The widest axes show them all.
            yield replace(max(alike, key=lambda chart: chart.limits or ()), lines=lines)
        else:
            yield from (replace(chart, title=f"{label}: {chart.title}") for label, chart in charts.items())
