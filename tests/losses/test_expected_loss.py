"""The expected loss of a book: against a loop over loans and months, and against the loss that then occurs."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import creditlab
from creditlab.data.example.events import Downturn
from creditlab.data.example.lender import Lender
from creditlab.data.example.lifetimes import (
    Portfolio,
    future_unemployment,
    past_unemployment,
    recorded_tables,
    scenario_table,
)
from creditlab.data.example.performance import monthly_performance
from creditlab.errors import UserError
from creditlab.losses.book import Loans
from creditlab.verbs.expected_loss import calculation
from lifetimes import BY_LOAN, BY_MONTH, loan_months, whole_loans

pytestmark = pytest.mark.slow
QUICK = {"folds": 3, "executor": "serial", "search.trials": 1, "tracking.models": "best"}
COLUMNS = {"exposure": "owed", "age": "on_book", "term": "left", "rate": "rate", "stage": "stage"}
FLAGS = [word for key, name in COLUMNS.items() for word in (f"--{key}", name)]
SCENARIOS = pd.DataFrame(
    {
        "scenario": ["calm", "storm", "storm", "storm"],
        "weight": [0.75, 0.25, 0.25, 0.25],
        "period": [1, 1, 4, 9],
        "jobless": [5.0, 5.5, 7.0, 6.0],
    }
)
BOOK = pd.DataFrame(
    {
        "x": [0.3, -1.0, 1.2, 0.0, 0.5],
        "home": ["own", "rent", "rent", "own", "rent"],
        "owed": [1000.0, 2500, 400, 900, 0],
        "on_book": [0, 3, 10, 5, 2],
        "left": [20, 18, 6, 12, 4],
        "rate": [0.1, 0.0, 0.2, 0.05, 0.1],
        "stage": [1, 2, 1, 3, 2],
    }
)


def promoted(name, rows, target, model, **keys):
    creditlab.run(rows, target, model=model, name=name, settings=QUICK | keys)
    creditlab.promote(name)


@pytest.fixture(scope="module")
def store(new_folder):
    """A hazard with a derived feature that the economy moves, an LGD that follows it and the age, and a Cox model."""
    folder, rows = new_folder(), loan_months(2500)
    rng = np.random.default_rng(0)
    lost = rows[rows["default"] == "default"].rename(columns={"months": "on_book"}).drop(columns=["default", "loan"])
    lost["lgd"] = (0.12 * lost["jobless"] - 0.01 * lost["on_book"] + rng.normal(0, 0.1, len(lost))).clip(0, 1)
    rows.to_csv(folder.path / "loans.csv", index=False)
    whole_loans().to_csv(folder.path / "whole.csv", index=False)
    folder.run(
        *BY_MONTH,
        "model=hazard",
        "search.trials=1",
        "data.derive.squeeze=case when home = 'rent' then x * jobless else 0 end",
    )
    folder.run(*BY_LOAN, "data.path=whole.csv", "model=cox", "search.trials=1")
    with folder.inside():
        promoted("lost", lost, "lgd", "linear")
        creditlab.promote("loans")
        creditlab.promote("whole")
    return folder


def worked_out(store, rows=BOOK, **options):
    with store.inside():
        return creditlab.expected_loss(
            rows, **{"pd": "loans", "lgd": "lost", "scenarios": SCENARIOS} | COLUMNS | options
        )


def by_loop(loan, jobless, hazard, severity, amortise):
    """One loan in one scenario, month by month, from the two models' own predictions."""
    monthly = (1 + loan["rate"]) ** (1 / 12) - 1
    payment = loan["owed"] * monthly / (1 - (1 + monthly) ** -loan["left"]) if monthly else loan["owed"] / loan["left"]
    alive, owed, pds, losses = 1.0, loan["owed"], [], []
    for month in range(1, loan["left"] + 1):
        now = loan | {"jobless": jobless(month)}
        step = hazard.score(now | {"months": loan["on_book"] + month - 1}, times=[1])
        lgd = severity.score(now | {"on_book": loan["on_book"] + month})["prediction"]
        if loan["stage"] == 3:
            return 1, 1, lgd * owed
        pds.append(alive * step["default_1"])
        losses.append(pds[-1] * lgd * owed * (1 + loan["rate"]) ** (-month / 12))
        alive *= step["survival_1"]
        owed = owed * (1 + monthly) - payment if amortise else owed
    return sum(pds[:12]), sum(pds), sum(losses[:12] if loan["stage"] == 1 else losses)


@pytest.mark.parametrize("amortise", [False, True])
def test_each_loan_equals_a_loop_and_the_scenarios_losses_are_weighted(store, amortise):
    result = worked_out(store, amortise=amortise, segment="home")
    with store.inside():
        models = creditlab.load_champion("loans"), creditlab.load_champion("lost")
    assert {"on_book", "jobless"} <= {column.name for column in models[1].inputs}
    paths = (lambda month: 5.0), (lambda month: 5.5 if month < 4 else 7.0 if month < 9 else 6.0)
    calm, storm = (
        np.array([by_loop(one, path, *models, amortise) for one in BOOK.to_dict("records")]) for path in paths
    )
    expected = 0.75 * calm + 0.25 * storm
    assert_allclose(result.loans[["pd_12", "pd_lifetime", "expected_loss"]], expected, rtol=1e-9)
    assert_allclose(result.loans["expected_loss_storm"], storm[:, 2], rtol=1e-9)

    assert result.total == pytest.approx(expected[:, 2].sum())
    assert_allclose(result.by_scenario["expected_loss"], [calm[:, 2].sum(), storm[:, 2].sum()])
    for table, key in ((result.by_stage, "stage"), (result.by_segment, "home")):
        assert_allclose(table["expected_loss"], pd.Series(expected[:, 2]).groupby(BOOK[key]).sum())
        assert table["loans"].tolist() == BOOK.groupby(key).size().tolist()
    assert result.totals["pd_12"][0] == pytest.approx(np.average(expected[:, 0], weights=BOOK["owed"]))


def test_an_annuitys_balance_by_hand():
    # 1% a month on 1,000 over three months is a payment of 340.02, which leaves 669.98 and then 336.66.
    loans = Loans(np.array([1000.0]), np.zeros(1), np.array([3]), np.array([1.01**12 - 1]), amortises=True)
    balances = [loans.discounted_exposure(month)[0] * 1.01**month for month in (1, 2, 3, 4)]
    assert_allclose(balances, [1000, 669.98, 336.66, 0], atol=0.005)


def test_a_cox_model_is_conditioned_on_the_age_and_refused_beyond_its_times(store):
    loans = worked_out(store, pd="whole", lgd="45%", scenarios=None, rate=0, stage=2).loans
    with store.inside():
        curves = creditlab.load_champion("whole").score(BOOK.iloc[1].to_dict(), times=[3, 21])
    lifetime = (curves["default_21"] - curves["default_3"]) / curves["survival_3"]
    assert loans.loc[1, ["pd_lifetime", "expected_loss"]].tolist() == pytest.approx([lifetime, lifetime * 0.45 * 2500])
    with pytest.raises(UserError, match="saw none past 24"):
        worked_out(store, pd="whole", lgd=0.45, scenarios=None, term=40)


def test_a_stage_formula_sees_the_new_pds_and_the_files_own(store):
    rule = 'case when pd_lifetime > 2 * "pd_lifetime (input)" then 2 else 1 end'
    loans = worked_out(store, BOOK.assign(pd_lifetime=[0.001, 0.9, 0.001, 0.9, 0.9]), stage=rule, term="left + 0").loans
    assert loans["stage"].tolist() == [2, 1, 2, 1, 1]
    assert loans["stage (input)"].tolist() == BOOK["stage"].tolist()


def test_files_as_people_save_them_and_small_blocks_give_the_same_result(store, tmp_path, monkeypatch):
    expected = worked_out(store, segment="home")
    saved = BOOK.assign(
        rate=BOOK["rate"].map("{:.0%}".format), owed=["1.000,00", "2.500,00", "400,00", "900,00", "0,00"]
    )
    saved.rename(columns=str.upper).to_csv(
        tmp_path / "book.csv", sep=";", decimal=",", index=False, encoding="utf-8-sig"
    )
    paths = SCENARIOS.assign(weight=["75%", "25%", None, None]).iloc[[0, 3, 1, 2]].rename(columns=str.title)
    paths.to_csv(tmp_path / "paths.csv", sep=";", decimal=",", index=False)
    monkeypatch.setattr(calculation, "_BLOCK_LOANS", 2)
    result = worked_out(store, tmp_path / "book.csv", scenarios=tmp_path / "paths.csv", segment="home")
    assert_allclose(result.loans["expected_loss"], expected.loans["expected_loss"], rtol=1e-12)
    pd.testing.assert_frame_equal(result.by_segment, expected.by_segment)


def test_what_training_did_not_see_is_flagged_for_the_loans_that_reach_it(store):
    crash = SCENARIOS.assign(jobless=[5, 5, 5, 7.5], gdp="falls")
    result = worked_out(store, BOOK.assign(left=[30, 18, 6, 8, 0]), scenarios=crash, lgd=0.4)
    flags = [{flag.partition(":")[0] for flag in text.split("; ") if flag} for text in result.loans["flags"]]
    assert flags == [{"jobless", "time"}, {"jobless"}, set(), set(), set()]
    for said in ("'jobless' reaches 7.5", "Neither model uses 'gdp'", "no age over 24", "1 loan with no term left"):
        assert any(said in note for note in result.notes), said


def test_the_command_writes_both_files_and_logs_the_versions(store, tmp_path):
    folder = store.copy_to(tmp_path / "copy")
    BOOK.assign(home="<b>=own").to_csv(folder.path / "book.csv", index=False)
    SCENARIOS.to_csv(folder.path / "paths.csv", index=False)
    words = "expected-loss", "book.csv", "--pd", "loans:1", "--lgd", "lost", *FLAGS, "--scenarios", "paths.csv"
    before = len(folder.runs("expected_loss"))
    folder.call(*words, "-o", "paths.csv", status=2)
    folder.call(*words, "-o", "out.xlsx", "--page", "out.xlsx", status=2)
    assert len(folder.runs("expected_loss")) == before
    folder.call(*words, "-o", "out.csv", "--page", "page.html")  # the next call replaces both
    result = folder.call(*words, "--segment", "home", "-o", "out.csv", "--page", "page.html", "--json").result
    assert folder.csv("out.csv")["expected_loss"].sum() == pytest.approx(result["total"])
    assert "<b>=own" not in (folder.path / "page.html").read_text("utf-8")
    run = folder.client.get_run(result["run_id"])
    assert (run.data.params["pd"], run.data.params["lgd"]) == ("loans:1", "lost:1")
    assert run.data.metrics["book_expected_loss"] == pytest.approx(result["total"])
    assert len(pd.read_csv(folder.artifact(run, "scenarios.csv"))) == len(SCENARIOS)
    folder.call("compare", "loans")
    folder.call("document", "loans", "-o", "document.html")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"pd": "lost"}, "needs a model of the time to default"),
        ({"lgd": "loans"}, "needs a number, or a model of a target from 0 to 1"),
        ({"lgd": 45}, "must be from 0 to 1"),
        ({"pd": "loans:9"}, "has no version 9"),
        ({"rate": "rate * 100"}, "`rate` must be a yearly rate from 0 to 1.*data row 1 has rate='0.1'"),
        ({"stage": 4}, "`stage` must be 1, 2 or 3, but it is 4"),
        ({"exposure": "owing"}, "owing"),
        ({"segment": "town"}, "column in `segment`"),
        ({"rows": BOOK.assign(owed=[1, 2, None, 4, 5])}, "data row 3 has owed=''"),
        ({"rows": BOOK.drop(columns="x")}, "lack the column 'x'"),
        ({"rows": BOOK.head(0)}, "no rows"),
        ({"scenarios": None}, "lack the column 'jobless'"),
        ({"scenarios": SCENARIOS.assign(weight=0.4)}, "add up to 0.8"),
        ({"scenarios": SCENARIOS.assign(weight=[0.75, 0.25, 0.3, 0.25])}, "'storm' needs one weight"),
        ({"scenarios": SCENARIOS.assign(period=[1, 2, 3, 4])}, "periods of 'storm' must be whole months"),
        ({"scenarios": SCENARIOS.assign(jobless=[5, 5, None, 5])}, "no usable 'jobless' in data row 3"),
        ({"scenarios": SCENARIOS.rename(columns={"jobless": "jobles"})}, "Neither model uses 'jobles'"),
        ({"scenarios": SCENARIOS.rename(columns={"jobless": "x"}), "pd": "whole"}, "Only model=hazard follows"),
    ],
)
def test_a_mistake_gets_one_message(store, options, said):
    with pytest.raises(UserError, match=said):
        worked_out(store, **options)


def within_sampling_error(expected, occurred, past_defaults):
    """Compare totals. The error is that of the losses that occurred, and of the defaults that trained the models."""
    error = np.hypot(np.linalg.norm(occurred - expected), expected.sum() * np.sqrt(2 / past_defaults))
    return abs(occurred.sum() - expected.sum()) < 3 * error


@pytest.mark.parametrize(("default_rate", "loans"), [(None, 30_000), (0.01, 50_000)])
def test_the_book_loses_what_was_expected_in_a_normal_year_and_in_a_downturn(folder, default_rate, loans):
    rng = np.random.default_rng(0)
    portfolio = Portfolio.draw(rng, loans, default_rate)
    history = portfolio.follow(rng, past_unemployment())
    tables, running = recorded_tables(history), portfolio.open_after(history)
    keys = {"data.event_time": "months_on_book", "data.competing": ["prepaid"], "data.id": "loan_id"}
    columns = {"exposure": "balance", "age": "months_on_book", "term": "months_left", "rate": "rate"}
    with folder.inside():
        promoted("lives", tables["loan_months"], "status", "hazard", **keys)
        promoted("lost", tables["defaults"], "lgd", "two_stage")
        by_stage = {
            stage: creditlab.expected_loss(
                running.book(),
                pd="lives",
                lgd="lost",
                stage=stage,
                amortise=True,
                scenarios=scenario_table(),
                **columns,
            ).loans.set_index("loan_id")
            for stage in (1, 2)
        }

    def occurred(scenario, months):
        """The mean of ten futures, which makes the test sharper than one would."""
        return sum(running.losses(rng, future_unemployment(scenario)[:months]) for _ in range(10)) / 10

    defaults = len(tables["defaults"])
    for stage, months in ((1, 12), (2, 60)):
        for scenario in ("base", "downturn"):
            lost = occurred(scenario, months)
            assert within_sampling_error(by_stage[stage][f"expected_loss_{scenario}"], lost, defaults)
        assert not within_sampling_error(by_stage[stage]["expected_loss_base"], lost, defaults)


def test_the_same_holds_for_the_raw_tables_whose_hazards_have_another_form(folder):
    """These loans default evenly in months 3 to 12, and a downturn concerns those that are made during it."""
    rng, features = np.random.default_rng(0), ["debt_ratio", "present_score", "purpose", "searches", "downturn"]

    def cohort(count, events):
        drawn = Lender(events=events).draw(rng, count)
        ids = pd.Series(range(count))
        months = monthly_performance(rng, drawn, ids, "2030-01-01").assign(
            age=lambda t: t.groupby("loan_id").cumcount() + 1
        )
        own = months.groupby("loan_id")
        bad_at = months[months["days_past_due"] >= 90].groupby("loan_id")["age"].min().reindex(ids)
        rows = drawn.rows.assign(
            downturn=sum(event.affects(drawn.rows) for event in events) * 1.0, loss=own["loss"].sum()
        )
        ended = np.where(own["balance"].last() == 0, "repaid", "open")
        return rows.assign(months=bad_at.fillna(own["age"].max()), status=np.where(bad_at.notna(), "default", ended))

    past = cohort(40_000, (Downturn("2024-07-01"),))
    lost = past.query("status == 'default' and months <= 12").assign(lgd=lambda t: t["loss"] / t["amount"])
    with folder.inside():
        keys = {"data.event_time": "months", "data.competing": ["repaid"]}
        promoted("lives", past[[*features, "term", "months", "status"]], "status", "hazard", **keys)
        promoted("lost", lost[["term", "lgd"]], "lgd", "linear")
        for events in ((), (Downturn("2024-01-01"),)):
            book = cohort(20_000, events)
            result = creditlab.expected_loss(
                book, pd="lives", lgd="lost", exposure="amount", age=0, term="term", rate=0, stage=1
            )
            assert within_sampling_error(
                result.loans["expected_loss"], book["loss"] * (book["months"] <= 12), len(lost)
            )
