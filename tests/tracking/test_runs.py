"""What MLflow's UI and Optuna's tools read in a search's runs."""

import json
import shutil
import subprocess
from urllib.parse import parse_qs

import optuna
import pytest
from optuna.storages.journal import JournalFileBackend, JournalStorage

import creditlab
from creditlab.tracking.store.client import open_store
from creditlab.verbs.ui.function import refreshed_page
from helpers import free_port, listening, wait_for

pytestmark = pytest.mark.slow

SEARCH = "model=svm", "search=grid", "space.kernel=[radial]", "space.gamma=[0.05,0.051]", "space.C=[0.001,1,4]"
SEARCH += ("search.sample=200", "search.trials=100")


@pytest.fixture(scope="module")
def store(new_folder):
    folder = new_folder()
    git = "git", "-c", "user.name=ann", "-c", "user.email=ann@example.org", "-c", "commit.gpgsign=false"
    for words in (["init"], ["commit", "--allow-empty", "-m", "begin"]):
        subprocess.run([*git, *words], cwd=folder.path, check=True, capture_output=True)
    folder.run(*SEARCH)
    return folder


def trials_of(store):
    return sorted(store.runs("trial"), key=lambda run: int(run.data.tags["creditlab.trial"]))


def test_every_run_has_its_data_source_and_model(store):
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=store.path, text=True).strip()
    assert len(store.runs()) == 7
    for run in store.runs():
        tags = run.data.tags
        assert (tags["creditlab.working_commit"], tags["creditlab.version"]) == (commit, creditlab.__version__)
        assert tags["mlflow.source.name"]
        assert json.loads(tags["mlflow.log-model.history"])[0]["artifact_path"] == "model"
        [data] = [one.dataset for one in run.inputs.dataset_inputs]
        assert (data.name, json.loads(data.source)) == ("loans", {"uri": str(store.path / "loans.csv")})
        assert [column["name"] for column in json.loads(data.schema)["mlflow_colspec"]] == list(store.csv("loans.csv"))
        assert json.loads(data.profile)["num_rows"] == 400


def test_names_and_logged_values_are_true(store):
    [search], trials = store.runs("search"), trials_of(store)
    best = max(trials, key=lambda run: run.data.metrics["cv_roc_auc"])
    assert [run for run in trials if "★" in run.info.run_name] == [best]
    for number, run in enumerate(trials):
        assert run.info.run_name.split()[:2] == ["svm", f"#{number}"]
        on_folds = 3 * (run.data.metrics["cv_fit_seconds"] + run.data.metrics["cv_predict_seconds"])
        assert run.info.end_time - run.info.start_time >= int(1000 * on_folds)
    params = search.data.params
    assert [params[f"search.{name}"] for name in ("trials", "sampler", "sample", "final_sample")] == [
        "6",
        "grid",
        "200",
        "320",
    ]


def test_the_winner_is_a_logged_model_that_scores_its_example(store, monkeypatch):
    import mlflow

    [search] = store.runs("search")
    [logged] = store.client.search_logged_models([search.info.experiment_id])
    assert {metric.key: metric.value for metric in logged.metrics} == search.data.metrics
    assert (logged.name, logged.params["C"]) == ("svm", search.data.params["C"])
    monkeypatch.setenv("MLFLOW_TRACKING_URI", store.uri)
    for uri in (f"models:/{logged.model_id}", f"runs:/{trials_of(store)[0].info.run_id}/model"):
        model = mlflow.pyfunc.load_model(uri)
        outputs = model.metadata.get_output_schema()
        assert [(one.name, one.type.name) for one in outputs] == [
            ("probability", "double"),
            ("prediction", "string"),
            ("decision", "string"),
        ]
        assert list(model.predict(model.input_example)) == outputs.input_names()
    rows = store.csv("loans.csv")
    training = rows.drop(store.csv(store.artifact(search, "test_predictions.csv"))["row"])
    example = model.input_example.iloc[0]
    assert (example["income"], example["home"]) == (pytest.approx(training["income"].median()), "own")


def test_optuna_opens_the_study(store):
    [search], trials = store.runs("search"), trials_of(store)
    storage = JournalStorage(JournalFileBackend(str(store.artifact(search, "search/optuna.log"))))
    study = optuna.load_study(study_name="svm", storage=storage)
    assert [trial.value for trial in study.trials] == [run.data.metrics["cv_roc_auc"] for run in trials]
    for trial, run in zip(study.trials, trials, strict=True):
        assert {name: str(value) for name, value in trial.params.items()} == {
            name: value for name, value in run.data.params.items() if value != "unused"
        }
    importances = store.csv(store.artifact(search, "search/hyperparameter_importances.csv"))
    assert importances.set_index("hyperparameter")["importance"].to_dict() == pytest.approx(
        optuna.importance.get_param_importances(study, params=["C", "gamma"])
    )
    assert "Hyperparameter importances" in search.data.tags["mlflow.note.content"]


def test_the_address_filters_and_ranks(store):
    with store.inside(), open_store() as opened:
        page, _, query = refreshed_page(opened, None).partition("?")
    [key] = parse_qs(query)["viewStateShareKey"]
    saved = store.client.get_experiment_by_name("loans").tags[f"mlflow.sharedViewState.{key}"]
    view = json.loads(json.loads(saved)["state"])
    [search] = store.client.search_runs([page.split("/")[2]], view["searchFilter"], order_by=[view["orderByKey"]])
    assert search.data.tags["creditlab.role"] == "search"
    assert (view["orderByKey"], view["orderByAsc"]) == ("metrics.`cv_corrected_roc_auc`", False)


def test_a_second_search_has_its_own_name_and_keeps_the_users_description(folder):
    folder.run("model=baseline")
    experiment = folder.client.get_experiment_by_name("loans")
    ours = experiment.tags["mlflow.note.content"]
    assert ours.startswith("**Latest verdict.** ")
    folder.client.set_experiment_tag(experiment.experiment_id, "mlflow.note.content", f"Above.\n\n{ours}\n\nBelow.")
    folder.run("model=baseline", "seed=1")
    described = folder.client.get_experiment_by_name("loans").tags["mlflow.note.content"]
    assert (described[:6], described[-6:], described.count("Latest verdict")) == ("Above.", "Below.", 1)
    assert folder.runs("search")[0].data.tags["creditlab.split"] in described
    assert sorted(run.info.run_name for run in folder.runs("search")) == ["baseline", "baseline (2)"]


def test_the_printed_address_shows_the_ranking_in_a_fresh_browser(store):
    from playwright.sync_api import sync_playwright

    [search], port = store.runs("search"), free_port()
    with store.start("ui", "--port", port) as server, sync_playwright() as playwright:
        try:
            address = server.stdout.readline().split()[-1]
            wait_for(lambda: listening(port))
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 2400, "height": 900})
            page.goto(address)
            page.get_by_text("1 matching run").wait_for(timeout=90_000)
            page.get_by_role("columnheader").filter(has_text="cv_corrected_roc_auc").first.wait_for()
            shown = page.inner_text("body")
        finally:
            server.terminate()
    assert "Latest verdict" in shown
    assert f"loans ({search.data.params['data.hash'][:8]})" in shown
    assert (server.returncode, listening(port)) == (0, False)
