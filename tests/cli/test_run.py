"""`creditlab run`, and what it leaves in MLflow."""

import subprocess
import sys

import pytest
from numpy.testing import assert_allclose

from helpers import LOANS, loans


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
    assert done.err == ""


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
        ("balance=smote search.sample=20", "SMOTE needs 6 training rows"),
        ("space.C=[]", "space is empty"),
        ("model.params.cost=1", "Unknown hyperparameter 'cost'"),
        ("objective=auc", "roc_auc"),
        ("threshold=2", "between 0 and 1"),
        ("model=cox", "does not suit a binary target. Choose from: baseline, scorecard"),
        ("data.target=income model=tree threshold=f1", "threshold does not apply to a regression target"),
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


@pytest.mark.slow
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
    assert "leaves=0 is not valid" in failed[0].data.tags["creditlab.error"]
    assert list(folder.json("compare", "loans")["result"]["failures"]) == ["svm"]
    assert "C=-1 is not valid" in folder.run("model.params.C=-1", "search.trials=2", status=1).err


@pytest.mark.parametrize("words", [["--help"], ["run", "--help"], ["--version"]])
def test_help_imports_nothing_slow(words):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "creditlab", *words], capture_output=True, text=True
    )
    assert (done.returncode, "creditlab" in done.stdout) == (0, True)
    assert not any(f" {name}\n" in done.stderr for name in ("numpy", "pandas", "mlflow", "hydra"))


@pytest.mark.slow
def test_a_real_process_prints_no_noise(folder):
    done = folder.process("run", *LOANS, "model=ann", "folds=3", "search.trials=2", "model.params.max_iterations=2")
    assert done.err == ""
    assert "2 of 2 trials did not converge" in done.out
    assert {run.data.tags["creditlab.converged"] for run in folder.runs("trial")} == {"false"}
