"""The report: a comparison as one page."""

from collections.abc import Mapping
from datetime import date

from ...display.charts import Figure
from ...display.html.page import render
from ...models import BASELINE
from ...report.cutoff_control import CutoffControl
from ...report.fairness import audit_blocks
from ...report.model.details import ModelDetails
from ...report.model.effects import effect_figure
from ...report.ranking.charts import (
    charted_rows,
    featured,
    figures_of_several_lines,
    performance_figures,
    ranking_figure,
)
from ...report.ranking.tables import further_tables, leaderboard_blocks, test_table
from ...report.ranking.verdict import verdict
from ...validation.ranking.comparison import Comparison
from .page_opening import FirstAnswers

_CHARTED_COLUMNS = 6


def comparison_page(comparison: Comparison, accounts: Mapping[str, ModelDetails], cutoff: CutoffControl | None) -> str:
    """`accounts` has one for each search of the ranking, by its row's label."""
    models = [row for row in comparison.rows if row.summary and row.family != BASELINE]
    return render(
        "comparison.html",
        comparison=comparison,
        written=date.today(),
        first=FirstAnswers(comparison),
        verdict=verdict(comparison),
        ranking=ranking_figure(comparison),
        leaderboard=list(leaderboard_blocks(comparison)),
        further_tables={table.title: table.frame for table in further_tables(comparison)},
        performance=performance_figures(charted_rows(comparison), featured(comparison)),
        test_table=test_table(comparison),
        cutoff=cutoff,
        models=models,
        accounts=accounts,
        own_charts={row.label: figures_of_several_lines(row) for row in models},
        effects=_effect_figures(comparison, accounts[models[0].label], accounts) if models else [],
        audit=list(audit_blocks(comparison.audit)) if comparison.audit else [],
        commands=list(dict.fromkeys(summary.command for summary in comparison.summaries)),
    )


def _effect_figures(comparison: Comparison, leader: ModelDetails, accounts: Mapping[str, ModelDetails]) -> list[Figure]:
    """The leader's main columns, under every model."""
    labels = [row.label for row in charted_rows(comparison)]
    return [
        effect_figure(
            effect,
            {label: accounts[label].effect_of(effect.column) if label in accounts else None for label in labels},
            featured(comparison),
            leader.summary,
        )
        for effect in leader.effects[:_CHARTED_COLUMNS]
    ]
