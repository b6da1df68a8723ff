"""The contract of an executor."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self, TypeVar

T = TypeVar("T")
R = TypeVar("R")


class WorkerLost(Exception):
    """A worker died, or passed its time limit."""


class Executor(ABC):
    """Handles from `share` and `derive` may stand among the arguments of a call, which receives their values."""

    def __init__(self, slots: int) -> None:
        self._threads = ThreadPoolExecutor(slots, thread_name_prefix="creditlab")

    @abstractmethod
    def share(self, value: Any) -> Any:
        """Send a value to the workers once."""

    @abstractmethod
    def derive(self, function: Callable[..., Any], *args: Any) -> Any:
        """Compute a value that stays with the workers."""

    @abstractmethod
    def call(self, function: Callable[..., R], *args: Any, timeout: float | None = None) -> R:
        """Run on a worker and wait, or raise `WorkerLost`."""

    def release(self) -> None:  # noqa: B027
        """Forget every shared value."""

    def each(self, job: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """Run jobs that call workers, as many at once as keeps all of them busy."""
        return list(self._threads.map(job, items))

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def quiet_single_threaded() -> None:
    """Set up a worker. One thread each keeps cores from being oversubscribed, and sums in one order."""
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be limited)
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)
    warnings.simplefilter("ignore")
