"""The tables that people read, in the terminal and on the page alike."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...display.formats import p_text
from ...metrics.significance import UNKNOWN, Estimate
from ...models import BASELINE
from ...validation.ranking.comparison import Comparison, Contrast
from ...validation.ranking.rows import RankingRow
from ...validation.summary import SearchSummary

_NO_CONTRAST = Contrast(UNKNOWN, np.nan)  # of a row with itself


def search_table(summary: SearchSummary) -> pd.DataFrame:
    performance = summary.performance
    names = list(dict.fromkeys([summary.objective, *summary.task.shown]))
    table = pd.DataFrame(
        {
            "": names,
            "cross-validated": [f"{performance.cv[name]:.3f} ± {performance.cv_std[name]:.3f}" for name in names],
            "corrected": [performance.corrected[name].value for name in names],
            "test [95% interval]": [str(performance.test_intervals[name]) for name in names],
            "baseline": [summary.baseline.test[name] for name in names],
        }
    )
    for benchmark in summary.benchmarks:
        table[benchmark.name] = [benchmark.performance.test[name] for name in names]
    if summary.guess:
        table["guess"] = [summary.guess.get(name, np.nan) for name in names]
    return table.round(3)


def ranking_table(comparison: Comparison) -> pd.DataFrame:
    """The ranking as numbers, for files and data frames."""
    records = [_record(comparison, row, place) for place, row in enumerate(comparison.rows, 1)]
    records += [{"label": label, "error": cause} for label, cause in comparison.failures.items()]
    return pd.DataFrame(records).astype({"rank": "Int64", "trials": "Int64"})


def _record(comparison: Comparison, row: RankingRow, place: int) -> dict[str, Any]:
    name, performance = comparison.metric, row.performance
    against_leader = comparison.against_leader.get(row.label, _NO_CONTRAST)
    record = {
        "rank": place,
        "label": row.label,
        "model": row.family,
        **performance.corrected[name].named(f"cv_corrected_{name}"),
        **performance.test_intervals[name].named(f"test_{name}"),
        f"cv_{name}": performance.cv[name],
        "p_against_leader": against_leader.p,
        **{f"test_{other}": performance.test.get(other) for other in comparison.leader.task.shown},
        "fit_seconds": performance.test.get("fit_seconds"),
        "predict_seconds": performance.test.get("predict_seconds"),
        "trials": row.summary.trials if row.summary else None,
        "run_id": row.summary.run_id if row.summary else None,
        "error": None,
        "token_budget": row.has_token_budget,
        **{f"cv_corrected_{other}": performance.corrected[other].value for other in _of_ranking(comparison)},
        **(comparison.leader_score if row is comparison.models[0] else UNKNOWN).named(f"as_leader_{name}"),
        **_differences(against_leader, ""),
    }
    for reference, contrasts in list(comparison.contrasts.items())[1:]:
        contrast = contrasts.get(row.label, _NO_CONTRAST)
        record |= _differences(contrast, f"_from_{reference}") | {f"p_against_{reference}": contrast.p}
    return record


def _differences(contrast: Contrast, suffix: str) -> dict[str, float]:
    on_test = contrast.on_test or UNKNOWN
    return contrast.on_folds.named(f"cv_difference{suffix}") | on_test.named(f"test_difference{suffix}")


def _of_ranking(comparison: Comparison) -> list[str]:
    """The metrics by which lenders speak of a score's ranking, where the task has them."""
    names = ["roc_auc", "gini", "ks"]
    return names if set(names) <= set(comparison.leader.task.directions) else []


def leaderboard(comparison: Comparison) -> pd.DataFrame:
    """The ranking as text."""
    name, rows = comparison.metric, []
    for row in comparison.rows:
        contrast = comparison.against_leader.get(row.label, _NO_CONTRAST)
        rows.append(
            {
                "model": row.label,
                f"corrected {name}": str(row.performance.corrected[name]),
                "less the leader": _difference_text(contrast.on_folds),
                "p": _p_text(contrast.p),
                f"test {name}": str(row.performance.test_intervals[name]),
                "less the leader, test": _difference_text(contrast.on_test),
                "fit s": _seconds_text(row.performance.test.get("fit_seconds")),
                "predict s": _seconds_text(row.performance.test.get("predict_seconds")),
            }
            | ({"budget": "token"} if row.has_token_budget else {})
        )
    rows += [{"model": label, f"corrected {name}": f"failed: {cause}"} for label, cause in comparison.failures.items()]
    return pd.DataFrame(rows)


def page_leaderboard(comparison: Comparison) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The scores, which fit across a sheet, and the seconds. Failures are left to sentences."""
    table = leaderboard(comparison).iloc[: len(comparison.rows)]
    names = [f"{row.label} †" if row.has_token_budget else row.label for row in comparison.rows]
    scores = table.drop(columns=["fit s", "predict s", "budget"], errors="ignore").assign(model=names)
    return scores, table[["model", "fit s", "predict s"]]


def further_tables(comparison: Comparison) -> dict[str, pd.DataFrame]:
    """By their titles: AUC, Gini and KS side by side, and every row against each benchmark or row asked for."""
    tables = {}
    if names := _of_ranking(comparison):
        tables["Cross-validated and corrected, beside the test rows"] = pd.DataFrame(
            {"model": row.label} | {key: value for name in names for key, value in _side_by_side(row, name).items()}
            for row in comparison.rows
            if row.family != BASELINE
        )
    for reference, contrasts in list(comparison.contrasts.items())[1:]:
        tables[f"{comparison.metric} less that of {reference}"] = pd.DataFrame(
            {
                "model": label,
                "on the folds": _difference_text(contrast.on_folds),
                "p": _p_text(contrast.p),
                "on the test rows": _difference_text(contrast.on_test),
            }
            for label, contrast in contrasts.items()
        )
    return tables


def _side_by_side(row: RankingRow, name: str) -> dict[str, float]:
    return {f"cv {name}": row.performance.corrected[name].value, f"test {name}": row.performance.test[name]}


def _difference_text(difference: Estimate | None) -> str:
    return difference.text(signed=True) if difference and not np.isnan(difference.value) else ""


def _p_text(p: float) -> str:
    return "leader" if np.isnan(p) else p_text(p)


def _seconds_text(seconds: float | None) -> str:
    return "" if seconds is None else f"{seconds:.2f}"


def test_table(comparison: Comparison) -> pd.DataFrame:
    names = comparison.leader.task.shown
    by_label = {row.label: row.performance.test for row in comparison.rows}
    if comparison.leader.guess:
        by_label["random guess"] = comparison.leader.guess
    return pd.DataFrame(
        {"model": label, **{name: values.get(name) for name in names}} for label, values in by_label.items()
    )


def beside_published(summaries: Sequence[SearchSummary], published: Mapping[str, Mapping[str, float]]) -> pd.DataFrame:
    """Each cell is our test score, with the published one in brackets."""
    names = list(dict.fromkeys(name for scores in published.values() for name in scores))

    def cell(summary: SearchSummary, name: str) -> str:
        theirs = published.get(summary.label, {}).get(name)
        return f"{summary.performance.test.get(name, np.nan):.3f}" + (
            f" ({theirs:.3f})" if theirs is not None else " " * 8
        )

    return pd.DataFrame(
        {"model": summary.label, **{name: cell(summary, name) for name in names}} for summary in summaries
    )
