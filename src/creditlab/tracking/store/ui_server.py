"""Running MLflow's UI."""

import os
import socket
import subprocess
import sys
from contextlib import suppress

import psutil

from ...errors import CreditlabError, UserError
from ...invocation import option
from .client import Store


def require_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, OverflowError) as error:
        raise UserError(
            f"Cannot listen on {host}:{port} ({error}). Change {option('port')} or {option('host')}."
        ) from None


def run_ui(store: Store, host: str, port: int) -> None:
    """Run the UI until it is stopped. It is a child process, since Windows cannot replace a process by another."""
    settings = {
        "MLFLOW_BACKEND_STORE_URI": store.tracking_uri,
        "MLFLOW_REGISTRY_STORE_URI": store.registry_uri,
        # The registry looks up a logged model at this address.
        "MLFLOW_TRACKING_URI": store.tracking_uri,
        # Its defaults start 16 processes and take 2.8 GB.
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "PYTHONWARNINGS": "ignore",
    }
    options = ["--host", host, "--port", str(port), "--workers", "1", "--uvicorn-opts", "--log-level critical"]
    server = subprocess.Popen([sys.executable, "-m", "mlflow", "server", *options], env=os.environ | settings)
    try:
        status = server.wait()
    except KeyboardInterrupt:
        _stop_with_children(server.pid)
        return
    if status:
        raise CreditlabError(f"MLflow's UI ended with status {status}.")


def _stop_with_children(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        server = psutil.Process(pid)
        family = [server, *server.children(recursive=True)]
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
        psutil.wait_procs(family, timeout=10)
