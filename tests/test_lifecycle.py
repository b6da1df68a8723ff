"""Compare, promote, predict, serve and monitor."""

import json
import shutil
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import creditlab
from creditlab.config import Gates, MonitorLimits
from creditlab.lifecycle.champion import load_champion
from creditlab.lifecycle.promote import choose
from creditlab.metrics.significance import Estimate
from creditlab.metrics.stability import stability_index
from creditlab.models import FAMILIES, suits
from creditlab.tracking.store import open_store
from creditlab.validation import gates
from creditlab.validation.comparison import compare
from creditlab.validation.monitoring import monitor, rate_bands
from helpers import LOANS, Folder, for_task, free_port, listening, loans, noise, post, wait_for

SCRIPT = "<script>document.title='ran'</script>"
BINARY = [name for name in FAMILIES if suits(name, "binary")]
QUICK = "search.trials=2", "selection.patience=1"
# Two trials are too few to be sure of a setting at which both classes have rules.
COMMON_RULES = "{space.min_support: [0.1], space.min_confidence: [0.3], space.min_length: [2]}"


def customers(rows=600, seed=0):
    return loans(rows, seed).rename(columns={"debt": SCRIPT})


@pytest.fixture(scope="module")
def searched(new_folder):
    folder = new_folder()
    customers().to_csv(folder.path / "loans.csv", index=False)
    folder.process("run", *LOANS, "model=all", "folds=6", *QUICK, f"model.members.rules={COMMON_RULES}")
    return folder


@pytest.fixture
def copy(searched, tmp_path):
    """A copied folder must mend itself, so every test of one also tests that."""
    shutil.copytree(searched.path, tmp_path / "copy of it")
    return Folder(tmp_path / "copy of it")


@contextmanager
def serving(folder):
    with folder.start("serve", "loans", "--port", port := free_port()) as server:
        try:
            wait_for(lambda: listening(port) or server.poll() is not None)
            yield port
        finally:
            server.terminate()


def records(frame):
    return {"dataframe_records": json.loads(frame.to_json(orient="records", double_precision=15))}


def test_the_ranking_is_by_the_corrected_figure(searched):
    searched.call("compare", "loans", "-o", "table.json")
    table = pd.read_json(searched.path / "table.json")
    assert sorted(table["model"]) == sorted(BINARY)
    assert table["cv_corrected_roc_auc"].is_monotonic_decreasing
    assert table["p_against_leader"].iloc[-1] < 0.05
    searched.call("compare", "loans", "--by", "brier", "-o", "table.csv")
    assert searched.csv("table.csv")["cv_corrected_brier"].is_monotonic_increasing
    assert "never rank" in searched.call("compare", "loans", "--by", "test_roc_auc", status=2).err


def test_other_splits_are_never_ranked_together(copy):
    copy.run("model=tree", "seed=1", "search.trials=2")
    with copy.inside(), open_store() as store:
        latest = compare(store, "loans")
        assert [row.family for row in latest.rows] == ["tree", "baseline"]
        assert len(compare(store, "loans", split=next(iter(latest.other_splits))).rows) == len(BINARY)


def test_the_report_in_a_browser(searched):
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("there is no Chromium on PATH")
    searched.call("compare", "loans", "-o", "report.html")
    with sync_playwright() as playwright:
        page, requests = (
            playwright.chromium.launch(executable_path=chromium).new_context(offline=True, bypass_csp=True).new_page(),
            [],
        )
        page.on("request", lambda request: requests.append(request.url))
        page.goto((searched.path / "report.html").as_uri())
        assert page.title() == "loans: model comparison"
        assert page.locator("script").count() == 0
        assert page.get_by_role("cell", name=SCRIPT, exact=True).count() > 1
        assert "cannot be told apart" in page.locator(".verdict").inner_text()
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) > 30
    assert min(widths) > 0
    assert [url for url in requests if not url.startswith("data:")] == [(searched.path / "report.html").as_uri()]


def test_promote_predict_serve_promote_another_and_roll_back(copy):
    def champion():
        return int(copy.client.get_model_version_by_alias("loans", "champion").version)

    assert "no champion" in copy.call("predict", "loans", "loans.csv", "-o", "out.csv", status=2).err
    copy.process("promote", "loans", "--model", "scorecard")
    assert "already" in copy.call("promote", "loans", "--model", "scorecard").out
    copy.process("predict", "loans", "loans.csv", "-o", "first.csv", "--reasons", "2")
    scored, rows = copy.csv("first.csv"), customers().head(40)
    assert list(scored.columns) == [
        *rows.columns,
        "probability",
        "prediction",
        "points",
        "reason_1",
        "reason_2",
        "flags",
    ]
    assert (scored["reason_1"].notna() == (scored["prediction"] == "yes")).all()
    assert scored["reason_1"].mode()[0] == SCRIPT
    with serving(copy) as port:
        served = pd.DataFrame(post(port, records(rows) | {"params": {"reasons": 2}})[1]["predictions"])
        assert served["reason_1"].tolist() == scored["reason_1"][:40].fillna("").tolist()
        assert_allclose(served["probability"], scored["probability"][:40], rtol=1e-12)
        for body in (
            records(rows.drop(columns="home")),
            records(rows.assign(home="boat")) | {"params": {"strict": True}},
        ):
            status, reply = post(port, body)
            assert (status, "home" in reply["message"].rpartition("Error:")[2]) == (400, True)

    refused = copy.process("promote", "loans", "--model", "baseline", status=3)
    assert "beats the baseline" in refused.err
    assert "against the champion" in refused.err
    assert (champion(), len(copy.client.search_model_versions())) == (1, 1)
    copy.call("promote", "loans", "--model", "baseline", "--force", status=2)
    copy.call("promote", "loans", "--model", "baseline", "--force", "--reason", "a drill")
    copy.call("promote", "loans", "--model", "logistic", "--threshold", "0.7")
    copy.call("predict", "loans", "loans.csv", "-o", "strict.csv")
    assert ((copy.csv("strict.csv")["probability"] >= 0.7) == (copy.csv("strict.csv")["prediction"] == "yes")).all()
    copy.process("rollback", "loans")
    assert champion() == 2
    copy.call("rollback", "loans")
    copy.call("rollback", "loans", status=2)
    copy.call("predict", "loans", "loans.csv", "-o", "again.csv", "--reasons", "2")
    assert (copy.path / "again.csv").read_bytes() == (copy.path / "first.csv").read_bytes()
    history = copy.call("history", "loans").out
    assert [line.split()[3] for line in history.splitlines() if not line.startswith(" ")] == ["promote"] * 3 + [
        "rollback"
    ] * 2
    assert "a drill" in history


def test_every_family_scores_a_gappy_row_alike_alone_in_a_file_and_over_rest(copy):
    import threading

    import uvicorn
    from mlflow.pyfunc import scoring_server

    from creditlab.tracking.registry import load_as_served

    rows = (
        customers()
        .head(6)
        .drop(columns="default")
        .assign(age=[None, 30, None, 41, 52, 63], home=["own", None, "boat", *["rent"] * 3])
    )
    rows.loc[0, ["income", "region"]] = None
    rows.to_csv(copy.path / "rows.csv", index=False)
    for family in BINARY:
        copy.call("promote", "loans", "--model", family, "--force", "--reason", "each in turn")
        copy.call("predict", "loans", "rows.csv", "-o", "out.csv", "--reasons", "1")
        expected, port = copy.csv("out.csv")["probability"], free_port()
        with copy.inside(), open_store() as store:
            model = load_as_served(store.file_of(choose(store, "loans", family).run_id, "model"))
        server = uvicorn.Server(uvicorn.Config(scoring_server.init(model), port=port, log_level="error"))
        threading.Thread(target=server.run, daemon=True).start()
        wait_for(lambda port=port: listening(port))
        alone = [post(port, records(rows[i : i + 1]))[1]["predictions"][0]["probability"] for i in range(6)]
        batch = [reply["probability"] for reply in post(port, records(rows))[1]["predictions"]]
        server.should_exit = True
        assert_allclose([alone, batch], [expected, expected], rtol=1e-12, err_msg=family)
    assert copy.call("history", "loans").out.count("reloads alike: passed") == len(BINARY)


def test_predict_keeps_the_file_and_flags_what_it_cannot_read(copy):
    copy.call("promote", "loans", "--model", "logistic")
    rows = (
        customers()
        .head(5)
        .iloc[:, ::-1]
        .assign(
            note=["=1+1", "-5", "@x", "007", "+cmd|' /C calc'!A0"], home=["boat", *["own"] * 4], age=[1, "old", 3, 4, 5]
        )
    )
    rows.to_csv(copy.path / "new.csv", index=False, sep=";")
    assert "2 rows are flagged" in copy.call("predict", "loans", "new.csv", "-o", "out.csv").out
    scored = pd.read_csv(copy.path / "out.csv", dtype=str, keep_default_na=False)
    assert list(scored.columns[:7]) == list(rows.columns)
    assert scored["note"].tolist() == ["'=1+1", "-5", "'@x", "007", "'+cmd|' /C calc'!A0"]
    assert scored["flags"].tolist() == ["home: unseen level", "age: unreadable", "", "", ""]
    for name, reader in (
        ("out.xlsx", lambda path: pd.read_excel(path, engine="calamine")),
        ("out.parquet", pd.read_parquet),
    ):
        copy.call("predict", "loans", "new.csv", "-o", name)
        assert reader(copy.path / name)["note"][0] == "=1+1"

    before = {path.name: path.read_bytes() for path in copy.path.glob("*.csv")}
    assert "Data row 1" in copy.call("predict", "loans", "new.csv", "-o", "out.csv", "--strict", status=2).err
    assert "is the input" in copy.call("predict", "loans", "new.csv", "-o", "./new.csv", status=2).err
    assert {path.name: path.read_bytes() for path in copy.path.glob("*.csv*")} == before
    rows.drop(columns="income").to_csv(copy.path / "short.csv", index=False)
    assert "'income'" in copy.call("predict", "loans", "short.csv", "-o", "out.csv", status=2).err


def test_chunks_change_nothing_and_rules_explain(copy, monkeypatch):
    copy.call("promote", "loans", "--model", "rules", "--force", "--reason", "to explain")
    copy.call("predict", "loans", "loans.csv", "-o", "whole.csv", "--explain")
    monkeypatch.setattr("creditlab.data.files.grid.CHUNK_CELLS", 600)
    copy.call("predict", "loans", "loans.csv", "-o", "parts.csv", "--explain")
    pd.testing.assert_frame_equal(copy.csv("parts.csv"), copy.csv("whole.csv"))
    assert copy.csv("parts.csv")["rule_yes"].str.contains(" => ").all()


def test_each_gate_can_fail(searched):
    with searched.inside(), open_store() as store:
        search = choose(store, "loans", "logistic")
        summary, model, limits = search.summary, search.model(), Gates()
        assert {gate.result for gate in gates.judge(search, None, limits)} == {gates.PASSED, gates.NOT_JUDGED}

        worse = replace(summary.figures, test_intervals={"roc_auc": Estimate(0.55, 0.5, 0.6)})
        assert gates.test_confirms(replace(summary, figures=worse), limits).result == gates.FAILED
        shifted = replace(model, output=model.output | {"intercept": model.output["intercept"] + 2})
        assert gates.reloads(shifted, search, None, limits).result == gates.FAILED
        store.file_of(search.run_id, "model").joinpath("model.npz").write_bytes(shifted.to_bytes())
        assert gates.calibrated(search, limits).result == gates.FAILED


def test_the_champion_is_compared_only_on_rows_that_neither_was_fitted_on(copy):
    copy.call("promote", "loans", "--model", "forest")
    copy.run("model=logistic", "seed=1", "search.trials=1")
    first, second = (
        set(copy.csv(copy.artifact(run, "test_predictions.csv"))["row"]) for run in copy.runs("search")[:2]
    )
    assert f"on {len(first & second)} rows" in copy.call("promote", "loans", "gates.min_shared_rows=10").out


def test_a_severe_finding_stops_promotion_until_accepted(folder):
    frame = loans()
    frame.assign(collected=(frame["default"] == "yes") * frame["income"]).to_csv(folder.path / "loans.csv", index=False)
    assert "severe [leak]" in folder.call("check", *LOANS).out
    folder.run("model=tree", "search.trials=2")
    assert "leak:collected" in folder.call("promote", "loans", status=3).err
    assert folder.client.search_registered_models() == []
    folder.run("model=tree", "search.trials=2", "data.accept=leak:collected")
    folder.call("promote", "loans")


def test_noise_is_refused_from_python(folder):
    with folder.inside():
        for seed in range(4):
            ranking = creditlab.run(
                noise(300, 5, seed),
                "default",
                name=f"noise{seed}",
                model="naive_bayes",
                settings={"folds": 5, "executor": "serial"},
            )
            assert "baseline" in ranking.verdict
            with pytest.raises(creditlab.Refused, match="beats the baseline"):
                creditlab.promote(f"noise{seed}")


def test_the_python_interface(folder):
    frame = loans().assign(
        default=lambda rows: rows["default"] == "yes", home=lambda rows: rows["home"].astype("category")
    )
    with folder.inside():
        ranking = creditlab.run(
            frame, "default", name="book", model="elastic_net", settings={"folds": 3, "search": {"trials": 6}}
        )
        pd.testing.assert_frame_equal(ranking.table, creditlab.compare("book").table)
        ranking.save("report.html")
        assert "FAILED" not in creditlab.promote("book")["result"].tolist()
        scored = creditlab.load_champion("book").predict(frame)
    assert (scored["prediction"] == frame["default"]).mean() > 0.65


@pytest.mark.parametrize(
    ("task", "outputs"),
    [
        ("multiclass", ["probability", "prediction", "probability_A", "probability_B", "probability_C"]),
        ("regression", ["prediction"]),
        ("survival", ["risk", "survival_6", "survival_12"]),
    ],
)
def test_other_targets_go_the_whole_way(folder, task, outputs):
    frame, words = for_task(task, 1000)
    frame[:500].to_csv(folder.path / "loans.csv", index=False)
    frame[500:].to_csv(folder.path / "recent.csv", index=False)
    folder.run("model=all", *words, *QUICK, "tracking.models=best")
    assert {run.data.tags["creditlab.model"] for run in folder.runs("search") if run.info.status == "FINISHED"} == {
        name for name in FAMILIES if suits(name, task)
    }
    folder.call("compare", "loans", "-o", "report.html")
    folder.call("promote", "loans")
    folder.call("predict", "loans", "loans.csv", "-o", "out.csv", *["--times", "6", "12"] * (task == "survival"))
    scored = folder.csv("out.csv")
    assert list(scored.columns[frame.shape[1] : -1]) == outputs
    assert task != "survival" or (scored["survival_6"] >= scored["survival_12"]).all()
    folder.call("monitor", "loans", "recent.csv")


def test_customers_in_time_with_samples_go_the_whole_way(folder):
    loans(1200).assign(customer=np.arange(1200) // 3, day=np.arange(1200) // 10).to_csv(
        folder.path / "loans.csv", index=False
    )
    families = "model=all", "model.members={naive_bayes: {}, svm: {}, ensemble: {}}", *QUICK
    samples = "search.sample=500", "search.validation_sample=400"
    folder.run(*families, *samples, "data.time=day", "data.group=customer", "threshold=f1", "objective=f1")
    assert [run.info.status for run in folder.runs("search")] == ["FINISHED"] * 3
    parent = folder.runs("search")[0]
    assert folder.csv(folder.artifact(parent, "test_predictions.csv"))["row"].tolist() == list(range(960, 1200))
    assert folder.csv(folder.artifact(parent, "out_of_fold.csv"))["row"].min() == 240
    folder.call("compare", "loans", "-o", "report.html")
    folder.call("promote", "loans")


class TestMonitoring:
    def test_fresh_samples_pass_and_a_changed_population_fails(self, copy):
        copy.call("promote", "loans", "--model", "logistic")
        passed = 0
        with copy.inside(), open_store() as store:
            champion = load_champion(store, "loans")
            for seed in range(1, 41):
                customers(200, seed).to_csv(copy.path / "new.csv", index=False)
                passed += not monitor(champion, copy.path / "new.csv", MonitorLimits()).failures
        assert passed >= 36

        new = customers(1000, 99)
        changes = {
            "income": new.assign(income=new["income"] * 2),
            "age": new.assign(age=new["age"].mask(new.index % 2 == 0)),
            "home": new.assign(home=new["home"].mask(new.index % 5 == 0, "boat")),
            "roc_auc": new.assign(default=new["default"].to_numpy()[::-1]),
        }
        for subject, changed in changes.items():
            changed.to_csv(copy.path / "new.csv", index=False)
            assert subject in copy.call("monitor", "loans", "new.csv", "-o", "page.html", status=3).err
        assert SCRIPT not in (copy.path / "page.html").read_text("utf-8")
        changes["income"].drop(columns="default").to_csv(copy.path / "new.csv", index=False)
        copy.call("monitor", "loans", "new.csv", "monitor.max_psi=9")
        assert len(copy.runs("monitor")) == 5

    def test_psi_by_hand(self):
        assert stability_index(np.array([50, 50]), np.array([20, 80]), 0.05) == pytest.approx(
            (0.3 * np.log(2.5) + 0.3 * np.log(1.6), 0.02 * 3.841459)
        )

    def test_jeffreys_p_is_where_statsmodels_interval_ends(self):
        from statsmodels.stats.proportion import proportion_confint

        low, _ = proportion_confint(12, 100, 0.1, "jeffreys")
        assert rate_bands((np.arange(100) < 12) * 1, np.full(100, low), MonitorLimits())[
            "jeffreys_p"
        ].item() == pytest.approx(0.05)
