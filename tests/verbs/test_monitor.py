"""`creditlab monitor`, on a book with few defaults."""

import numpy as np
import pandas as pd
import pytest
from benchmarks.safeguards.books import Book
from benchmarks.safeguards.untracked import RIDGE

from searched import SCRIPT

BOOK = Book(0.02)


def rows_of(count, seed, odds_factor=1.0):
    return BOOK.sample(count, seed, odds_factor).rename(columns={"bad": "default", "ratio": SCRIPT})


@pytest.fixture(scope="module")
def monitor(new_folder):
    folder = new_folder()
    rows_of(6_000, 0).to_csv(folder.path / "loans.csv", index=False)
    folder.run(*RIDGE)
    folder.call("promote", "loans")

    def call(rows, *words, status=0):
        rows.to_csv(folder.path / "new.csv", index=False)
        done = folder.call("monitor", "loans", "new.csv", *words, status=status)
        return " ".join((done.out + done.err).split())

    call.folder = folder
    return call


NEW = rows_of(3_000, 1)


def test_an_unchanged_book_passes_with_its_totals(monitor):
    said = monitor(NEW)
    assert "within their limits" in said
    assert f"were predicted and {NEW['default'].sum()} observed" in said
    assert "training rows" not in said


@pytest.mark.parametrize(
    ("changed", "says"),
    [
        (NEW.assign(verified=(NEW.index % 5 < 3) * 1), "verified (psi)"),
        (NEW.assign(income=NEW["income"].mask(NEW.index % 2 == 0)), "income (missing change)"),
        (NEW.assign(home=NEW["home"].mask(NEW.index % 5 == 0, "boat")), "home (unseen share)"),
        (NEW.assign(default=NEW["default"].to_numpy()[::-1]), "roc_auc (performance drop)"),
        (rows_of(3_000, 1, odds_factor=2), "the whole book (odds ratio)"),
    ],
    ids=["flag", "blanks", "level", "ranking", "rate"],
)
def test_a_changed_book_fails(monitor, changed, says):
    assert says in monitor(changed, status=3)


def test_limits_can_be_set_and_names_stay_text(monitor):
    moved = NEW.assign(**{SCRIPT: NEW[SCRIPT] + 0.7}).drop(columns="default")
    monitor(moved, "-o", "page.html", status=3)
    assert SCRIPT not in (monitor.folder.path / "page.html").read_text("utf-8")
    assert "only stability is judged" in monitor(moved, "monitor.max_psi=9")


def test_outcomes_are_read_where_there_is_no_doubt_and_never_dropped(monitor):
    doubled = rows_of(3_000, 1, odds_factor=2)
    assert "'Yes' as '1'" in monitor(doubled.assign(default=np.where(doubled["default"], "Yes", "No")), status=3)
    said = monitor(doubled.assign(default=np.where(doubled["default"], "default", "0")), status=2)
    assert "holds 'default'" in said
    assert "knows: 0, 1" in said
    assert "1,500 of 3,000 rows have no outcome" in monitor(
        NEW.assign(default=NEW["default"].where(NEW.index % 2 == 0))
    )


def test_few_rows_get_no_all_clear(monitor):
    assert "8 rows are too few to judge: 100 are needed" in monitor(NEW.head(8), status=3)
    assert "utilisation (out of range)" in monitor(NEW.head(8).assign(utilisation=NEW["utilisation"] * 100), status=3)
    assert "Not judged: roc_auc needs 10" in monitor(NEW.head(150))


def test_the_training_rows_get_a_warning(monitor):
    assert "own training rows" in monitor(rows_of(6_000, 0).sample(2_000, random_state=0).drop(columns="default"))


def half_year():
    """From May a new kind of home comes and `ratio` is higher. June has only its defaults so far."""
    rows = rows_of(9_000, 2)
    month = rows.index // 1_500 + 1
    rows["opened"] = [f"15/{number:02}/2025" for number in month]
    rows["home"] = rows["home"].mask((month >= 5) & (rows.index % 5 == 0), "船屋")
    rows[SCRIPT] += np.where(month == 6, 0.8, 0)
    return rows.assign(default=rows["default"].mask((month == 6) & (rows["default"] == 0)))


def test_by_month_says_what_moved_and_when_and_keeps_it(monitor):
    said = monitor(half_year(), "--by", "opened:month", status=3)
    assert "No: the rows have changed." in said
    assert "New in 'home': '船屋' (20.0%)" in said
    assert f"shifted most by '{SCRIPT}' (+" in said
    assert "judged on stability only: 2025-06." in said
    assert "Only some outcomes are known in 2025-06" in said
    run = monitor.folder.runs("monitor")[0]
    assert run.data.params["by"] == "opened:month"
    periods = pd.read_csv(monitor.folder.artifact(run, "periods.csv"))
    assert periods["result"].tolist() == ["passed"] * 4 + ["FAILED"] * 2
    assert periods["observed"].isna().tolist() == [False] * 5 + [True]


def test_without_periods_the_early_defaults_get_a_warning(monitor):
    said = monitor(half_year(), status=3)
    assert "biased lot" in said


def test_a_mistake_in_by_leaves_no_run(monitor):
    runs = len(monitor.folder.runs("monitor"))
    rows = NEW.assign(opened="01/02/2025")
    assert "data.day_first=true" in monitor(rows, "--by", "opened:month", status=2)
    assert len(monitor.folder.runs("monitor")) == runs
    assert "2025-02 3,000" in monitor(rows, "--by", "opened:month", "data.day_first=true")
