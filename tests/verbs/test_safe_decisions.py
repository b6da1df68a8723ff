"""Lending changes only as far as someone asked, and later outcomes are compared like with like."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import creditlab
from creditlab.data.example.lender import Lender
from creditlab.errors import Refused, UserError
from helpers import for_task

pytestmark = pytest.mark.slow

QUICK = {"folds": 3, "search.trials": 1, "executor": "serial", "selection.enabled": False}
RATE = 0.15
BOOK = Lender(RATE).draw(np.random.default_rng(0), 6_000, "2023-01-01", "2023-12-31")
LATER = Lender(RATE).draw(np.random.default_rng(1), 10_000)


def train(rows, model, name="loans", test=None, **keys):
    keys = {key.replace("__", "."): value for key, value in keys.items()}
    settings = QUICK | {"data.protected": "age", "data.drop": ["sex", "present_score"]} | keys
    return creditlab.run(rows, target="default", name=name, model=model, test=test, settings=settings)


def approved(name="loans"):
    return (creditlab.predict(name, LATER.rows)["prediction"] == "good").to_numpy()


def failed(error):
    gates = getattr(error.value.result, "gates", error.value.result)
    return set(gates["code"][gates["result"] == "FAILED"])


@pytest.fixture(scope="module")
def promoted(new_folder):
    """A scorecard that approves 80% is the champion, and a logistic model was searched on the same rows."""
    folder = new_folder()
    with folder.inside():
        for family in ("scorecard", "logistic"):
            train(BOOK.with_every_outcome(), family)
        creditlab.promote("loans", model="scorecard", approve=0.8)
    return folder


@pytest.fixture
def lender(promoted, tmp_path):
    folder = promoted.copy_to(tmp_path / "copy")
    with folder.inside():
        yield folder


def test_a_bare_promotion_keeps_the_approval_rate_and_the_recalibration(lender):
    assert creditlab.promote("loans", model="scorecard").already
    creditlab.recalibrate("loans", rate=0.22)
    assert creditlab.promote("loans", model="scorecard").already
    before = approved().mean()
    assert before < 0.7
    result = creditlab.promote("loans", model="logistic")
    assert approved().mean() == pytest.approx(before, abs=0.02)
    assert creditlab.predict("loans", LATER.rows)["probability"].mean() == pytest.approx(0.22, abs=0.01)
    assert result.change["approval_rate_before"] == pytest.approx(before, abs=0.02)
    creditlab.rollback("loans")
    assert creditlab.rollback("loans").change["approval_rate_after"] == pytest.approx(0.8, abs=0.01)


def test_the_cut_off_table_follows_a_recalibration(lender):
    creditlab.recalibrate("loans", rate=0.3)
    downturn = Lender(0.3).draw(np.random.default_rng(2), 10_000)
    is_approved = creditlab.predict("loans", downturn.rows)["prediction"] == "good"
    present = creditlab.cutoff("loans").recommended
    assert present["approval_rate"] == pytest.approx(is_approved.mean(), abs=0.025)
    assert present["bad_rate"] == pytest.approx(downturn.true_pd[is_approved].mean(), abs=0.025)  # it was 6% before


def test_a_kept_probability_that_would_move_approvals_is_refused(lender):
    creditlab.promote("loans", model="scorecard", threshold=0.25)
    creditlab.recalibrate("loans", rate=0.25)
    before = approved()
    train(LATER.with_every_outcome(), "logistic", label="newer")
    with pytest.raises(Refused, match="Set the cut-off yourself") as error:
        creditlab.promote("loans", model="newer")
    assert failed(error) == {"approval_change"}
    assert "keeps its own PDs" in str(error.value.result)
    assert (approved() == before).all()
    assert creditlab.promote("loans", model="newer", threshold=0.25).version


def test_a_model_built_on_booked_loans_approves_a_share_of_applicants(lender):
    train(LATER.decided(approved()).booked_on("2026-01-01"), "logistic", label="newer")
    result = creditlab.promote("loans", model="newer", approve=0.7, settings={"gates.min_impact_ratio": 0.1})
    is_approved = approved()
    assert is_approved.mean() == pytest.approx(0.7, abs=0.03)  # 70% of the booked loans would be 56%
    by_age = pd.Series(is_approved).groupby(pd.qcut(LATER.rows["age"], 4), observed=True).mean()
    ratio = result.set_index("code").loc["impact_ratio", "evidence"]
    assert ratio["impact_ratio_low"] < by_age.min() / by_age.median() < ratio["impact_ratio_high"]


def test_a_test_file_of_booked_loans_is_compared_with_the_approved(lender):
    booked = LATER.decided(approved()).booked_on("2026-01-01")
    train(BOOK.with_every_outcome(), "logistic", test=booked, label="tested")
    gate = creditlab.promote("loans", model="tested").set_index("code").loc["test_set"]
    assert gate["result"] == "passed"
    among_all = roc_auc_score(LATER.bad, creditlab.predict("loans", LATER.rows)["probability"])
    assert gate["evidence"]["corrected"] < among_all - 0.05


def test_a_row_of_the_cut_off_table_gives_one_result(lender):
    row = creditlab.cutoff("loans", approve=0.69).recommended
    creditlab.promote("loans", model="scorecard", threshold=row["threshold"])
    by_threshold = approved()
    assert creditlab.promote("loans", model="scorecard", points=row["points"]).already
    assert (by_threshold == (creditlab.predict("loans", LATER.rows)["points"] >= row["points"])).all()


def test_young_loans_are_left_out_or_refused(lender):
    young = LATER.seen_on("2025-07-01")
    for verb in (creditlab.recalibrate, creditlab.cutoff, creditlab.monitor):
        with pytest.raises(UserError, match=r"'applied:month'.*data\.mature=true"):
            verb("loans", young)
    rate = LATER.bad[LATER.rows["applied"] < "2024-07-01"].mean()
    assert creditlab.cutoff("loans", young, by="applied:month").table["bad_rate"].iloc[-1] == pytest.approx(rate)
    assert creditlab.recalibrate("loans", young, by="applied:month").change["mean_pd_after"] == pytest.approx(rate)


def test_booked_loans_pass_and_give_an_approval_rate_only_with_the_declined(lender):
    is_approved = approved()
    decided = LATER.decided(is_approved)
    applicants, booked = decided.seen_on("2026-01-01"), decided.booked_on("2026-01-01")
    probability = creditlab.predict("loans", LATER.rows)["probability"]
    lost = roc_auc_score(LATER.bad, probability) - roc_auc_score(LATER.bad[is_approved], probability[is_approved])
    assert lost > 0.06  # so a baseline of all applicants would fail it
    for rows in (applicants, booked):
        result = creditlab.monitor("loans", rows, by="applied:quarter")
        assert result.passed
        assert ("approval_rate" in result.periods) == (rows is applicants)

    last = creditlab.cutoff("loans", applicants).table.iloc[-1]
    assert last["approval_rate"] == pytest.approx(is_approved.mean())
    assert last["bad_rate"] == pytest.approx(LATER.bad[is_approved].mean())
    of_booked = creditlab.cutoff("loans", booked)
    assert "approval_rate" not in {*of_booked.table, *of_booked.recommended}
    assert "approval rate 1" not in str(of_booked)
    for rows in (applicants, booked):
        with pytest.raises(UserError, match="`approve`"):
            creditlab.cutoff("loans", rows, approve=0.9)
    assert creditlab.recalibrate("loans", booked).change["approval_rate_before"] == pytest.approx(0.8, abs=0.01)


def test_a_recalibration_is_refused_on_wrong_grounds_unless_forced(lender):
    rows = LATER.with_every_outcome()
    swapped = rows.assign(default=rows["default"].map({"good": "bad", "bad": "good"}))
    shuffled = rows.assign(default=np.random.default_rng(0).permutation(rows["default"]))
    sample = rows[LATER.bad | (rows.index % 4 == 0)]
    for wrong, gates in ((swapped, {"ranking", "odds_shift"}), (shuffled, {"ranking"}), (sample, {"odds_shift"})):
        with pytest.raises(Refused) as error:
            creditlab.recalibrate("loans", wrong)
        assert failed(error) == gates
    assert len(creditlab.history("loans")) == 1
    with pytest.raises(UserError, match="reason"):
        creditlab.recalibrate("loans", sample, force=True)
    creditlab.recalibrate("loans", sample, force=True, reason="a crisis")
    assert creditlab.history("loans")["forced"].tolist() == [False, True]


def test_a_recalibration_is_judged_under_the_promotions_impact_ratio(lender):
    ratio = creditlab.promote("loans", model="logistic", approve=0.95).fairness["impact_ratio"].min()
    limit = {"gates.min_impact_ratio": round(ratio - 0.03, 3)}
    creditlab.promote("loans", model="logistic", approve=0.951, settings=limit)
    creditlab.recalibrate("loans", rate=0.149)
    with pytest.raises(Refused) as error:
        creditlab.recalibrate("loans", rate=0.6, settings={"gates.max_odds_shift": 100})
    assert failed(error) == {"impact_ratio"}


def test_a_later_sample_needs_its_key(folder):
    def sample(book):
        rows = book.with_every_outcome()
        return rows[book.bad | (rows.index % 2 == 0)]

    with folder.inside():
        train(sample(BOOK), "logistic", data__base_rate=RATE)
        creditlab.promote("loans")
        for verb in (creditlab.recalibrate, creditlab.cutoff, creditlab.monitor):
            with pytest.raises(UserError, match=r"data\.sampled=true"):
                verb("loans", sample(LATER))
        assert creditlab.monitor("loans", LATER.rows).passed
        for rows, sampled in ((sample(LATER), True), (LATER.with_every_outcome(), False)):
            result = creditlab.recalibrate("loans", rows, settings={"data.sampled": sampled})
            assert result.change["mean_pd_after"] == pytest.approx(RATE, abs=0.015)
            assert any(f"data.sampled={str(sampled).lower()}" in note for note in result.notes)


def survivors(seed, hazard):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=4_000)
    default, exit_ = np.ceil(rng.exponential(1 / (hazard * np.exp(0.8 * x)))), rng.integers(6, 37, 4_000)
    return pd.DataFrame({"x": x, "months": np.minimum(default, exit_), "default": (default <= exit_) * 1})


def amounts(seed, factor):
    rows = for_task("regression", 4_000)[0].sample(2_000, random_state=seed)
    return rows.assign(default=rows["default"] * factor)


@pytest.mark.parametrize(
    ("family", "keys", "draw", "usual", "wrong"),
    [
        ("cox", {"data.event_time": "months"}, survivors, 0.006, 0.018),
        ("cox", {"data.event_time": "months"}, survivors, 0.0006, 0.0018),
        ("linear", {}, amounts, 1, 1.3),
    ],
    ids=["times", "times at 1%", "amounts"],
)
def test_the_level_of_times_and_amounts_is_judged(folder, family, keys, draw, usual, wrong):
    with folder.inside():
        creditlab.run(draw(0, usual), target="default", name="loans", model=family, settings=QUICK | keys)
        creditlab.promote("loans")
        readings = creditlab.monitor("loans", draw(1, usual)).readings.set_index("check")
        assert not readings.loc["level_gap", "failed"]
        assert creditlab.monitor("loans", draw(1, wrong)).readings.set_index("check").loc["level_gap", "failed"]
        creditlab.run(
            draw(0, usual), target="default", name="shifted", model=family, test=draw(1, wrong), settings=QUICK | keys
        )
        with pytest.raises(Refused) as error:
            creditlab.promote("shifted")
        assert "calibration" in failed(error)
