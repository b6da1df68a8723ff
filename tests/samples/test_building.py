"""Samples against a naive twin and the simulated lender's truth."""

from collections import Counter
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from benchmarks.history import ZINDI_RECIPE
from pandas.testing import assert_frame_equal

import creditlab
from creditlab.data.example.lender import Lender, OldPolicy
from creditlab.data.example.raw_tables import raw_tables
from helpers import shared
from recipes import FEATURES, SNAPSHOTS, awkward_tables, built, naive_features, naive_outcome, write_recipe

LABELS = ("good", "bad", "indeterminate", None)
TABLES = awkward_tables()


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return built(tmp_path_factory.mktemp("sample"), TABLES)


def assert_labels(result, rows, key, expected):
    labels = rows.set_index(key)["outcome"].astype(object)
    assert labels.where(labels.notna(), None).to_dict() == {row: one for row, one in expected.items() if one in LABELS}
    steps = result.waterfall.iloc[1:].set_index("step")["left_out"].to_dict()
    assert steps == Counter(one for one in expected.values() if one not in LABELS)
    assert result.waterfall["rows"].iloc[[0, -1]].tolist() == [len(expected), len(rows)]


def test_outcomes_and_the_waterfall_equal_the_twins(sample):
    decisions = TABLES["applications"][["loan_id", "applied"]].to_numpy()
    expected = {loan: naive_outcome(TABLES["performance"], loan, day) for loan, day in decisions}
    assert len(set(expected.values())) == 8  # every label, and every reason that an application can have
    assert_labels(*sample, "loan_id", expected)


def test_a_young_loan_is_blank_even_if_it_is_bad_already(sample):
    bad_by_now = TABLES["performance"].query("days_past_due >= 90")["loan_id"]
    rows = sample[1]
    young = rows[(pd.to_datetime(rows["applied"]) > "2024-06-30") & rows["loan_id"].isin(bad_by_now)]
    assert len(young) and young["outcome"].isna().all()


def test_features_equal_the_twins(sample):
    result, rows = sample
    decisions = zip(rows["customer_id"], pd.to_datetime(rows["applied"]), strict=True)
    expected = pd.DataFrame([naive_features(TABLES["earlier"], *decision) for decision in decisions])
    assert_frame_equal(rows[FEATURES], expected, check_dtype=False, rtol=1e-12)
    lacking = [
        (~rows["customer_id"].isin(TABLES["customers"]["customer_id"])).sum(),
        (expected["earlier_loans"] == 0).sum(),
    ]
    assert result.unmatched["rows"].tolist() == lacking
    assert min(lacking) > 0


def test_snapshots_equal_the_twins(tmp_path):
    performance = TABLES["performance"].query("loan_id < 1120")
    result, rows = built(tmp_path, {"performance": performance}, SNAPSHOTS)
    rows["month"] = pd.to_datetime(rows["month"])
    taken = performance.loc[performance["month"].dt.month % 3 == 1, ["loan_id", "month"]].to_numpy()
    expected = {(loan, day): naive_outcome(performance, loan, day, is_snapshot=True) for loan, day in taken}
    assert_labels(result, rows, ["loan_id", "month"], expected)
    for row in rows.head(80).itertuples():
        months = pd.date_range(end=row.month, periods=7, freq="ME")[:-1]
        before = performance[(performance["loan_id"] == row.loan_id) & performance["month"].isin(months)]
        np.testing.assert_equal(row.worst, before["days_past_due"].max())
    assert result.keys.items() >= {"group": "loan_id", "time": "month", "time_gap": "6months"}.items()

    _, today = built(tmp_path, {"performance": performance}, SNAPSHOTS, no_outcome=True)
    still_open = performance.query("month > '2024-12-30' and balance > 0 and days_past_due < 90")
    assert today["loan_id"].tolist() == still_open["loan_id"].tolist()
    assert "outcome" not in today


@pytest.mark.parametrize("day", ["2023-05-31", "2024-02-15"])
def test_nothing_that_is_recorded_from_as_of_on_changes_a_feature(tmp_path, sample, day):
    rng = np.random.default_rng(0)
    earlier, performance = TABLES["earlier"].copy(), TABLES["performance"].copy()
    later = ~(earlier["closed"] < day)
    earlier.loc[later, ["amount", "kind", "term", "paid"]] = [
        9999.0,
        "mortgage",
        "1 months",
        pd.Timestamp("2030-01-01"),
    ]
    added = TABLES["earlier"].assign(closed=pd.Timestamp(day) + pd.to_timedelta(rng.integers(0, 3, len(earlier)), "D"))
    performance.loc[performance["month"] > day, "days_past_due"] = 120
    changed = TABLES | {
        "earlier": pd.concat([earlier[~later | (rng.random(len(earlier)) < 0.5)], added]),
        "performance": performance,
    }
    before = sample[1].set_index("loan_id")
    after = built(tmp_path, changed, no_outcome=True)[1].set_index("loan_id").loc[before.index]
    is_earlier = pd.to_datetime(before["applied"]) <= day
    assert_frame_equal(after.loc[is_earlier, FEATURES], before.loc[is_earlier, FEATURES], check_dtype=False)
    assert not after.loc[~is_earlier, FEATURES].equals(before.loc[~is_earlier, FEATURES])


COUNTING = (
    "table: a.csv\nid: id\nas_of: at\nhistory:\n  - {table: h.csv, key: c, known_at: seen, features: {n: count(*)}}"
)


@pytest.mark.parametrize(
    ("decided", "seen", "counted"),
    [
        ("2024-03-15 14:00:00", ["2024-03-15 13:59:59", "2024-03-15 14:00:00", "2024-03-15 14:00:01"], 1),
        ("15/03/2024 2:00 PM", ["15/03/2024 1:59 PM", "15/03/2024 12:30 AM", "15/03/2024 2:01 PM"], 2),
        ("2024-03-15T14:00:00+02:00", ["2024-03-15T11:59:00Z", "2024-03-15T13:00:00Z", "2024-03-15T08:00:00-05:00"], 1),
        ("2024-03-15 14:00:00", ["2024-03-14", "2024-03-15"], 1),  # it may have been in the evening
        ("2024-03-15 14:00:00", ["2024-03-14 09:00:00", "2024-03-15 00:00:00"], 1),
        ("2024-03-15", ["2024-03-14 23:00:00", "2024-03-15 09:00:00"], 1),
        ("2024-03-15", ["2024-01", "2024-02", "2024-03"], 2),  # March's status is from its end
        ("2024-03-15", ["2023Q4", "2024Q1"], 1),
    ],
)
def test_a_row_counts_only_if_it_was_surely_known(tmp_path, decided, seen, counted):
    tables = {"a": pd.DataFrame({"id": [1], "c": "x", "at": decided}), "h": pd.DataFrame({"c": "x", "seen": seen})}
    assert built(tmp_path, tables, COUNTING)[1]["n"].tolist() == [counted]


def test_a_date_that_a_feature_takes_from_after_the_decision_is_named(tmp_path):
    recipe = COUNTING.replace("{n: count(*)}", "{n: 'max(days_between(seen, repaid))'}")
    history = pd.DataFrame({"c": ["x", "y"], "seen": "2024-01-20", "repaid": ["2024-02-20", "2024-06-20"]})
    result, _ = built(
        tmp_path, {"a": pd.DataFrame({"id": [1, 2], "c": ["x", "y"], "at": "2024-03-15"}), "h": history}, recipe
    )
    [warning] = result.as_json()["warnings"]
    assert warning.startswith("For 1 row, a feature uses a 'repaid'")


@pytest.mark.parametrize("rate", [0.01, 0.15])
def test_the_examples_recipe_recovers_the_lenders_truth(tmp_path, rate):
    rng = np.random.default_rng(0)
    drawn = Lender(rate, OldPolicy()).draw(rng, 6_000, "2022-06-01", "2023-12-31")
    (tmp_path / "raw").mkdir()
    tables = {f"raw/{name}": frame for name, frame in vars(raw_tables(rng, drawn, "2024-12-31")).items()}
    result, rows = built(tmp_path, tables, (files("creditlab.data.example") / "files/recipe.yaml").read_text())
    truth = drawn.with_every_outcome()[drawn.approved]
    rows = rows.set_index(rows["loan_id"].str[1:].astype(int) - 1).sort_index()
    assert rows.index.tolist() == truth.index.tolist()
    assert rows["outcome"].tolist() == truth["default"].tolist()
    assert rows["months_since_arrears"].tolist() == truth["months_since_arrears"].tolist()
    assert result.waterfall["left_out"].sum() == (~drawn.approved).sum()


def test_zindis_loans_that_closed_after_the_application_do_not_count(tmp_path):
    folder = shared("as_published/zindi_loans.csv").parent.absolute()
    creditlab.sample(write_recipe(tmp_path, {}, ZINDI_RECIPE.format(folder=folder)), tmp_path / "zindi.csv")
    rows = pd.read_csv(tmp_path / "zindi.csv")
    pairs = rows[["customerid", "creationdate"]].merge(
        pd.read_csv(folder / "zindi_previous_loans.csv"), on="customerid"
    )
    known = pairs[pd.to_datetime(pairs["closeddate"]) < pd.to_datetime(pairs["creationdate_x"])]
    assert len(pairs) - rows["earlier_loans"].sum() == 756
    late = pd.to_datetime(known["firstrepaiddate"]).dt.normalize() - pd.to_datetime(known["firstduedate"])
    expected = rows["customerid"].map(late.dt.days.groupby(known["customerid"]).mean())
    np.testing.assert_allclose(rows["mean_days_late"], expected, rtol=1e-14)
