"""The store: its experiments, its permissions, its copies, its schema and its artifacts."""

import os
import shutil
import sqlite3
import stat
import tarfile
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from mlflow.store.db import utils
from sqlalchemy import NullPool, create_engine

from creditlab.tracking.store.access import make_store_folder, new_store_mode
from creditlab.tracking.store.client import open_store
from helpers import Folder
from released.stores import RELEASES
from servers import PASSWORD, postgres  # noqa: F401

FORCE = "--force", "--reason", "a drill"


@pytest.mark.slow
def test_a_name_belongs_to_one_target(folder):
    folder.run("model=baseline")
    assert "data.name" in folder.run("model=baseline", "data.target=home", status=2).err


def query(file, text):
    with closing(sqlite3.connect(file)) as database, database:
        return database.execute(text).fetchall()


def test_experiments_are_found_past_the_first_page(folder):
    with closing(sqlite3.connect(folder.path / "mlflow.db")) as database, database:
        for number in range(1, 2002):
            insert = "INSERT INTO experiments (experiment_id, name, lifecycle_stage) VALUES (?, ?, 'active')"
            database.execute(insert, (number, f"book {number}"))
            if number % 2:
                insert = "INSERT INTO experiment_tags (experiment_id, key, value) VALUES (?, 'creditlab.target', 'y')"
                database.execute(insert, (number,))
    with folder.inside(), open_store() as store:
        assert set(store.experiments()) == {f"book {number}" for number in range(1, 2002, 2)}


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_new_store_is_private_even_in_a_folder_that_anyone_may_write_to(tmp_path, empty_store):
    modes = {path.name: mode_of(path) for path in empty_store.parent.iterdir()}
    assert modes == {"mlflow.db": 0o600, "mlruns": 0o700, ".creditlab": 0o700}
    tmp_path.chmod(0o777)
    assert new_store_mode(tmp_path) == 0o700


@pytest.mark.slow
def test_a_new_store_in_a_groups_folder_is_the_groups(tmp_path):
    tmp_path.chmod(0o2775)
    with Folder(tmp_path).inside(), open_store(create=True) as store:
        store.experiments()  # SQLite makes its log
        modes = [mode_of(tmp_path / name) for name in ("mlflow.db", "mlflow.db-wal", "mlruns", ".creditlab")]
    assert modes == [0o660, 0o660, 0o2770, 0o2770]


@pytest.mark.parametrize(("database", "folder"), [(0o600, 0o700), (0o640, 0o750), (0o666, 0o777)])
def test_a_folder_that_is_made_later_is_as_open_as_the_database(tmp_path, database, folder):
    (file := tmp_path / "mlflow.db").touch()
    file.chmod(database)
    make_store_folder(tmp_path / "mlruns", file)
    assert mode_of(tmp_path / "mlruns") == folder


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.slow
def test_a_copy_of_the_database_alone_writes_beside_itself(folder, tmp_path):
    folder.run("model=logistic", "search.trials=1")
    folder.call("promote", "loans", *FORCE)
    theirs, bare = contents(folder.path / "mlruns"), Folder(tmp_path)
    for name in ("mlflow.db", "loans.csv"):
        shutil.copy(folder.path / name, bare.path)
    bare.call("recalibrate", "loans", "--rate", "0.4", *FORCE)
    assert contents(folder.path / "mlruns") == theirs

    shutil.rmtree(folder.path / "mlruns")
    bare.call("predict", "loans", "loans.csv", "-o", "scored.csv")
    assert bare.csv("scored.csv")["probability"].mean() == pytest.approx(0.4, abs=0.03)


REVISION = "SELECT version_num FROM alembic_version"


@pytest.mark.slow
def test_an_older_mlflows_store_is_copied_before_it_is_upgraded(tmp_path, empty_store):
    with tarfile.open(RELEASES["format_1"].archive) as archive:
        member = next(one for one in archive if one.name == "store/mlflow.db")
        (file := tmp_path / "mlflow.db").write_bytes(archive.extractfile(member).read())
    file.chmod(0o640)
    before = {text: query(file, text) for text in (REVISION, "SELECT * FROM runs")}
    said = Folder(tmp_path).call("history", "loans").err
    [backup] = tmp_path.glob("mlflow.db.*")
    assert str(backup) in said
    assert mode_of(backup) == 0o640
    assert {text: query(backup, text) for text in before} == before
    assert query(file, REVISION) == query(empty_store, REVISION) != before[REVISION]
    assert Folder(tmp_path).call("history", "loans").err == ""


def test_a_newer_mlflows_store_is_refused(folder):
    query(folder.path / "mlflow.db", "UPDATE alembic_version SET version_num = 'to_come'")
    assert "pip install --upgrade mlflow" in folder.call("history", "loans", status=1).err
    assert not list(folder.path.glob("mlflow.db.*"))


@pytest.mark.team
def test_an_older_mlflows_shared_database_is_refused_and_left_alone(folder, postgres):  # noqa: F811
    from alembic import command

    engine, config = create_engine(postgres, poolclass=NullPool), utils._get_alembic_config(postgres)
    utils.InitialBase.metadata.create_all(engine)
    command.upgrade(config, "f4a9b2c7d1e6")  # that of the first release's store
    folder.env = {"MLFLOW_TRACKING_URI": postgres}
    said = folder.call("history", "loans", status=1).err
    assert "mlflow db upgrade" in said
    assert PASSWORD not in said
    with engine.connect() as connection:
        assert connection.exec_driver_sql(REVISION).scalar() == "f4a9b2c7d1e6"


class NoBuckets(BaseHTTPRequestHandler):
    """Answers as S3 does for a bucket that does not exist."""

    def refuse(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b"<Error><Code>NoSuchBucket</Code><Message>The specified bucket does not exist</Message></Error>"
        self.send_response(404)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_PUT = do_HEAD = refuse

    def log_message(self, *_):
        pass


def test_artifacts_in_a_bucket_that_cannot_be_reached_get_a_message(folder):
    """Without boto3, the cause is that package. With it, it is the bucket."""
    folder.client.create_experiment("loans", "s3://absent/loans")
    with HTTPServer(("127.0.0.1", 0), NoBuckets) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        folder.env = {
            "MLFLOW_S3_ENDPOINT_URL": f"http://127.0.0.1:{server.server_port}",
            "NO_PROXY": "127.0.0.1",
            "AWS_EC2_METADATA_DISABLED": "true",
            **dict.fromkeys(["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], "dummy"),
            **dict.fromkeys(["AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"], os.devnull),
        }
        try:
            said = folder.run("model=baseline", status=1).err
        finally:
            server.shutdown()
    assert "s3://absent/loans" in said
    assert "boto3" in said or "NoSuchBucket" in said
    assert not [run for run in folder.runs() if "creditlab.error" in run.data.tags]  # it can be continued
