"""What we use of MLflow's private names and tables. A failure here means that a release of MLflow has changed them."""

import logging
import re

import pytest
from sqlalchemy import NullPool, create_engine

from creditlab.tracking.store import mlflow_internals as internals
from helpers import ROOT, Folder, loans


def test_this_mlflow_has_all_that_we_use(folder, caplog):
    caplog.set_level(logging.INFO, internals.__name__)
    file, client = folder.path / "mlflow.db", folder.client
    experiment, engine = client.create_experiment("other"), create_engine(folder.uri, poolclass=NullPool)
    run = client.create_run("0").info.run_id
    answers = {
        "engine_of": internals.engine_of(client),
        "uploader": internals.uploader((folder.path / "mlruns").as_uri(), folder.uri),
        "create_tables": internals.create_tables(folder.uri, (folder.path / "mlruns").as_uri()),
        "schema_age": internals.schema_age(engine) == "same",
        "upgrade_schema": internals.upgrade_schema(engine),
        "move_run": internals.move_run(file, run, experiment),
        "rewrite_paths": internals.rewrite_paths(file, lambda uri, _: f"{uri}/new"),
        "write_experiment_tags": internals.write_experiment_tags(file, {(int(experiment), "ours"): "set"}),
        "read_experiment_tags": internals.read_experiment_tags(file, "our") == {(int(experiment), "ours"): "set"},
    }
    broken = [name for name, answer in answers.items() if not answer]
    assert not broken, f"Adapt {broken} in {internals.__file__} to this MLflow. {caplog.text}"
    moved = client.get_run(run).info
    assert (moved.experiment_id, moved.artifact_uri[-14:]) == (experiment, "/artifacts/new")
    assert client.get_experiment(experiment).tags == {"ours": "set"}


def test_no_other_file_uses_them():
    private = re.compile(r"mlflow\.(store|utils|tracking|protos)\b|client\._|(FROM|UPDATE|INTO) (runs|experiment)")
    users = [file.name for file in (ROOT / "src").rglob("*.py") if private.search(file.read_text("utf-8"))]
    assert users == ["mlflow_internals.py"]


@pytest.mark.slow
def test_commands_work_without_them_and_a_copy_writes_nothing_to_its_original(tmp_path, monkeypatch):
    def gone(name):
        raise ModuleNotFoundError(name)

    monkeypatch.setattr(internals, "_module", gone)
    monkeypatch.setattr(internals, "Engine", int)
    monkeypatch.setattr(internals, "_PATH_COLUMNS", [("renamed_runs", "artifact_uri")])
    (first := Folder(tmp_path / "first")).path.mkdir()
    loans().to_csv(first.path / "loans.csv", index=False)
    first.run("model=baseline")
    first.call("promote", "loans", "--force", "--reason", "a drill")

    theirs = sorted(first.path.glob("mlruns/**/*"))
    copy = first.copy_to(tmp_path / "copy")
    copy.call("predict", "loans", "loans.csv", "-o", "scored.csv")
    assert len(copy.csv("scored.csv")) == 400
    assert "paths cannot be updated" in copy.run("model=baseline", "label=second", status=1).err
    assert sorted(first.path.glob("mlruns/**/*")) == theirs
