"""Real servers on loopback. A test module takes a fixture from here by importing it."""

import getpass
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import sqlalchemy

from helpers import free_port, listening, wait_for

PASSWORD = "s3cret-word"


@contextmanager
def started(*command, port=None, **options):
    process = subprocess.Popen(
        [str(word) for word in command],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        **options,
    )
    try:
        if port:
            wait_for(lambda: listening(port))
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture(scope="module")
def postgres():
    """The address of an empty database, with its password."""
    initdb = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or shutil.which("initdb")
    assert initdb, "make test-team needs PostgreSQL's server programs"
    owner = {"user": "postgres"} if os.geteuid() == 0 else {}  # PostgreSQL will not run as root
    with tempfile.TemporaryDirectory() as home:
        (secret := Path(home) / "password").write_text(PASSWORD)
        if owner:
            shutil.chown(home, "postgres")
        data, port, control = f"{home}/data", free_port(), Path(initdb).with_name("pg_ctl")

        def run(*command):
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=home, **owner)

        run(initdb, "-D", data, "-U", "team", f"--pwfile={secret}", "-A", "scram-sha-256", "-E", "UTF8")
        run(control, "-D", data, "-w", "-o", f"-h 127.0.0.1 -p {port} -k {home} -c fsync=off", "start")
        yield f"postgresql+psycopg2://team:{PASSWORD}@127.0.0.1:{port}/postgres"
        run(control, "-D", data, "-m", "immediate", "stop")


@pytest.fixture(scope="module")
def mariadb():
    """The address of an empty database, with its password. Its collation is the usual one, which ignores accents."""
    server = shutil.which("mariadbd", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    assert server, "make test-team needs MariaDB's server programs"
    with tempfile.TemporaryDirectory() as home:
        port = free_port()
        options = "--no-defaults", f"--datadir={home}/data", "--innodb-log-file-size=4M", f"--user={getpass.getuser()}"
        subprocess.run(["mariadb-install-db", *options, "--skip-test-db"], check=True, capture_output=True)
        (first := Path(home) / "first.sql").write_text(
            "CREATE DATABASE risk CHARACTER SET utf8mb4;\n"
            f"GRANT ALL ON *.* TO team@'127.0.0.1' IDENTIFIED BY '{PASSWORD}' WITH GRANT OPTION;\n"
        )
        place = "--bind-address=127.0.0.1", f"--port={port}", f"--socket={home}/socket", "--skip-name-resolve"
        with started(server, *options, *place, f"--init-file={first}", port=port):
            yield f"mysql+pymysql://team:{PASSWORD}@127.0.0.1:{port}/risk"


def copy_database(address, source, target):
    """Replace the database `target` with a copy of `source`. Their clients are cut off, and have to connect again."""
    other = sqlalchemy.make_url(address).set(database="template1")
    with sqlalchemy.create_engine(
        other, poolclass=sqlalchemy.NullPool, isolation_level="AUTOCOMMIT"
    ).connect() as admin:
        admin.exec_driver_sql(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{source}'")
        admin.exec_driver_sql(f"DROP DATABASE IF EXISTS {target} WITH (FORCE)")
        admin.exec_driver_sql(f"CREATE DATABASE {target} TEMPLATE {source}")


def mlflow_server(database, folder, port):
    """A server that keeps its artifacts in `folder`/artifacts, as a context."""
    stores = "--backend-store-uri", database, "--artifacts-destination", folder / "artifacts"
    options = "--host", "127.0.0.1", "--port", port, "--workers", 1
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    return started(sys.executable, "-m", "mlflow", "server", *stores, *options, port=port, cwd=folder, env=environment)
