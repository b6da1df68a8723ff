"""The tables that people read, in the terminal and on the page alike."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..metrics.significance import Estimate
from ..validation.comparison import Comparison
from ..validation.summary import Summary

_UNKNOWN = Estimate(np.nan, np.nan, np.nan)


def search_table(summary: Summary) -> pd.DataFrame:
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
    if summary.guess:
        table["guess"] = [summary.guess.get(name, np.nan) for name in names]
    return table.round(3)


def ranking_table(comparison: Comparison) -> pd.DataFrame:
    """The ranking as numbers, for files and data frames."""
    name = comparison.metric
    records: list[dict[str, Any]] = [
        {
            "rank": place,
            "label": row.label,
            "model": row.family,
            **row.performance.corrected[name].named(f"cv_corrected_{name}"),
            **row.performance.test_intervals[name].named(f"test_{name}"),
            f"cv_{name}": row.performance.cv[name],
            "p_against_leader": row.p,
            **{f"test_{other}": row.performance.test[other] for other in comparison.leader.task.shown},
            "fit_seconds": row.performance.test.get("fit_seconds"),
            "predict_seconds": row.performance.test.get("predict_seconds"),
            "trials": row.summary.trials if row.summary else None,
            "run_id": row.summary.run_id if row.summary else None,
            "error": None,
            **(comparison.leader_score if place == 1 else _UNKNOWN).named(f"as_leader_{name}"),
            **(row.difference or _UNKNOWN).named("cv_difference"),
            **(row.test_difference or _UNKNOWN).named("test_difference"),
        }
        for place, row in enumerate(comparison.rows, 1)
    ]
    records += [{"label": label, "error": cause} for label, cause in comparison.failures.items()]
    return pd.DataFrame(records).astype({"rank": "Int64", "trials": "Int64"})


def leaderboard(comparison: Comparison) -> pd.DataFrame:
    """The ranking as text."""
    name = comparison.metric
    rows = [
        {
            "model": row.label,
            f"corrected {name}": str(row.performance.corrected[name]),
            "less the leader": _difference_text(row.difference),
            "p": _p_text(row.p),
            f"test {name}": str(row.performance.test_intervals[name]),
            "less the leader, test": _difference_text(row.test_difference),
            "fit s": _seconds_text(row.performance.test.get("fit_seconds")),
            "predict s": _seconds_text(row.performance.test.get("predict_seconds")),
        }
        for row in comparison.rows
    ]
    rows += [{"model": label, f"corrected {name}": f"failed: {cause}"} for label, cause in comparison.failures.items()]
    return pd.DataFrame(rows)


def _difference_text(difference: Estimate | None) -> str:
    return difference.text(signed=True) if difference else ""


def _p_text(p: float) -> str:
    if np.isnan(p):
        return "leader"
    return "<0.001" if p < 0.001 else f"{p:.3f}"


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


def beside_published(summaries: Sequence[Summary], published: Mapping[str, Mapping[str, float]]) -> pd.DataFrame:
    """Each cell is our test score, with the published one in brackets."""
    names = list(dict.fromkeys(name for scores in published.values() for name in scores))

    def cell(summary: Summary, name: str) -> str:
        theirs = published.get(summary.label, {}).get(name)
        return f"{summary.performance.test.get(name, np.nan):.3f}" + (
            f" ({theirs:.3f})" if theirs is not None else " " * 8
        )

    return pd.DataFrame(
        {"model": summary.label, **{name: cell(summary, name) for name in names}} for summary in summaries
    )
