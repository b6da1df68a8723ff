"""A monitoring result as one page."""

from ..metrics.charts import UNIT_SQUARE, Chart, line
from ..validation.monitoring import Monitoring
from ..validation.summary import Summary
from .html import render
from .plots import chart_artifact


def monitoring_page(result: Monitoring, summary: Summary, version: int, source: str) -> str:
    pictures = [chart_artifact(chart) for chart in _charts(result)]
    return render("monitoring.html", result=result, summary=summary, version=version, source=source, pictures=pictures)


def _charts(result: Monitoring) -> list[Chart]:
    shares = result.score_shares
    lines = [line(name, shares["band"], shares[name], "marked") for name in shares.columns[1:]]
    limits = (0.5, len(shares) + 0.5, 0, 1.1 * float(shares.iloc[:, 1:].to_numpy().max()))
    x_label = "Score band at validation, lowest first"
    charts = [Chart("score", "Where the scores fall", x_label, "Share of rows", lines, limits=limits)]
    if result.bands is not None:
        rates = [line("", result.bands["predicted"], result.bands["observed"], "marked")]
        title = "Predicted against observed"
        charts.append(
            Chart("rates", title, "Predicted rate", "Observed rate", rates, diagonal=True, limits=UNIT_SQUARE)
        )
    return charts
