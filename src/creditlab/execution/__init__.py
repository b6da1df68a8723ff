"""Where units of work run."""

from pathlib import Path

from ..config import ExecutorConfig
from .executor import Executor, WorkerLost

__all__ = ["Executor", "WorkerLost", "make_executor"]


def make_executor(config: ExecutorConfig, workers: int | None, scratch: Path) -> Executor:
    """Create the configured executor. `workers` (None for one on each core) and `scratch` apply to the local kind."""
    if config.kind == "dask":
        from .cluster import DaskExecutor

        return DaskExecutor(config.address)
    if config.kind == "serial":
        from .serial import SerialExecutor

        return SerialExecutor()
    from .local import LocalExecutor

    return LocalExecutor(workers, scratch)
