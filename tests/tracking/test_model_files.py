"""A logged model, as MLflow loads it."""

import json
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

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


@pytest.mark.slow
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
