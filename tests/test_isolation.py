"""Importing and calling creditlab leaves the program around it as it was."""

import json
import os
import subprocess
import sys

import pytest

from creditlab.models.catalogue import FAMILIES
from creditlab.tracking.store.client import open_store
from creditlab.tracking.store.environment import our_mlflow_settings
from helpers import ROOT

SQLITE_NORMAL, SQLITE_FULL = 1, 2
LIBRARIES = [
    *("mlflow", "optuna", "hydra", "matplotlib.figure", "imblearn", "pooch", "scipy.stats"),
    *(module for entry in FAMILIES.values() for module in entry.libraries.values()),
]


def fresh_python(folder, *words):
    """With a user's environment: MLflow turns its telemetry off by itself under pytest and in CI."""
    kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    environment = kept | {"HOME": str(folder.path), "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "9"}
    done = subprocess.run([sys.executable, *words], cwd=folder.path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def seen(new_folder):
    return json.loads(fresh_python(new_folder(), ROOT / "tests" / "host_program.py", *LIBRARIES))


@pytest.mark.slow
@pytest.mark.parametrize("moment", ["after import", "after use"])
def test_the_users_settings_stay(seen, moment):
    assert seen["at first"]["durability"] == SQLITE_FULL
    assert seen[moment] == seen["at first"]


@pytest.mark.slow
def test_our_calls_make_no_telemetry_although_the_users_do(seen):
    assert seen["our telemetry"] == 0
    assert seen["the user's telemetry"] > 0


@pytest.mark.slow
def test_where_we_import_mlflow_it_starts_no_telemetry(folder):
    program = (
        "import os, creditlab.verbs.compare.function, mlflow.telemetry;"
        "print(mlflow.telemetry.get_telemetry_client(), *(name for name in os.environ if 'MLFLOW' in name))"
    )
    assert fresh_python(folder, "-c", program).split() == ["None", "MLFLOW_HTTP_REQUEST_MAX_RETRIES"]


def test_commits_are_fast_only_while_we_hold_the_store(folder):
    engine = folder.client._tracking_client.store.engine

    def durability():
        with engine.connect() as connection:
            return connection.exec_driver_sql("PRAGMA synchronous").scalar()

    assert durability() == SQLITE_FULL
    with folder.inside(), open_store():
        assert durability() == SQLITE_NORMAL
    assert durability() == SQLITE_FULL


def test_the_variables_last_until_the_last_call_ends_even_by_an_error(monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "false")
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "9")
    before = dict(os.environ)
    with pytest.raises(KeyError), our_mlflow_settings:
        with our_mlflow_settings:
            pass
        assert os.environ["MLFLOW_DISABLE_TELEMETRY"] == "true"
        assert os.environ["MLFLOW_HTTP_REQUEST_MAX_RETRIES"] == "9"
        raise KeyError
    assert dict(os.environ) == before
