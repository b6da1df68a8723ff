"""Process-wide settings that only the command makes. The Python functions leave their caller's process as it is."""

import atexit
import gc
import io
import logging
import os
import signal
import sys
import warnings
from typing import Any

from ..data.sources.credentials import redact
from ..errors import Notice
from ..tracking.store.environment import mlflow_variables


def set_up_process(verbose: bool) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # For the whole process, since the UI's server inherits them.
    os.environ.update(mlflow_variables())
    if verbose:
        _log_to_stderr()
    else:
        _silence_libraries()
    _show_notices()
    # This process mostly waits for the workers, and its idle BLAS threads would spin on their cores.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    # Imports and MLflow make millions of objects; collecting every 700 takes a fifth of a short search.
    gc.set_threshold(50_000)
    # Nor need they be collected as the process ends, which takes over a second.
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def _silence_libraries() -> None:
    warnings.simplefilter("ignore")
    logging.getLogger().addHandler(logging.NullHandler())
    os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "CRITICAL")


def _show_notices() -> None:
    show_others = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        if category is Notice:
            print(f"creditlab: {message}", file=sys.stderr)
        else:
            show_others(message, category, *place, **more)

    warnings.simplefilter("always", Notice)
    warnings.showwarning = show


def _log_to_stderr() -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Redacting("%(asctime)s %(levelname)s %(name)s: %(message)s", "%H:%M:%S"))
    logging.getLogger().addHandler(handler)
    logging.getLogger("creditlab").setLevel(logging.DEBUG)
    logging.captureWarnings(True)
    # MLflow's own handler would print addresses with their passwords.
    os.environ["MLFLOW_CONFIGURE_LOGGING"] = "false"


class _Redacting(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))
