"""MLflow's UI and its scoring server."""

import os
import socket
import sys
from pathlib import Path
from typing import NoReturn

from ..errors import UserError
from .registry import load_as_served


def require_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, OverflowError) as error:
        raise UserError(f"Cannot listen on {host}:{port} ({error}). Choose another with --port or --host.") from None


def become_ui(uri: str, host: str, port: int) -> NoReturn:
    """Replace this process, so that stopping it stops the server."""
    # Its defaults start 16 processes and take 2.8 GB.
    settings = {
        "MLFLOW_BACKEND_STORE_URI": uri,
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "PYTHONWARNINGS": "ignore",
    }
    options = ["--host", host, "--port", str(port), "--workers", "1", "--uvicorn-opts", "--log-level critical"]
    sys.stdout.flush()
    os.execve(sys.executable, [sys.executable, "-m", "mlflow", "server", *options], os.environ | settings)


def serve(folder: Path, host: str, port: int) -> None:
    import uvicorn
    from mlflow.pyfunc import scoring_server

    uvicorn.run(scoring_server.init(load_as_served(folder)), host=host, port=port, log_level="warning")
