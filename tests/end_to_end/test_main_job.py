"""The main job, through `mlflow run`."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sklearn import metrics

from helpers import ROOT, Folder

pytestmark = pytest.mark.slow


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
        "-P",
        "label=my svm, tuned",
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
    assert parent.info.run_name == "my svm, tuned"
    assert "creditlab ui" in printed


def test_the_parents_figures_follow_from_its_files(main_job):
    folder, _ = main_job
    [parent] = folder.runs("search")
    logged, test = parent.data.metrics, folder.csv(folder.artifact(parent, "test_predictions.csv"))
    assert list(test.columns) == ["row", "actual", "probability", "prediction", "decision"]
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
