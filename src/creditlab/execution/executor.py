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
    """Runs functions on workers.

    `share` and `derive` return handles, which only this executor understands. A handle may stand among the `args` of
    `derive` or `call`, though not inside a list or another container, and the function then receives its value.
    Functions, arguments and results must pickle, and a function must not change a shared value.
    """

    def __init__(self, slots: int) -> None:
        """Start `slots` threads for the jobs of `each`, which should be enough to keep every worker busy."""
        self._threads = ThreadPoolExecutor(slots, thread_name_prefix="creditlab")

    @abstractmethod
    def share(self, value: Any) -> Any:
        """Send `value` to the workers once, and return its handle."""

    @abstractmethod
    def derive(self, function: Callable[..., Any], *args: Any) -> Any:
        """Return a handle to `function(*args)`, which stays with the workers.

        What the function raises comes from here or, on a cluster, from the first call that uses the handle.
        """

    @abstractmethod
    def call(self, function: Callable[..., R], *args: Any, timeout: float | None = None) -> R:
        """Run `function(*args)` on a worker, wait, and return its result or raise what it raised.

        Raises `WorkerLost` if the worker dies or takes over `timeout` seconds, after which the executor still works.
        The serial executor has no worker to abandon, and ignores `timeout`. Several threads may call at once.
        """

    def release(self) -> None:  # noqa: B027
        """Forget every shared and derived value. Their handles must not be used again."""

    def each(self, job: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """Return `job(item)` for each of `items`, in their order.

        Jobs run in threads of this process and need not pickle. They hand their heavy work to `call` or `derive`.
        """
        return list(self._threads.map(job, items))

    def close(self) -> None:
        """Drop the jobs that have not begun, and stop the workers that this executor started."""
        self._threads.shutdown(wait=False, cancel_futures=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def set_up_worker(show_warnings: bool = False) -> None:
    """Limit a worker to one thread, which avoids oversubscribing the cores and fixes the order of sums."""
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be limited)
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)
    if not show_warnings:
        warnings.simplefilter("ignore")
