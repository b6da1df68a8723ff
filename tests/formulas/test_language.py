"""What formulas mean, by hand and by dateutil; how they are given; and which are refused."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from dateutil.relativedelta import relativedelta

from creditlab.config import DataConfig
from creditlab.data.formulas.table_formulas import TableFormulas
from creditlab.errors import UserError
from helpers import config_of

ROW = pd.DataFrame(
    {
        "a": [7, 3],
        "zero": [0, 1],
        "blank": [None, 1.0],
        "default": [True, False],
        "Loan Amount": ["$1,200.50", "$3.25"],
        "home": [" Rent", "own"],
        "zip": ["01086", "00501"],
        "term": ["36 months", "60 months"],
        "years": ["3,5 Jahre", "10 Jahre"],
        "day": ["2024-02-29 23:30:00", "2023-01-01"],
    }
)


def worked_out(formula, rows=ROW, **keys):
    [column] = TableFormulas(rows, DataConfig(**keys), {}, {}).derive({"x": formula})
    return column.work_out(rows)[0]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("a / 2", 3.5),
        ("a - 2 * 3 - 1", 0),
        ("a / zero", np.nan),
        ("a + blank", np.nan),
        ("least(a, blank)", np.nan),
        ("greatest(a, 9, zero)", 9),
        ("coalesce(blank, a)", 7),
        ("ln(zero)", np.nan),
        ("round(a / 2)", 4),
        ("round(-a / 2)", -4),
        ("round(a / 3, 2)", 2.33),
        ("round(a * 50, -2)", 400),
        ("floor(-a / 2)", -4),
        ("blank > 1", np.nan),
        ("not blank > 1", np.nan),
        ("blank > 1 or a > 1", 1),
        ("blank > 1 and a < 1", 0),
        ("blank > 1 and a > 1", np.nan),
        ("blank not in (1, 2)", np.nan),
        ("a between 7 and 8", 1),
        ("case when blank > 1 then 'x' else 'Other' end", "Other"),
        ("default and A = 7", 1),
        ('"loan amount" * 2', 2401),
        ("home = 'RENT'", 1),
        ("zip = 1086", 1),
        ("length(zip)", 5),
        ("number(term)", 36),
        ("number(years)", 3.5),
        ("month(day)", 2),
        ("day > '2024-02-28' and day <= '2024-02-29'", 1),
        ("days_between('2024-01-01', day)", 59),
    ],
)
def test_by_hand(formula, expected):
    np.testing.assert_equal(worked_out(formula)[0], expected)


def test_the_first_number_of_a_text():
    texts = {
        "< 1 year": 1,
        "10+ years": 10,
        "-2.5 points": -2.5,
        "A-1": 1,
        "1,200 a month": 1200,
        "3-5": 3,
        "no": np.nan,
    }
    np.testing.assert_array_equal(worked_out("number(t)", pd.DataFrame({"t": list(texts)})), list(texts.values()))


def test_differences_of_dates_equal_dateutils():
    ends = pd.date_range("2023-01-31", periods=15, freq="ME")
    days = [*ends, *(ends - pd.Timedelta(days=1)), *(ends + pd.Timedelta(days=1)), pd.Timestamp("1960-02-29")]
    rows = pd.DataFrame([pair for pair in product(days, days) if pair[0] <= pair[1]], columns=["a", "b"])
    spans = list(map(relativedelta, rows["b"], rows["a"]))
    assert worked_out("days_between(a, b)", rows).tolist() == (rows["b"] - rows["a"]).dt.days.tolist()
    assert worked_out("months_between(a, b)", rows).tolist() == [12 * span.years + span.months for span in spans]
    assert worked_out("-years_between(b, a)", rows).tolist() == [span.years for span in spans]


@pytest.mark.parametrize("years", [range(1945, 2006), range(1930, 1986), (2023, 2024)])
def test_two_digit_years_get_the_century_of_their_column(years):
    rows = pd.DataFrame({"born": [f"15/03/{year % 100:02}" for year in years]})
    assert worked_out("years_between(born, '2030-06-01')", rows).tolist() == [2030 - year for year in years]


def test_the_order_of_day_and_month_is_asked_for_if_it_is_not_clear():
    for texts in (["01/02/2024", "03/04/2024"], ["13/02/2024", "02/13/2024", *["01/02/2024"] * 30]):
        with pytest.raises(UserError, match=r"data\.day_first"):
            worked_out("month(d)", pd.DataFrame({"d": texts}))
    rows = pd.DataFrame({"d": ["01/02/2024", "03/04/2024"]})
    assert [worked_out("month(d)", rows, day_first=first).tolist() for first in (True, False)] == [[2, 4], [1, 3]]


@pytest.mark.parametrize(
    ("formula", "says"),
    [
        ("a +", "not one complete expression"),
        ("a; drop table loans", "not one complete expression"),
        ("a b", "not one complete expression"),
        ("(select max(a) from loans)", "no function 'max'|not one complete"),
        ("sum(a)", "no function 'sum'"),
        ("random()", "no function 'random'"),
        ("read_csv('secrets')", "no function 'read_csv'"),
        ("days_between(day, current_date)", "Unknown column 'current_date'"),
        ("a--2", "has a comment"),
        ("a % 2", "not part of the language"),
        ("t.a", "not part of the language"),
        ("hom = 'rent'", "Did you mean 'home'"),
        ("term + 1", r"Use number\(text\)"),
        ("day - day", "Use days_between"),
        ("day > '31/01/2024'", "as in '2024-01-31'"),
        ("home > 'a'", "has no order"),
        ("a = 'many'", "a number is needed"),
        ("a = null", "'is null'"),
        ("a in (zero, 1)", "must hold constants"),
        ("a + 1 and zero", "a condition is needed"),
        ("abs(a, 1)", "takes 1 value"),
        ("round(a, zero)", "a whole n"),
        ("1e999 * a", "not a valid number"),
        ("day", "gives a date"),
        ("1 + 1", "uses no column"),
        ("(" * 500 + "a" + ")" * 500, "not one complete expression"),
        ("a" + " + 1" * 100, "nests more than"),
        ("a" + " + 1" * 5_000, "characters"),
    ],
    ids=lambda text: text[:30],
)
def test_a_faulty_formula_is_refused_by_name(formula, says):
    with pytest.raises(UserError, match=rf"(?s)^data\.derive\.x .*({says})"):
        worked_out(formula)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (
            ["data.derive={x: least(a, b), y z: c in ('p, q', 'r:s')}"],
            {"x": "least(a, b)", "y z": "c in ('p, q', 'r:s')"},
        ),
        (['data.derive={"x": "least(a, b)", y: "a b" / "c d"}'], {"x": "least(a, b)", "y": '"a b" / "c d"'}),
        (["data.derive={x: a}", "data.derive.y.z=b = '${c}'"], {"x": "a", "y.z": "b = '${c}'"}),
        (["data.derive.x=a", "data.derive=null"], {}),
    ],
)
def test_a_command_line_keeps_a_formulas_commas_and_quotes(words, expected):
    assert config_of("data=file", *words).data.derive == expected
