"""The tables that people read, in the terminal and on the page alike."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ..validation.comparison import Comparison
from ..validation.summary import Summary


def search_table(summary: Summary) -> pd.DataFrame:
    figures = summary.figures
    names = list(dict.fromkeys([summary.objective, *summary.task.shown]))
    table = pd.DataFrame(
        {
            "": names,
            "cross-validated": [f"{figures.cv[name]:.3f} ± {figures.cv_std[name]:.3f}" for name in names],
            "corrected": [figures.corrected[name].value for name in names],
            "test [95% interval]": [str(figures.test_intervals[name]) for name in names],
            "baseline": [summary.baseline.test[name] for name in names],
        }
    )
    if summary.guess:
        table["guess"] = [summary.guess.get(name, np.nan) for name in names]
    return table.round(3)


def leaderboard(comparison: Comparison) -> pd.DataFrame:
    name = comparison.metric
    rows = [
        {
            "model": row.label,
            f"corrected {name}": str(row.figures.corrected[name]),
            "p": "leader" if np.isnan(row.p) else "<0.001" if row.p < 0.001 else f"{row.p:.3f}",
            f"test {name}": str(row.figures.test_intervals[name]),
            **{
                f"{key} s": f"{row.figures.test[f'{key}_seconds']:.2f}" if row.summary else ""
                for key in ("fit", "predict")
            },
        }
        for row in comparison.rows
    ]
    return pd.DataFrame(
        rows
        + [{"model": label, f"corrected {name}": f"failed: {cause}"} for label, cause in comparison.failures.items()]
    )


def test_table(comparison: Comparison) -> pd.DataFrame:
    names = comparison.leader.task.shown
    figures = {row.label: row.figures.test for row in comparison.rows}
    figures |= {"random guess": comparison.leader.guess} if comparison.leader.guess else {}
    return pd.DataFrame(
        {"model": label, **{name: values.get(name) for name in names}} for label, values in figures.items()
    )


def beside_published(summaries: Sequence[Summary], published: Mapping[str, Mapping[str, float]]) -> pd.DataFrame:
    """Each cell is our test figure, with the published one in brackets."""
    names = list(dict.fromkeys(name for figures in published.values() for name in figures))

    def cell(summary: Summary, name: str) -> str:
        theirs = published.get(summary.label, {}).get(name)
        return f"{summary.figures.test.get(name, np.nan):.3f}" + (f" ({theirs:.3f})" if theirs is not None else " " * 8)

    return pd.DataFrame(
        {"model": summary.label, **{name: cell(summary, name) for name in names}} for summary in summaries
    )
