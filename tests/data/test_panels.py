"""A panel's training rows have the true default rate, and none of their outcome windows reaches into validation."""

import numpy as np
import pandas as pd
import pytest

from creditlab.data.checks import run_checks
from creditlab.errors import UserError
from helpers import dataset_of

PANEL = ("data.group=loan", "data.time=month")


def panel(hazard, loans=3_000, months=72, window=12):
    """A row for each loan and month until it defaults or is repaid. The outcome is a default within the window."""
    rng = np.random.default_rng(0)
    start = rng.integers(-36, months, loans)
    default, repaid = start + rng.geometric(hazard, loans), start + 60
    loan, month = np.nonzero(
        (np.arange(months) >= start[:, None]) & (np.arange(months) < np.minimum(default, repaid)[:, None])
    )
    is_bad = (default[loan] <= month + window) & (default[loan] <= repaid[loan])
    return pd.DataFrame({"loan": loan, "month": month, "x": rng.normal(size=len(loan)), "default": is_bad * 1})


def splits_of(dataset):
    rows = dataset.train_rows
    return [(rows, dataset.test_rows), *((rows[fold.train], rows[fold.valid]) for fold in dataset.plan.folds)]


@pytest.mark.parametrize("hazard", [0.001, 0.015])  # about 1% and 15% a year
@pytest.mark.parametrize("gap", [[], ["data.time_gap=12"]])
def test_every_row_whose_window_is_over_is_trained_on(hazard, gap):
    rows = panel(hazard)
    dataset = dataset_of(rows, *PANEL, *gap)
    month = rows["month"].to_numpy()
    for train, held in splits_of(dataset):
        assert train.tolist() == np.flatnonzero(month + 12 < month[held].min()).tolist()
    assert dataset.train.y.mean() == pytest.approx(rows["default"].mean(), rel=0.25)
    assert any("assumed to cover the next 12 periods" in note for note in dataset.table.notes) == (not gap)
    assert "shared_customers" not in [finding.code for finding in run_checks(dataset)]
    # What the earlier rule left: only the loans that had ended.
    ended = dataset.train_rows[~rows["loan"].iloc[dataset.train_rows].isin(rows["loan"].iloc[dataset.test_rows])]
    assert rows["default"].iloc[ended].mean() > 1.4 * rows["default"].mean()


def test_month_ends_get_twelve_calendar_months_and_few_snapshots_get_fewer_folds():
    rows = panel(0.01).query("month % 6 == 0")
    rows = rows.assign(month=pd.date_range("2019-01-31", periods=72, freq="ME")[rows["month"]])
    dataset = dataset_of(rows, *PANEL)
    assert 2 <= len(dataset.plan.folds) < 10
    for train, held in splits_of(dataset):
        assert rows["month"].iloc[train].max() + pd.offsets.MonthEnd(12) < rows["month"].iloc[held].min()


@pytest.mark.parametrize("gap", [0, 6])
def test_a_gap_that_is_too_short_is_a_severe_finding(gap):
    findings = run_checks(dataset_of(panel(0.005), *PANEL, f"data.time_gap={gap}"))
    assert [finding.column for finding in findings if finding.blocks and finding.code == "shared_customers"] == ["loan"]


def test_a_panel_that_is_too_short_for_the_assumed_window_names_the_key():
    rows = panel(0.01, months=14, window=1)
    with pytest.raises(UserError, match=r"assumed to cover.*data\.time_gap"):
        dataset_of(rows, *PANEL)
    assert len(dataset_of(rows, *PANEL, "data.time_gap=1").plan.folds) > 2
