"""Putting rows into periods."""

import pandas as pd
import pytest

from creditlab.data.later.periods import PeriodRule
from creditlab.errors import UserError


def periods_of(cells, by="when", day_first=None, name="when"):
    rule = PeriodRule(by, day_first)
    periods = rule.read(rule.cells(pd.DataFrame({name: cells})))
    return periods.names, periods.codes.tolist()


@pytest.mark.parametrize(
    "cells",
    [
        ["2025-04-01", "2024-12-31", None, "2025-04-30"],
        ["01/04/2025", "31/12/2024", " ", "30/04/2025"],
        ["Apr-25", "Dec-24", "NA", "Apr-25"],
        [202504, 202412, None, 202504],
        ["2025-04-01T00:30:00+02:00", "2024-12-31T23:30:00-05:00", None, "2025-04-30 12:00"],
        pd.to_datetime(["2025-04-01 00:30", "2024-12-31 00:00", None, "2025-04-30 00:00"]).tz_localize("Asia/Tokyo"),
    ],
    ids=["iso", "day first", "named", "compact", "offsets", "zoned"],
)
def test_dates_fall_into_months_and_quarters_as_they_are_written(cells):
    assert periods_of(cells, "when:month") == (["2024-12", "2025-04"], [1, 0, -1, 1])
    assert periods_of(cells, "When:quarter") == (["2024Q4", "2025Q2"], [1, 0, -1, 1])


@pytest.mark.parametrize(
    "names", [["2", "10"], ["-1", "0.5"], ["week 2", "Week 10"], ["Dec-24", "Apr-25"], ["2024Q4", "2025Q1"]]
)
def test_values_are_periods_in_their_natural_order(names):
    assert periods_of(names[::-1]) == (names, [1, 0])


def test_a_columns_own_name_may_hold_a_colon():
    assert periods_of(["b", "a"], "when:month", name="when:month") == (["a", "b"], [1, 0])


def test_the_order_of_day_and_month_can_be_given():
    assert periods_of(["01/02/2025"], "when:month", day_first=False)[0] == ["2025-01"]


@pytest.mark.parametrize(
    ("cells", "by", "says"),
    [
        (["2025-01-01"], "wen:month", "Did you mean 'when'"),
        (["2025-01-01"], "when:week", "month, quarter"),
        (["2025-01-01", "soon"], "when:month", "holds 'soon'"),
        (["2025-01-01", "2025-13-45"], "when:month", "holds '2025-13-45'"),
        ([1, 2], "when:month", "cannot be read as a date"),
        (["01/02/2025"], "when:month", "data.day_first"),
        ([None, ""], "when", "blank in every row"),
        (pd.date_range("2025-01-01", periods=121), "when", "`by` to 'when:month'"),
    ],
)
def test_a_mistake_names_its_fix(cells, by, says):
    with pytest.raises(UserError, match=says):
        periods_of(cells, by)
