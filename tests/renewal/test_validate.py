"""`validate`, against the worked answers for the ECB's instructions and against simulated books."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from benchmarks.safeguards.validation import validated_book
from numpy.testing import assert_allclose
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

import creditlab
from creditlab.metrics.rating_scales import bandwidths, migration_z, pluto_tasche_bounds
from creditlab.validation.scores.migration import migration

MATRIX = np.array([[80, 15, 5], [10, 70, 20], [2, 8, 90]])


@pytest.fixture(scope="module", autouse=True)
def inside(new_folder):
    with new_folder().inside():
        yield


def validate(rows, **options):
    return creditlab.validate(rows, outcome="bad", **options)


def graded(rows, defaults, pds):
    parts = zip("ABC", rows, defaults, pds, strict=True)
    return pd.concat(
        pd.DataFrame({"grade": name, "pd": p, "bad": (np.arange(n) < d).astype(int)}) for name, n, d, p in parts
    )


def book(rows=8_000, rate=0.05):
    rng = np.random.default_rng(0)
    true_pd = expit(logit(rate) + rng.normal(size=rows))
    bad = (rng.random(rows) < true_pd).astype(int)
    return pd.DataFrame({"pd": true_pd, "bad": bad, "year": 2020 + np.arange(rows) % 4, "noise": rng.random(rows)})


def red(result):
    return set(result.checks.query("light == 'red'")[["check", "rows"]].itertuples(index=False, name=None))


def test_the_worked_answers_for_grades():
    result = validate(
        graded([400, 900, 300], [2, 14, 19], [0.004, 0.012, 0.05]), pd="pd", grade="grade", initial_auc=0.78
    )
    assert result.grades["jeffreys_p"][1] == pytest.approx(0.16234136, abs=1e-8)
    assert result.parts["auc"][0] == pytest.approx(0.71633957, abs=1e-8)
    assert result.checks.set_index("check")["p"]["initial_auc"] == pytest.approx(0.05540933, abs=1e-7)
    assert result.concentration == pytest.approx(0.19740717, abs=1e-8)
    few = validate(graded([100, 400, 300], [0, 2, 1], [0.001, 0.002, 0.003]), pd="pd", grade="grade")
    assert_allclose(few.grades["bound"], [0.008332, 0.009519, 0.012903], atol=1e-6)
    assert pluto_tasche_bounds(np.array([3]), np.array([3]), 0.9) == 1


def test_the_worked_answers_for_migration():
    assert bandwidths(MATRIX) == pytest.approx((0.75, 0.733333), abs=1e-6)
    assert migration_z(MATRIX, MATRIX.sum(axis=1))[0, 2] == pytest.approx(2.29415734)
    # Customer 1 moves down, 2 stays, 3 defaults, 4 leaves, and 5 is new.
    ids, grades = np.array([1, 2, 3, 4, 1, 2, 5]), np.array([0, 0, 1, 1, 1, 0, 0])
    moves = migration(["A", "B"], grades, ids, np.array([0, 0, 0, 0, 1, 1, 1]), np.array([0, 0, 1, 0, 0, 0, -1]))
    assert moves.table.iloc[:, 1:].to_numpy().tolist() == [[1, 1, 0, 0], [0, 0, 1, 1]]


@pytest.mark.parametrize(("rate", "rows"), [(0.05, 8_000), (0.01, 20_000)])
def test_a_pd_is_judged_as_it_stands(rate, rows):
    loans = book(rows, rate)
    true = validate(loans, pd="pd", by="year")
    assert true.passed
    assert true.parts["auc"][0] == pytest.approx(roc_auc_score(loans["bad"], loans["pd"]))
    assert true.parts["predicted"][0] == pytest.approx(loans["pd"].mean())
    assert ("pd_too_low", "all rows") in red(validate(loans.assign(pd=loans["pd"] / 3), pd="pd"))
    assert ("pd_too_high", "all rows") in red(validate(loans.assign(pd=(loans["pd"] * 2).clip(upper=1)), pd="pd"))
    backwards = validate(loans.assign(pd=expit(2 * logit(rate) - logit(loans["pd"]))), pd="pd")
    assert ("ranking", "all rows") in red(backwards)
    assert backwards.parts["auc"][0] == pytest.approx(1 - true.parts["auc"][0])
    with pytest.raises(creditlab.Refused, match="Failed"):
        backwards.raise_if_failed()


def test_a_fault_in_one_period_or_segment_is_found_there():
    loans = book(20_000).assign(region=np.where(np.arange(20_000) < 3_000, "north", "south"))
    low = loans.assign(pd=loans["pd"].mask(loans["region"] == "north", loans["pd"] / 2))
    assert ("pd_too_low", "region north") in red(validate(low, pd="pd", segment="region"))
    shifted = loans[(loans["year"] < 2023) | (loans["pd"] > 0.04)]
    assert red(validate(shifted, pd="pd", by="year")) == {("stability", "year 2023")}


def test_scores_are_compared_in_pairs_and_the_safe_end_counts():
    loans = book().assign(points=lambda rows: 600 - 30 * logit(rows["pd"]))
    result = validate(loans, pd="pd", score=["points", "noise"], safe="high")
    gaps = result.pairs.set_index(["score", "against"])["auc_difference"]
    assert gaps["pd", "points"] == pytest.approx(0)
    assert gaps["pd", "noise"] == pytest.approx(
        roc_auc_score(loans["bad"], loans["pd"]) - roc_auc_score(loans["bad"], -loans["noise"])
    )
    assert set(result.checks.query("score == 'points'")["check"]) == {"ranking"}


def test_a_weighted_sample_and_percent_signs_give_the_books_own_figures():
    loans = book(20_000)
    sample = loans[(loans["bad"] == 1) | (loans.index % 5 == 0)].assign(weight=lambda rows: 5 - 4 * rows["bad"])
    sample.assign(pd=sample["pd"].map("{:.6%}".format)).to_csv("sample.csv", index=False)
    result = validate("sample.csv", pd="pd", settings={"data.weight": "weight"})
    assert result.passed
    expected = np.average(sample[["pd", "bad"]], axis=0, weights=sample["weight"])
    assert_allclose(result.parts.loc[0, ["predicted", "observed"]].astype(float), expected, rtol=1e-5)


def test_young_loans_are_left_out_or_refused():
    loans = book().astype({"bad": float})
    loans.loc[(loans["year"] == 2023) & (loans["bad"] == 0), "bad"] = np.nan
    result = validate(loans, pd="pd", by="year")
    assert result.passed
    assert result.parts["observed"][0] == pytest.approx(loans.query("year < 2023")["bad"].mean())
    with pytest.raises(creditlab.UserError, match="no outcome"):
        validate(loans, pd="pd")


@pytest.mark.parametrize("name", ["report.html", "report.docx", "report.xlsx"])
def test_it_writes_each_format_and_leaves_the_users_text_as_text(name):
    loans = book(2_000).assign(id=np.arange(2_000) // 4, grade=lambda rows: np.where(rows["pd"] > 0.05, "<b>", "=A1"))
    result = validate(loans, pd="pd", grade="grade", id="id", by="year", output=name)
    assert result.migration["grade"].tolist() == ["=A1", "<b>"]
    assert b"<b><" not in Path(name).read_bytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Name the column"),
        ({"score": "noise"}, "high or a low"),
        ({"pd": "year"}, "no probability"),
        ({"pd": "pdd"}, "pdd"),
        ({"pd": "bad"}, "is the outcome"),
        ({"pd": "pd", "initial_auc": 45}, "from 0.5 to 1"),
        ({"pd": "pd", "grade": "noise"}, "the limit"),
        ({"pd": "pd", "settings": {"folds": 3}}, "folds"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(options, message):
    with pytest.raises(creditlab.UserError, match=message):
        validate(book(500), **options)


@pytest.mark.slow
@pytest.mark.parametrize("rate", [0.01, 0.15])
def test_the_drill_rarely_fails_a_true_pd_and_catches_half_of_it(rate):
    failed = pd.DataFrame(validated_book(rate, 100, seed) for seed in range(30)).mean()
    assert failed["true PD fails"] <= 0.1
    assert failed["half the PD fails"] >= 0.9


def test_a_benchmark_pd_is_also_shown_as_it_stands_and_a_backwards_one_is_a_finding():
    loans = book(3_000).assign(low=lambda rows: rows["pd"] / 3, repays=lambda rows: 1 - rows["pd"]).drop(columns="pd")
    keys = {"data.benchmark": ["low", "repays"], "folds": 2, "executor": "serial"}
    said = creditlab.run(loans, "bad", name="vendor", model="baseline", settings=keys).as_text(details=True)
    assert "'repays' looks like a PD but ranks backwards" in said
    assert "'low' looks like" not in said
    assert f"As a PD it averages {loans['low'].mean():.1%}"[:-2] in " ".join(
        creditlab.compare("vendor").as_text(details=True).split()
    )


def test_it_makes_a_store_in_a_folder_that_has_none(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert validate(book(2_000), pd="pd").run_id
    assert (tmp_path / "mlflow.db").exists()


def test_an_outcome_that_may_be_read_backwards_or_has_a_third_value_is_refused():
    with pytest.raises(creditlab.UserError, match="Name the bad outcome"):
        validate(book(500, rate=0.7), pd="pd")
    assert validate(book(500, rate=0.7), pd="pd", settings={"data.positive": 1}).parts["observed"][0] > 0.5
    with pytest.raises(creditlab.UserError, match=r"data\.positive"):
        validate(book(500).assign(bad=np.arange(500) % 3), pd="pd")
