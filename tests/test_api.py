"""The Python interface."""

import inspect
import re

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

import creditlab
from creditlab.verbs import FUNCTIONS
from helpers import loans
from searched import SCRIPT, customers


def test_the_python_interface(folder):
    frame = loans().assign(
        default=lambda rows: rows["default"] == "yes", home=lambda rows: rows["home"].astype("category")
    )
    with folder.inside():
        ranking = creditlab.run(
            frame,
            "default",
            name="book",
            model="elastic_net",
            settings={"folds": 3, "executor": "serial", "search": {"trials": 6}},
        )
        pd.testing.assert_frame_equal(ranking.table, creditlab.compare("book").table)
        ranking.save("report.html")
        assert "FAILED" not in creditlab.promote("book")["result"].tolist()
        scored = creditlab.load_champion("book").predict(frame)
    # Any constant answer scores 0.5 on both.
    assert roc_auc_score(frame["default"], scored["probability"]) > 0.75
    assert balanced_accuracy_score(frame["default"], scored["prediction"].astype(bool)) > 0.65


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_public_function_documents_every_parameter(name):
    function = getattr(creditlab, name)
    arguments = inspect.getdoc(function).partition("Args:")[2].partition("Raises:")[0]
    assert re.findall(r"^    (\w+): \S", arguments, re.MULTILINE) == list(inspect.signature(function).parameters)


@pytest.mark.slow
def test_settings_may_be_nested_and_hold_numpy_values(folder):
    settings = {
        "folds": np.int64(3),
        "executor": "serial",
        "prepare": {"clip": True},
        "tracking": {"models": "best"},
        "search": {"trials": 2, "sampler": "grid"},
        "space": {"penalty": np.array([0.01, 0.1])},
        "model.params.l1_ratio": np.float64(0.5),
    }
    with folder.inside():
        [search] = creditlab.run(loans(), "default", name="book", model="elastic_net", settings=settings).searches
        creditlab.promote("book", threshold=np.float32(0.25), settings={"gates": {"alpha": np.float64(0.02)}})
        assert creditlab.history("book")["threshold"].tolist() == [0.25]
    config = yaml.safe_load(folder.artifact(folder.client.get_run(search["run_id"]), "config.yaml").read_text())
    assert (config["prepare"]["clip"], config["folds"], config["space"]["penalty"]) == (True, 3, [0.01, 0.1])


def dated(rows, seed):
    return customers(rows, seed).assign(applied=[f"2025-0{1 + 3 * row // rows}-15" for row in range(rows)])


@pytest.fixture(scope="module")
def original(new_folder):
    """A scorecard of one frame, tested on another, and not promoted."""
    folder = new_folder()
    with folder.inside():
        settings = {"folds": 3, "executor": "serial", "search": {"trials": 2}}
        training, later = customers(1500), customers(600, seed=1)
        creditlab.run(training, "default", name="book", model="scorecard", test=later, settings=settings)
    return folder


@pytest.fixture
def store(original, tmp_path):
    folder = original.copy_to(tmp_path / "store")
    with folder.inside():
        yield folder


def test_a_search_gives_its_model_and_card_without_a_promotion(store):
    search, later = creditlab.load_search("book"), customers(600, seed=1)
    scored = search.model.predict(later)
    tested = search.metrics.set_index("metric").loc["roc_auc", "test"]
    assert tested == pytest.approx(roc_auc_score(later["default"], scored["probability"]))
    renting = search.points.query("column == 'home' and bin == 'rent'").squeeze()
    assert renting["test_bad_rate"] == pytest.approx((later.query("home == 'rent'")["default"] == "yes").mean())
    assert search.shapes is None
    assert creditlab.history("book").empty


def test_predict_gives_what_its_command_writes_under_the_frames_index(store):
    rows = customers(50, seed=2).set_axis(range(100, 50, -1))
    rows.to_csv("new.csv", index=False)
    store.call("predict", "book", "new.csv", "--model", "scorecard", "--reasons", "2", "-o", "scored.csv")
    written, scored = store.csv("scored.csv"), creditlab.predict("book", rows, model="scorecard", reasons=2)
    assert scored.columns.tolist() == written.columns.tolist()
    assert scored.index.equals(rows.index)
    assert scored["probability"].tolist() == pytest.approx(written["probability"].tolist())
    with pytest.raises(creditlab.UserError, match="income"):
        creditlab.predict("book", rows.drop(columns="income"), model="scorecard")


def test_history_and_rollback(store):
    assert creditlab.promote("book", approve=0.7).version == 1
    assert creditlab.recalibrate("book", rate=0.4, reason="a downturn").version == 2
    assert creditlab.rollback("book").version == 1
    moves = creditlab.history("book")[["action", "version"]].to_numpy().tolist()
    assert moves == [["promote", 1], ["recalibrate", 2], ["rollback", 1]]


@pytest.mark.slow
def test_a_broken_limit_is_a_result_until_asked_to_raise(store):
    creditlab.promote("book")
    rows = dated(1500, seed=3)
    assert creditlab.monitor("book", rows, by="applied:month").passed
    rows.loc[1000:, "income"] /= 3
    watched = creditlab.monitor("book", rows, by="applied:month")
    assert not watched.passed
    assert watched.periods["rows"].tolist() == [500, 500, 500]
    assert set(watched.moves["column"]) == {"income"}
    assert len(watched.history) == 1
    with pytest.raises(creditlab.Refused, match="income"):
        watched.raise_if_failed()


@pytest.mark.slow
def test_a_search_of_a_frame_is_repeated_on_that_frame_alone(store):
    run = creditlab.load_search("book").run_id
    assert creditlab.repeat(run, customers(1500)).same
    assert not creditlab.repeat(run, customers(1500, seed=5)).same_data
    with pytest.raises(creditlab.UserError, match="frame"):
        creditlab.repeat(run)


def test_check_finds_a_leak_and_logs_nothing(folder):
    frame = loans().assign(recovered=lambda rows: (rows["default"] == "yes") * rows["income"])
    with folder.inside():
        findings = creditlab.check(frame, "default").findings
    assert findings.query("blocks")["column"].tolist() == ["recovered"]
    assert folder.runs() == []


@pytest.mark.slow
def test_results_show_themselves_and_names_stay_text(store):
    naming_columns = [creditlab.check(customers(), "default"), creditlab.bins("book", "bins.yaml")]
    others = [
        creditlab.compare("book"),
        creditlab.cutoff("book"),
        creditlab.promote("book"),
        creditlab.history("book"),
        creditlab.monitor("book", dated(600, seed=3), by="applied:month"),
    ]
    for result in naming_columns:
        assert SCRIPT in result.as_text(details=True)
        assert "&lt;script&gt;" in result._repr_html_()
    for result in naming_columns + others:
        assert "<table" in result._repr_html_()
        assert "<script" not in result._repr_html_()


@pytest.mark.slow
def test_progress_is_shown_only_where_somebody_watches_or_asks(folder, capsys):
    with folder.inside():
        for name, progress in [("quiet", None), ("shown", True)]:
            settings = {"folds": 3, "executor": "serial"}
            creditlab.run(loans(), "default", name=name, model="naive_bayes", settings=settings, progress=progress)
    said = capsys.readouterr().err
    assert "shown: 400 rows" in said
    assert "quiet" not in said
