"""Vintage curves, roll rates and cure rates against naive counts, and their conclusions against a simulation."""

from collections import Counter
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

import creditlab
from creditlab.data.example.lender import Lender
from creditlab.data.example.performance import CURE_RATE
from creditlab.data.example.raw_tables import raw_tables
from creditlab.errors import UserError
from recipes import RECIPE, SNAPSHOTS, awkward_tables, months_later, naive_outcome, write_recipe

TABLES = awkward_tables()
PERFORMANCE = TABLES["performance"].assign(state=lambda rows: np.minimum(rows["days_past_due"] // 30, 4))
LAST = PERFORMANCE["month"].max()


@pytest.fixture(scope="module")
def vintages(tmp_path_factory):
    return creditlab.vintages(write_recipe(tmp_path_factory.mktemp("vintages"), TABLES))


def naive_curves(starts):
    bad = PERFORMANCE[PERFORMANCE["days_past_due"] >= 90].merge(
        starts.rename("start"), left_on="loan_id", right_index=True
    )
    bad = bad[bad["month"] > bad["start"]]
    cells = {}
    for cohort, own in starts.groupby(starts.dt.to_period("Q")):
        for month in range(1, 40):
            if all(months_later(day, month) <= LAST for day in own):
                early = bad[bad["month"] <= bad["start"].map(lambda day, month=month: months_later(day, month))]
                cells[str(cohort), month] = own.index.isin(early["loan_id"]).mean()
    return cells


def cells_of(result):
    return result.curves.set_index(["cohort", "month_on_book"])["ever_bad"].to_dict()


def test_curves_equal_the_twins(vintages):
    starts = TABLES["applications"].set_index("loan_id")["applied"]
    labels = [str(naive_outcome(PERFORMANCE, loan, day)) for loan, day in starts.items()]
    followed = starts[[not label.startswith(("not in", "bad already", "over")) for label in labels]]
    assert cells_of(vintages) == pytest.approx(naive_curves(followed))


def test_without_decisions_a_loan_starts_with_its_first_row(tmp_path):
    starts = PERFORMANCE.groupby("loan_id")["month"].min()
    result = creditlab.vintages(write_recipe(tmp_path, TABLES, SNAPSHOTS))
    assert cells_of(result) == pytest.approx(naive_curves(starts[starts > starts.min()]))


def test_roll_rates_equal_the_twins(vintages):
    moves = Counter()
    for _, own in PERFORMANCE.groupby("loan_id"):
        for now, then in zip(own.itertuples(), own[1:].itertuples(), strict=False):
            if now.days_past_due >= 90:
                break
            moves[
                now.state, "bad" if then.days_past_due >= 90 else "closed" if then.balance == 0 else str(then.state)
            ] += 1
    rates = vintages.roll_rates
    assert rates.set_index(["state", "next"])["count"].to_dict() == moves
    assert rates.groupby("state")["share"].sum().tolist() == pytest.approx([1, 1, 1])


def test_cure_rates_equal_the_twins(vintages):
    cured = {state: [] for state in (1, 2, 3, 4)}
    for (_, state), own in PERFORMANCE.query("state > 0 and balance > 0").groupby(["loan_id", "state"]):
        entered, loan = own["month"].min(), PERFORMANCE[PERFORMANCE["loan_id"] == own["loan_id"].iloc[0]]
        if (end := months_later(entered, 6)) <= LAST:
            recovers = np.where(loan["balance"] == 0, loan["days_past_due"].cummax() < 90, loan["state"] == 0)
            cured[state].append(recovers[(loan["month"] > entered) & (loan["month"] <= end)].any())
    assert vintages.cure_rates["loans"].tolist() == list(map(len, cured.values()))
    assert vintages.cure_rates["cure_rate"].tolist() == pytest.approx(list(map(np.mean, cured.values())))


def of_lender(folder, rate, count, last_day="2025-12-31", rows_of_a_loan=99, **changes):
    rng = np.random.default_rng(0)
    drawn = Lender(rate).draw(rng, count, "2023-01-01", "2023-12-31")
    tables = vars(raw_tables(rng, drawn, last_day))
    tables["performance"] = tables["performance"].groupby("loan_id").head(rows_of_a_loan)
    recipe = (files("creditlab.data.example") / "files/recipe.yaml").read_text().replace("raw/", "")
    for old, new in changes.values():
        recipe = recipe.replace(old, new)
    result = creditlab.vintages(write_recipe(folder, tables, recipe))
    return drawn, result, {line["label"]: line["text"] for line in result.as_json()["answer"]}


@pytest.mark.parametrize(("rate", "count"), [(0.01, 15_000), (0.15, 3_000)])
def test_the_lenders_horizon_cure_rate_and_defaults_are_found(tmp_path, rate, count):
    drawn, result, answers = of_lender(tmp_path, rate, count)
    after_a_year = result.curves.query("month_on_book == 12")
    assert after_a_year["loans"] @ after_a_year["ever_bad"] == pytest.approx(drawn.bad.sum())
    at_90_days = result.cure_rates.set_index("state").loc[3]
    assert at_90_days["low"] < CURE_RATE < at_90_days["high"]
    # Nine tenths of the defaults are spread evenly over the months 3 to 12, so four fifths have come by about 11.
    assert 10 <= result.supported_horizon <= 12
    assert answers["Definition of bad"].startswith("The data supports days_past_due >= 90")


def test_a_short_horizon_and_an_early_definition_are_not_supported(tmp_path):
    _, _, answers = of_lender(tmp_path, 0.15, 3_000, horizon=("12months", "6months"))
    assert answers["Horizon"].startswith("The recipe's horizon is too short")
    _, _, answers = of_lender(tmp_path, 0.15, 3_000, bad=(">= 90", ">= 30"))
    assert answers["Definition of bad"].startswith("The data does not support")


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"count": 100}, "Cannot be judged"),
        ({"count": 3_000, "last_day": "2024-01-31"}, "still rising"),
        ({"count": 3_000, "rows_of_a_loan": 9}, "still rising"),  # the table drops loans, which is no flat curve
    ],
)
def test_too_little_evidence_supports_no_horizon(tmp_path, options, says):
    _, result, answers = of_lender(tmp_path, 0.15, **options)
    assert result.supported_horizon is None
    assert says in answers["Horizon"]


def test_the_workbook_holds_the_curves_as_numbers(tmp_path, vintages):
    creditlab.vintages(write_recipe(tmp_path, TABLES), tmp_path / "vintages.xlsx")
    sheets = pd.read_excel(tmp_path / "vintages.xlsx", sheet_name=None, header=None, engine="calamine")
    numbers = {round(cell, 9) for sheet in sheets.values() for cell in sheet.to_numpy().flat if isinstance(cell, float)}
    assert set(vintages.curves["ever_bad"].round(9)) - {0, 1} <= numbers


@pytest.mark.parametrize(
    ("recipe", "says"),
    [
        (RECIPE.partition("outcome:")[0], "Add outcome"),
        (RECIPE.replace("least(floor(days_past_due / 30), 4)", "loan_id"), "Make bands"),
    ],
    ids=["no outcome", "too many states"],
)
def test_a_recipe_without_states_is_refused(tmp_path, recipe, says):
    with pytest.raises(UserError, match=says):
        creditlab.vintages(write_recipe(tmp_path, TABLES, recipe))
