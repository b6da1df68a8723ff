"""`creditlab run`, and what it leaves in MLflow."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from sklearn import metrics

from helpers import LOANS, ROOT, Folder, loans

STRANGER = """
import json, sys
sys.modules["creditlab"] = None
import mlflow, pandas as pd
rows = pd.read_csv("loans.csv")
model = mlflow.pyfunc.load_model(sys.argv[1])
odd = rows.head(3).assign(age=[None, 30, 40], home=["own", "houseboat", None], region=None)
alone = [model.predict(pd.DataFrame([record]))["probability"].item() for record in odd.to_dict("records")]
print(json.dumps([model.predict(rows).to_dict("list"), alone, model.predict(odd)["probability"].tolist()]))
"""


@pytest.fixture(scope="module")
def main_job(tmp_path_factory):
    """In an empty folder, through MLflow's own launcher."""
    folder = Folder(tmp_path_factory.mktemp("main"))
    environment = os.environ | {
        "MLFLOW_TRACKING_URI": folder.uri,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    command = [
        sys.executable,
        "-m",
        "mlflow",
        "run",
        ROOT,
        "--env-manager",
        "local",
        "-P",
        "model=svm",
        "-P",
        "data=german",
    ]
    done = subprocess.run(command, cwd=folder.path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder, done.stdout


def test_every_trial_is_a_child_run_and_there_is_no_other(main_job):
    folder, printed = main_job
    [parent], trials = folder.runs("search"), folder.runs("trial")
    assert len(folder.runs()) == len(trials) + 1
    assert len({run.info.run_name for run in trials}) == len(trials) >= 30
    for run in trials:
        assert (run.info.status, run.data.tags["mlflow.parentRunId"]) == ("FINISHED", parent.info.run_id)
        assert {"kernel", "C"} <= set(run.data.params)
        assert {"cv_roc_auc", "cv_f1_std", "cv_tp", "cv_accuracy_se", "cv_fit_seconds"} <= set(run.data.metrics)
        assert folder.artifact(run, "model/MLmodel").exists()
    assert len({Image.open(folder.artifact(run, "roc.png")).tobytes() for run in trials}) > 25
    assert parent.data.metrics["cv_roc_auc"] == max(run.data.metrics["cv_roc_auc"] for run in trials)
    assert "creditlab ui" in printed


def test_the_parents_figures_follow_from_its_files(main_job):
    folder, _ = main_job
    [parent] = folder.runs("search")
    logged, test = parent.data.metrics, folder.csv(folder.artifact(parent, "test_predictions.csv"))
    assert list(test.columns) == ["row", "actual", "probability", "prediction"]
    assert logged["test_roc_auc"] == pytest.approx(metrics.roc_auc_score(test["actual"], test["probability"]))
    assert logged["test_f1"] == pytest.approx(metrics.f1_score(test["actual"], test["prediction"], pos_label=2))
    by_fold = [
        metrics.roc_auc_score(rows["actual"], rows["score"])
        for _, rows in folder.csv(folder.artifact(parent, "out_of_fold.csv")).groupby("fold")
    ]
    assert [logged["cv_roc_auc"], logged["cv_roc_auc_std"]] == pytest.approx(
        [np.mean(by_fold), np.std(by_fold, ddof=1)]
    )
    assert logged["cv_corrected_roc_auc_low"] < logged["cv_corrected_roc_auc"] < logged["cv_roc_auc"]
    counts = folder.csv(folder.artifact(parent, "folds.csv")).filter(like="balancing")
    assert counts.to_numpy().tolist() == [[504, 216, 504, 504]] * 10
    for name in (
        "config.yaml",
        "versions.json",
        "profile.json",
        "trials.csv",
        "search/f1.png",
        "confusion_matrix.png",
        "roc.png",
    ):
        assert folder.artifact(parent, name).stat().st_size > 100


def test_a_model_scores_the_same_without_creditlab(folder):
    folder.run("model=knn", "search.trials=2")
    [parent] = folder.runs("search")
    done = subprocess.run(
        [sys.executable, "-c", STRANGER, f"runs:/{parent.info.run_id}/model"],
        cwd=folder.path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    scored, alone, together = json.loads(done.stdout)
    expected = folder.csv(folder.artifact(parent, "test_predictions.csv"))
    assert_allclose(np.array(scored["probability"])[expected["row"]], expected["probability"], rtol=1e-12)
    assert np.array(scored["prediction"])[expected["row"]].tolist() == expected["prediction"].tolist()
    assert_allclose(alone, together, rtol=1e-12)
    assert "creditlab" not in folder.artifact(parent, "model/requirements.txt").read_text()


def test_the_docs_own_classifier_and_study(folder):
    page = (ROOT / "docs" / "extending.md").read_text("utf-8")
    for block in page.split("```yaml\n# ")[1:]:
        folder.write(block.partition("\n")[0], block.partition("\n")[2].partition("```")[0])
    done = folder.call("run", "experiments=my_study", "folds=3", "search.trials=2", "executor=serial")
    assert {run.data.tags["creditlab.model"] for run in folder.runs("search")} == {"extra_trees", "logistic"}
    assert "leader" in done.out


def test_a_users_file_beats_the_packaged_one_and_flags_work(folder):
    folder.write("mine/space/svm.yaml", "C: [7, 8]")
    assert folder.call("run", "--config-dir", "mine", "--cfg", "job", "-p", "space").out.split() == [
        "C:",
        "-",
        "7",
        "-",
        "8",
    ]
    folder.run("-m", "model=baseline,tree", "search.trials=2", "tracking.models=best")
    assert [folder.artifact(run, "model").exists() for run in folder.runs("search")] == [True, True]
    assert not any(folder.artifact(run, "model").exists() for run in folder.runs("trial"))


def test_awkward_names_on_the_command_line(folder):
    loans().rename(columns={"default": "Situação (2024), final", "age": "${age}"}).assign(
        ref=lambda f: "C" + f.index.astype(str)
    ).to_csv(folder.path / "crédito, v2.csv", index=False)
    words = "data.path=crédito, v2.csv", "data.target=situação (2024), FINAL", "data.id=ref", "data.drop=${age}"
    done = folder.run(*words, "model=baseline", "threshold=0.25", "data.base_rate=0.05")
    [parent] = folder.runs("search")
    test = folder.csv(folder.artifact(parent, "test_predictions.csv"))
    assert (test["ref"] == "C" + test["row"].astype(str)).all()
    assert_allclose(test["probability"], 0.05)
    assert ("positive class 'yes'" in done.out, done.err) == (True, "")


@pytest.mark.parametrize(
    ("words", "says"),
    [
        ("model=smv", "Did you mean 'svm'"),
        ("search.trails=3", "Did you mean 'search.trials'"),
        ("foo=1", "Choose from: balance"),
        ("folds=many", "folds"),
        ("space=nope", "svm_german"),
        ("data.path=gone.csv", "no file 'gone.csv'"),
        ("data.target=defualt", "Did you mean 'default'"),
        ("data.positive=maybe", "Choose from: no, yes"),
        ("folds=200", "needs 250 rows"),
        ("balance=smote search.sample=20", "SMOTE needs 6 rows"),
        ("space.C=[]", "space is empty"),
        ("model.params.cost=1", "Unknown hyperparameter 'cost'"),
        ("objective=auc", "roc_auc"),
        ("threshold=2", "between 0 and 1"),
        ("model=cox", "does not suit a binary target. Choose from: baseline, scorecard"),
        ("data.target=debt model=tree threshold=f1", "threshold does not suit a regression target"),
        ("model=svm,knn", "Add -m"),
        ("model=all space=svm", "belongs to one model"),
        ("prepare.impute=false", "cannot follow prepare.impute"),
        ("experiments=nope", "german_study"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_no_run(folder, words, says):
    done = folder.run(*words.split(), status=2)
    assert says in done.err
    assert done.err.count("\n") == 1
    assert folder.runs() == []


def test_a_name_belongs_to_one_target(folder):
    folder.run("model=baseline")
    assert "data.name" in folder.run("model=baseline", "data.target=home", status=2).err


def test_failed_trials_and_families_stay_visible(folder):
    folder.write(
        "experiments/mixed.yaml",
        "searches:\n  tree: {space.leaves: [0, 4], search: grid}\n  svm: {model.params.C: -1, search.trials: 2}\n",
    )
    folder.run("experiments=mixed")
    failed = [
        run
        for run in folder.runs("trial")
        if run.data.tags["creditlab.model"] == "tree" and run.info.status == "FAILED"
    ]
    assert len(failed) == 4
    assert "leaves=0 is not possible" in failed[0].data.tags["creditlab.error"]
    assert "failed: All 2 trials failed" in folder.call("compare", "loans").out
    assert "C=-1 is not possible" in folder.run("model.params.C=-1", "search.trials=2", status=1).err


def test_help_imports_nothing_slow():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "creditlab", "--help"], capture_output=True, text=True
    )
    assert "promote" in done.stdout
    assert not any(f" {name}\n" in done.stderr for name in ("numpy", "pandas", "mlflow", "hydra"))


def test_a_real_process_prints_no_noise(folder):
    done = folder.process("run", *LOANS, "model=ann", "folds=3", "search.trials=2", "model.params.max_iterations=2")
    assert done.err == ""
    assert "2 of 2 trials did not converge" in done.out
    assert {run.data.tags["creditlab.converged"] for run in folder.runs("trial")} == {"false"}
