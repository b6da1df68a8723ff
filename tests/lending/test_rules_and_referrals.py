"""A lender with declined applicants and two rules, from the search to monitoring. The twin is plain pandas."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import creditlab
from creditlab.data.example.lender import Lender, OldPolicy
from creditlab.errors import Refused, UserError
from creditlab.tracking.registry.champion import load_champion
from creditlab.tracking.registry.versions import load_as_served
from creditlab.tracking.store.client import open_store
from exported_models import in_sqlite

RULES = """
- when: age < 23
  then: decline
  reason: You are too young for this product
  code: P1
- when: amount > 0.5 * income
  then: refer
  reason: The amount is large for your income
"""
SETTINGS = {
    "data": {"positive": ["bad"], "rejects": "rejects.csv", "drop": ["applied"], "protected": ["sex", "age"]},
    "data.benchmark": ["present_score"],
    "folds": 3,
    "test_size": 0.2,
    "executor": "serial",
    "search.trials": 1,
}
LENDER = Lender(0.1, OldPolicy(approve=0.6, hidden_effect=0))
PAST, NEW = (LENDER.draw(np.random.default_rng(seed), 10_000) for seed in (0, 1))
THRESHOLD, LOW, HIGH = 0.12, 0.1, 0.15


def by_hand(rows, probability):
    holds = [rows["age"] < 23, rows["amount"] > 0.5 * rows["income"], probability >= HIGH, probability >= LOW]
    return pd.Series(
        np.select(
            [one.fillna(False).to_numpy(bool) for one in holds], ["decline", "refer", "decline", "refer"], "approve"
        ),
        rows.index,
    )


@pytest.fixture(scope="module")
def lender(new_folder):
    folder = new_folder()
    with folder.inside():
        PAST.rows[~PAST.approved].to_csv("rejects.csv", index=False)
        Path("rules.yaml").write_text(RULES)
        creditlab.run(PAST.booked_on("2026-01-01"), "default", name="loans", model="logistic", settings=SETTINGS)
        plain = creditlab.promote("loans", approve=0.7)
        before = creditlab.predict("loans", NEW.rows)
        ruled = creditlab.promote("loans", threshold=THRESHOLD, rules="rules.yaml", refer_below=LOW, refer_above=HIGH)
        scored = creditlab.predict("loans", NEW.rows, reasons=2)
    return SimpleNamespace(folder=folder, plain=plain, before=before, ruled=ruled, scored=scored)


@pytest.fixture
def inside(lender):
    with lender.folder.inside():
        yield


def test_the_approval_rate_that_was_asked_for_is_of_all_applicants(lender):
    approved = lender.before["prediction"] == "good"
    assert approved.mean() == pytest.approx(0.7, abs=4 * np.sqrt(0.21 * 2 / 10_000))
    assert approved[NEW.approved].mean() > approved.mean() + 0.1


def test_rules_decide_first_and_give_the_first_reason_and_the_prediction_is_unchanged(lender):
    scored, is_usual = lender.scored, lender.scored["flags"] == ""
    expected = by_hand(NEW.rows, scored["probability"])
    assert is_usual.mean() > 0.99
    assert scored["decision"][is_usual].tolist() == expected[is_usual].tolist()
    assert scored["prediction"].tolist() == np.where(scored["probability"] >= THRESHOLD, "bad", "good").tolist()
    young = scored[NEW.rows["age"] < 23]
    assert (young["prediction"] == "good").any()
    assert set(zip(young["reason_1"], young["reason_code_1"], strict=True)) == {
        ("You are too young for this product", "P1")
    }
    assert young["reason_2"][young["prediction"] == "bad"].isin(NEW.rows.columns).all()


def test_one_record_mlflow_and_sql_give_the_same_decisions(lender, inside):
    rows, expected = NEW.rows.drop(columns="applied").head(300), lender.scored["decision"].head(300).tolist()
    model = creditlab.load_champion("loans")
    assert [model.score(record)["decision"] for record in rows.to_dict("records")] == expected
    with open_store() as store:
        assert load_as_served(load_champion(store, "loans").folder).predict(rows)["decision"].tolist() == expected
    creditlab.export_model("loans", "loans.sql", dialect="sqlite")
    assert in_sqlite(Path("loans.sql").read_text(), rows)["decision"].tolist() == expected


def test_a_doubtful_input_is_referred_and_never_approved(lender, inside):
    safest = NEW.rows.loc[lender.scored.query("decision == 'approve'")["probability"].idxmin()].to_dict()
    model = creditlab.load_champion("loans")
    blank = dict.fromkeys(safest)
    for record in (safest | {"income": "n.a.?"}, safest | {"income": 1e12}, safest | {"amount": None}):
        assert (model.score(record)["prediction"], model.score(record)["decision"]) == ("good", "refer"), record
    assert model.score(blank)["decision"] != "approve"
    assert model.score(safest)["decision"] == "approve"


def test_the_promotion_reports_the_decisions_of_all_applicants(lender):
    reported = lender.ruled.decisions.set_index("decision")["share"]
    truth = lender.scored["decision"].value_counts(normalize=True)
    assert reported.to_dict() == pytest.approx(truth.to_dict(), abs=4 * np.sqrt(0.25 * 2 / 8_000))
    young = (PAST.rows["age"] < 23).mean()
    assert lender.ruled.rules["share"][0] == pytest.approx(young, abs=0.005)
    assert "(was " in str(lender.ruled)


def test_the_audit_judges_final_decisions_on_all_applicants(lender):
    groups = lender.ruled.fairness.set_index(["column", "group"])["approval_rate"]
    approved = lender.scored["decision"] == "approve"
    for sex, truth in approved.groupby(NEW.rows["sex"]).mean().items():
        assert groups["sex", sex] == pytest.approx(truth, abs=4 * np.sqrt(0.25 * 2 / 3_500))
    youngest = next(name for name in groups["age"].index if name.startswith("<"))
    is_young = NEW.rows["age"] < float(youngest[2:])
    assert groups["age", youngest] == pytest.approx(approved[is_young].mean(), abs=4 * np.sqrt(0.25 * 2 / 1_800))


def test_the_gate_refuses_a_rule_that_shuts_out_a_group(inside):
    rule = [{"when": "age < 35", "then": "decline", "reason": "Too young"}]
    with pytest.raises(Refused, match="impact"):
        creditlab.promote("loans", rules=rule, settings={"gates.min_impact_ratio": 0.2})


def test_monitoring_counts_each_rule_and_takes_neither_the_declined_nor_the_rules_for_a_change(lender, inside):
    lent = NEW.decided(lender.scored["decision"] == "approve")
    everyone = creditlab.monitor("loans", lent.seen_on("2026-01-01"))
    young, large = NEW.rows["age"] < 23, NEW.rows["amount"] > 0.5 * NEW.rows["income"]
    assert everyone.rules["rows"].tolist() == [young.sum(), large.sum()]
    assert everyone.rules["rows_after"].tolist() == [young.sum(), (large & ~young).sum()]
    assert (
        everyone.decisions.set_index("decision")["rows"].to_dict() == lender.scored["decision"].value_counts().to_dict()
    )
    for result in (
        everyone,
        creditlab.monitor("loans", NEW.rows),
        creditlab.monitor("loans", NEW.booked_on("2026-01-01")),
    ):
        assert result.passed, result.verdict
        assert result.columns["psi"].max() < 0.03
    assert creditlab.monitor("loans", lent.booked_on("2026-01-01")).passed


def test_the_cutoff_on_a_file_gives_each_rules_bad_rate(inside):
    rules = creditlab.cutoff("loans", NEW.with_every_outcome()).rules
    assert rules["bad_rate"][0] == pytest.approx(NEW.bad[NEW.rows["age"] < 23].mean())


def test_the_document_and_the_report_show_the_declined_and_the_rules(inside):
    creditlab.document("loans", "document.html")
    page = Path("document.html").read_text()
    for text in ("age &lt; 23", "bad rate x4", "against the old decisions", "after earlier rules", "A PD from 10%"):
        assert text in page
    creditlab.compare("loans", output="report.html")
    assert "the declined included" in Path("report.html").read_text()
    assert creditlab.cutoff("loans").old_decisions["share"].sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"rules": [{"when": "agee < 3", "then": "decline", "reason": "x"}]}, "age"),
        ({"rules": [{"when": "sex = 'f'", "then": "decline", "reason": "x"}]}, "protected attribute"),
        ({"rules": [{"when": "\"default\" = 'bad'", "then": "decline", "reason": "x"}]}, "not known at the decision"),
        ({"rules": [{"when": "age < 3", "then": "approve", "reason": "x"}]}, "decline"),
        ({"rules": [{"when": "age < 3", "then": "refer"}]}, "needs 'reason'"),
        ({"rules": "absent.yaml"}, "cannot be read"),
        ({"refer_below": 0.2, "refer_above": 0.3}, "outside it"),
        ({"threshold": 0.3}, "carries over"),
        ({"refer_below": 7}, "between 0 and 1"),
        ({"flagged": "decline"}, "refer"),
    ],
)
def test_a_wrong_policy_is_refused_with_its_cause(inside, asked, message):
    with pytest.raises(UserError, match=message):
        creditlab.promote("loans", **asked)


def test_rules_carry_over_to_a_recalibration_and_another_search_and_are_rolled_back(lender, inside):
    def decisions():
        scored = creditlab.predict("loans", NEW.rows)
        return scored[scored["flags"] == ""]

    def has_the_rules():
        scored = decisions()
        return scored["decision"].equals(by_hand(NEW.rows.loc[scored.index], scored["probability"]))

    creditlab.recalibrate("loans", rate=0.05)
    assert has_the_rules()
    creditlab.rollback("loans")
    creditlab.run(PAST.booked_on("2026-01-01"), "default", name="loans", model="elastic_net", settings=SETTINGS)
    grades = pd.DataFrame({"grade": ["A", "B"], "upper": [0.05, 1]})
    promoted = creditlab.promote("loans", model="elastic_net", grades=grades, force=True, reason="a test")
    assert promoted.set_index("code")["result"]["reload"] == "passed"
    assert has_the_rules()
    creditlab.promote(
        "loans", model="elastic_net", rules="none", refer_below="none", flagged="approve", force=True, reason="a test"
    )
    with pytest.warns(UserWarning, match="'amount' is blank"):
        assert set(creditlab.predict("loans", NEW.rows.assign(amount=None))["decision"]) == {"approve", "decline"}
    creditlab.rollback("loans")
    assert has_the_rules()
    creditlab.rollback("loans")
    assert creditlab.predict("loans", NEW.rows)["decision"].equals(lender.scored["decision"])
