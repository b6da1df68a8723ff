"""A monitoring result as one page."""

from ..metrics.charts import Chart, line
from ..tasks.binary_charts import rates_chart
from ..validation.monitoring import Monitoring
from ..validation.summary import Summary
from .html import render
from .monitoring_words import monitoring_verdict, outcome_sentences
from .plots import chart_artifact
from .policy_words import back_test_sentences


def monitoring_page(result: Monitoring, summary: Summary, version: int, source: str) -> str:
    pictures = [chart_artifact(chart) for chart in _charts(result)]
    grades = result.outcomes.grades if result.outcomes else None
    return render(
        "monitoring.html",
        result=result,
        verdict=monitoring_verdict(result),
        outcome_sentences=outcome_sentences(result, summary.task.headline),
        grade_sentences=back_test_sentences(grades) if grades else [],
        summary=summary,
        version=version,
        source=source,
        pictures=pictures,
    )


def _charts(result: Monitoring) -> list[Chart]:
    shares = result.score_shares
    lines = [line(name, shares["band"], shares[name], "marked") for name in shares.columns[1:]]
    limits = (0.5, len(shares) + 0.5, 0, 1.1 * float(shares.iloc[:, 1:].to_numpy().max()))
    x_label = "Score band at validation, lowest first"
    charts = [Chart("score", "Where the scores fall", x_label, "Share of rows", lines, limits=limits)]
    bands = result.outcomes.bands if result.outcomes else None
    if bands is not None:
        charts.append(rates_chart("rates", "Predicted against observed", bands["predicted"], bands["observed"]))
    return charts
