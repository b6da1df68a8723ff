"""The manual's recipes for other tools. Spark is no dependency, so its recipe is not run here."""

import re
import subprocess
import sys

import pytest
from sklearn.metrics import f1_score

from helpers import ROOT, loans

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def promoted(new_folder):
    folder = new_folder()
    loans(seed=1).to_csv(folder.path / "recent.csv", index=False)
    folder.run("model=boosting", "search.trials=2")
    folder.call("promote", "loans", "--force", "--reason", "to try the recipes")
    return folder


def python(folder, *words):
    done = subprocess.run([sys.executable, *words], cwd=folder.path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def recipe(heading):
    page = (ROOT / "docs" / "tracking.md").read_text("utf-8")
    return re.search(rf"### {heading}\n.*?```python\n(.*?)```", page, re.DOTALL)[1]


def test_evaluate(promoted):
    promoted.call("predict", "loans", "recent.csv", "-o", "scored.csv")
    scored = promoted.csv("scored.csv")
    printed = python(promoted, "-c", recipe("mlflow.models.evaluate"))
    assert float(printed.split()[-1]) == pytest.approx(
        f1_score(scored["default"], scored["prediction"], pos_label="yes")
    )


def test_optuna(promoted):
    [search] = promoted.runs("search")
    assert f"'leaves': {search.data.params['leaves']}" in python(promoted, "-c", recipe("Optuna"))


def test_the_dockerfile_has_what_boosting_needs(promoted):
    python(promoted, "-m", "mlflow", "models", "generate-dockerfile", "-m", "models:/loans@champion", "-d", "image")
    assert "libgomp1" in (promoted.path / "image" / "Dockerfile").read_text()
    [requirements] = promoted.path.glob("image/**/requirements.txt")
    assert "lightgbm==" in requirements.read_text()
