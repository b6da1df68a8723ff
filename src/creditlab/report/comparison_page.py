"""The comparison and the monitoring result, as pages and as stored runs."""

import json
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

from ..export.files import whole_or_nothing
from ..export.spreadsheets import to_csv
from ..lifecycle.champion import Champion
from ..metrics.charts import Chart, line
from ..tracking.search_runs import FORMAT_VERSION, tagged
from ..tracking.settings import params_text
from ..tracking.store import Store
from ..tracking.stored_search import StoredSearch
from ..validation.comparison import Comparison
from ..validation.monitoring import SCORE, Monitoring
from .artifact import Artifact, table
from .comparison_tables import leaderboard, test_table
from .html import render
from .plots import chart_png

COMPARISON_FORMATS = (".html", ".csv", ".json")


def save_comparison(store: Store, comparison: Comparison, path: Path) -> None:
    contents = {
        ".html": lambda: comparison_page(store, comparison).encode(),
        ".csv": lambda: to_csv(comparison.table),
        ".json": lambda: comparison.table.to_json(
            orient="records", indent=2, double_precision=15, force_ascii=False
        ).encode(),
    }
    with whole_or_nothing(path) as draft:
        draft.write_bytes(contents[path.suffix.lower()]())


def comparison_page(store: Store, comparison: Comparison) -> str:
    sections = [
        {
            "label": row.label,
            "summary": summary,
            "params": params_text(summary.params),
            "exhibits": [
                Artifact(**about, content=StoredSearch(store, summary.run_id).read(about["file"]))
                for about in summary.exhibits
                # One search picture and one table of trials say enough here; the run has the rest.
                if not about["file"].startswith("search/")
                or Path(about["file"]).stem in (summary.objective, f"best_by_{summary.objective}", "columns")
            ],
        }
        for row in comparison.rows
        if (summary := row.summary) and row.family != "baseline"
    ]
    return render(
        "comparison.html",
        comparison=comparison,
        leader=comparison.leader,
        leaderboard=leaderboard(comparison),
        test_table=test_table(comparison),
        curves=[Artifact(f"{chart.name}.png", chart.title, chart_png(chart)) for chart in joint_charts(comparison)],
        sections=sections,
        commands=list(dict.fromkeys(summary.command for summary in comparison.summaries)),
    )


def joint_charts(comparison: Comparison) -> Iterator[Chart]:
    """Charts of one line a model are laid over each other; the others stand side by side."""
    shown = [
        (row.label, [Chart.from_plain(plain) for plain in row.summary.charts]) for row in comparison.rows if row.summary
    ]
    for position, first in enumerate(shown[0][1]):
        charts = [(label, own[position]) for label, own in shown]
        if all(len(chart.lines) == 1 and chart.lines[0].style != "dots" for _, chart in charts):
            yield replace(first, lines=[replace(chart.lines[0], label=label) for label, chart in charts])
        else:
            yield from (replace(chart, title=f"{label}: {chart.title}") for label, chart in charts)


def monitoring_page(champion: Champion, result: Monitoring, source: Path) -> str:
    shares = result.score_shares
    lines = [line(name, shares["band"], shares[name], "marked") for name in shares.columns[1:]]
    top = float(shares.iloc[:, 1:].to_numpy().max()) * 1.1
    charts = [
        Chart(
            "score",
            "Where the scores fall",
            "Score band at validation, lowest first",
            "Share of rows",
            lines,
            False,
            (0.5, len(shares) + 0.5, 0, top),
        )
    ]
    if (bands := result.bands) is not None:
        rates = [line("", bands["predicted"], bands["observed"], "marked")]
        charts.append(
            Chart("rates", "Predicted against observed", "Predicted rate", "Observed rate", rates, True, (0, 1, 0, 1))
        )
    pictures = [Artifact(f"{chart.name}.png", chart.title, chart_png(chart)) for chart in charts]
    return render(
        "monitoring.html",
        result=result,
        summary=champion.search.summary,
        version=champion.version.number,
        source=source.name,
        pictures=pictures,
    )


def log_monitoring(champion: Champion, result: Monitoring, source: Path, page: str) -> str:
    store, summary = champion.search.store, champion.search.summary
    tags = tagged(
        role="monitor", search=summary.run_id, passed=str(not result.failures).lower(), format_version=FORMAT_VERSION
    )
    run = store.start_run(store.existing_experiment(summary.name), f"monitor {source.name}", tags)
    psi = result.columns.set_index("column")["psi"]
    metrics = {
        "rows": result.rows,
        "psi_score": psi[SCORE],
        "psi_largest": psi.max(),
        "limits_failed": len(result.failures),
    }
    metrics |= {f"monitor_{summary.task.headline}": result.performance.value} if result.performance else {}
    store.log(run, {"file": source.name, "version": champion.version.number}, metrics)
    tables = [
        table("columns", "", result.columns),
        *([] if result.bands is None else [table("bands", "", result.bands)]),
    ]
    readings = json.dumps(
        [asdict(reading) | {"failed": reading.failed} for reading in result.readings], indent=2, ensure_ascii=False
    )
    store.put_files(
        run,
        {"monitoring.html": page.encode(), "readings.json": readings.encode()}
        | {one.file: one.content for one in tables},
    )
    store.end_run(run)
    return run
