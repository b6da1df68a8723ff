"""`creditlab monitor`, on a book with few defaults."""

import html
import json
import re

import numpy as np
import pandas as pd
import pytest
from benchmarks.safeguards.books import Book
from benchmarks.safeguards.untracked import RIDGE

import creditlab
from helpers import for_task
from searched import SCRIPT

pytestmark = pytest.mark.slow

BOOK = Book(0.02)


def rows_of(count, seed, odds_factor=1.0):
    return BOOK.sample(count, seed, odds_factor).rename(columns={"bad": "default", "ratio": SCRIPT})


@pytest.fixture(scope="module")
def store(new_folder):
    folder = new_folder()
    rows_of(6_000, 0).to_csv(folder.path / "loans.csv", index=False)
    folder.run(*RIDGE)
    folder.call("promote", "loans")
    return folder


@pytest.fixture
def monitor(store):
    with store.inside():
        yield lambda rows, **options: creditlab.monitor("loans", rows, **options)


def failed(result):
    """The subject and the code of each failed check."""
    return {(check.subject, check.check) for check in result.readings.itertuples() if check.failed}


def answer(result):
    return {line["label"]: line["text"] for line in result.as_json()["answer"]}


def notes(result):
    return " ".join(result.notes)


NEW = rows_of(3_000, 1)


def test_an_unchanged_book_passes_with_its_totals(monitor):
    result = monitor(NEW)
    assert (result.passed, result.notes) == (True, [])
    predicted = creditlab.predict("loans", NEW)["probability"].sum()
    assert (
        f"{predicted:.0f} defaults were predicted and {NEW['default'].sum()} observed" in answer(result)["Default rate"]
    )
    assert answer(result)["Fix first"] == "nothing"


@pytest.mark.parametrize(
    ("changed", "check", "fix"),
    [
        (NEW.assign(verified=(NEW.index % 5 < 3) * 1), ("verified", "psi"), "why 'verified' changed"),
        (NEW.assign(income=NEW["income"].mask(NEW.index % 2 == 0)), ("income", "missing_change"), "missing values"),
        (NEW.assign(home=NEW["home"].mask(NEW.index % 5 == 0, "boat")), ("home", "unseen_share"), "new categories"),
        (NEW.assign(default=NEW["default"].to_numpy()[::-1]), ("roc_auc", "performance_drop"), "train again"),
        (rows_of(3_000, 1, odds_factor=2), ("the whole book", "odds_ratio"), "recalibrate"),
    ],
    ids=["flag", "missing", "category", "ranking", "rate"],
)
def test_a_changed_book_fails_and_says_what_to_fix(monitor, changed, check, fix):
    result = monitor(changed)
    assert not result.passed
    assert check in failed(result)
    assert fix in answer(result)["Fix first"]


def test_limits_can_be_set_and_names_stay_text(monitor, store):
    moved = NEW.assign(**{SCRIPT: NEW[SCRIPT] + 0.7}).drop(columns="default")
    result = monitor(moved, output="page.html")
    assert (SCRIPT, "psi") in failed(result)
    assert SCRIPT not in (store.path / "page.html").read_text("utf-8") + result._repr_html_()
    lenient = monitor(moved, settings={"monitor.max_psi": 9})
    assert (lenient.passed, lenient.bands) == (True, None)
    assert "Outcomes were not judged" in answer(lenient)["Result"]


def test_outcomes_are_read_where_there_is_no_doubt_and_never_dropped(monitor):
    doubled = rows_of(3_000, 1, odds_factor=2)
    in_words = monitor(doubled.assign(default=np.where(doubled["default"], "Yes", "No")))
    assert in_words.bands["rows"] @ in_words.bands["observed"] == pytest.approx(doubled["default"].sum())
    assert "'Yes'" in notes(in_words)
    with pytest.raises(creditlab.UserError, match=r"'default'.*0, 1"):
        monitor(doubled.assign(default=np.where(doubled["default"], "default", "0")))
    half = monitor(NEW.assign(default=NEW["default"].where(NEW.index % 2 == 0)), settings={"data.mature": True})
    assert half.bands["rows"].sum() == 1_500
    assert "1,500 of 3,000" in notes(half)


def test_few_rows_get_no_all_clear(monitor):
    few = monitor(NEW.head(8))
    assert (few.passed, failed(few)) == (False, set())
    with pytest.raises(creditlab.Refused, match="Too few rows to judge: 8, and at least 100"):
        few.raise_if_failed()
    assert ("utilisation", "out_of_range") in failed(monitor(NEW.head(8).assign(utilisation=NEW["utilisation"] * 100)))
    few_defaults = monitor(NEW.head(150))
    assert {"performance_drop", "odds_ratio"}.isdisjoint(few_defaults.readings["check"])
    assert "Not judged: AUC needs 10" in few_defaults.verdict
    assert answer(few_defaults)["Default rate"].startswith("not judged")


def test_the_training_rows_get_no_all_clear(monitor):
    result = monitor(rows_of(6_000, 0).sample(2_000, random_state=0))
    assert "training rows" in result.verdict
    assert "still works." not in result.as_text()


def half_year():
    """From May a new kind of home comes and `ratio` is higher. June has only its defaults so far."""
    rows = rows_of(9_000, 2)
    month = rows.index // 1_500 + 1
    rows["opened"] = [f"15/{number:02}/2025" for number in month]
    rows["home"] = rows["home"].mask((month >= 5) & (rows.index % 5 == 0), "船屋")
    rows[SCRIPT] += np.where(month == 6, 0.8, 0)
    return rows.assign(default=rows["default"].mask((month == 6) & (rows["default"] == 0)))


def test_by_month_says_what_moved_and_when_and_keeps_it(monitor, store):
    result = monitor(half_year(), by="opened:month")
    said = result.as_text()
    assert "No: the applicants have changed." in said
    assert "New categories in 'home': '船屋' (20.0%)" in said
    assert f"changed most by '{SCRIPT}' (+" in said
    assert "Outcomes of 2025-06 are incomplete and were not judged." in result.verdict
    assert "Only some outcomes are known in 2025-06" in notes(result)
    run = store.client.get_run(result.run_id)
    assert run.data.params["by"] == "opened:month"
    periods = pd.read_csv(store.artifact(run, "periods.csv"))
    assert periods["result"].tolist() == ["passed"] * 4 + ["FAILED"] * 2
    assert periods["observed"].isna().tolist() == [False] * 5 + [True]


def test_the_command_ends_with_the_answer_that_its_json_and_its_page_give(store):
    half_year().to_csv(store.path / "new.csv", index=False)
    words = "monitor", "loans", "new.csv", "--by", "opened:month"
    closing = store.call(*words, status=3).out.split("\n\n")[-1].splitlines()
    as_json = json.loads(store.call(*words, "--json", status=3).out)
    page = store.artifact(store.client.get_run(as_json["result"]["run_id"]), "monitoring.html").read_text("utf-8")
    opening = html.unescape(page[page.index("<header>") : page.index("</header>")])
    texts = [line["text"] for line in as_json["answer"]] + as_json["next"]
    assert 5 <= len(closing) <= 7
    for text, line in zip(texts, closing, strict=True):
        assert text in line
        assert text in opening
    assert as_json["warnings"] == as_json["result"]["notes"] != []


def test_without_periods_the_early_defaults_are_refused(monitor):
    with pytest.raises(creditlab.UserError, match="biased sample"):
        monitor(half_year())


def test_a_mistake_in_by_leaves_no_run(monitor, store):
    runs = len(store.runs("monitor"))
    rows = NEW.assign(opened="01/02/2025")
    with pytest.raises(creditlab.UserError, match=r"data\.day_first=true"):
        monitor(rows, by="opened:month")
    assert len(store.runs("monitor")) == runs
    periods = monitor(rows, by="opened:month", settings={"data.day_first": True}).periods
    assert periods[["period", "rows"]].to_numpy().tolist() == [["2025-02", 3_000]]


@pytest.mark.parametrize("task", ["multiclass", "regression", "survival"])
def test_other_targets_are_not_described_as_defaults(folder, task):
    frame, keys = for_task(task, 1_600)
    frame = frame.rename(columns={"default": "y"})
    frame[:800].to_csv(folder.path / "loans.csv", index=False)
    folder.run("model=cox" if task == "survival" else "model=elastic_net", "search.trials=1", "data.target=y", *keys)
    later = frame[800:].assign(debt=lambda rows: 1 - rows["debt"], half=np.arange(800) // 400)
    with folder.inside():
        creditlab.promote("loans", force=True, reason="to monitor it")
        result = creditlab.monitor("loans", later, by="half")
    assert {"psi", "performance_drop"} <= {code for _, code in failed(result)}
    assert not re.search("default|applicant|approv", result.as_text(details=True), re.IGNORECASE)
