"""The same units of work on a Dask cluster."""

import pickle
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack
from importlib.metadata import version
from typing import Any

from ..errors import CreditlabError, UserError
from ..logs import quieted
from .executor import Executor, R, WorkerLost, set_up_worker

_CONNECT_SECONDS = 5
_DESERTED_SECONDS = 60


class DaskExecutor(Executor):
    def __init__(self, address: str | None) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise UserError("executor=dask needs the dask extra. In a checkout, run: pip install '.[dask]'") from None
        if not address:
            raise UserError("executor=dask needs the scheduler's address, as in executor.address=tcp://127.0.0.1:8786.")
        with ExitStack() as opened:
            opened.enter_context(quieted("distributed"))
            try:
                self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError):
                raise UserError(
                    f"No Dask scheduler answers at {address}. Start one, or correct executor.address."
                ) from None
            opened.callback(self._client.close)
            self._check_workers(address)
            self._on_close = opened.pop_all()
        super().__init__(sum(self._client.nthreads().values()) + 1)

    def _check_workers(self, address: str) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError:
            raise UserError(
                f"The scheduler at {address} has no workers. Start some with: dask worker {address}"
            ) from None

        # Defined here so that it travels by value, to processes that may not have creditlab.
        def installed() -> str | None:
            from importlib.metadata import version
            from importlib.util import find_spec

            return version("creditlab") if find_spec("creditlab") else None

        found = self._client.run(installed) | {"The scheduler": self._client.run_on_scheduler(installed)}
        ours = version("creditlab")
        for name, theirs in found.items():
            if theirs != ours:
                has = f"creditlab {theirs}" if theirs else "no creditlab"
                raise UserError(f"{name} has {has}. Install creditlab {ours} there.")

    def share(self, value: Any) -> Any:
        # Scattered data dies with the one worker that Dask leaves it on. As a task, the scheduler can make it again.
        return self._client.submit(pickle.loads, pickle.dumps(value), pure=False)

    def derive(self, function: Callable[..., Any], *args: Any) -> Any:
        return self._client.submit(_within, None, function, *args, pure=False)

    def call(self, function: Callable[..., R], *args: Any, timeout: float | None = None) -> R:
        from distributed import KilledWorker

        future = self._client.submit(_within, timeout, function, *args, pure=False)
        try:
            while True:
                try:
                    return future.result(_DESERTED_SECONDS)
                except TimeoutError:
                    if not self._client.nthreads():
                        raise CancelledError from None
        except KilledWorker:
            raise WorkerLost("its worker died") from None
        except (CancelledError, OSError):
            raise CreditlabError(
                "The Dask cluster went away or lost all its workers. Run the same command again to continue."
            ) from None

    def close(self) -> None:
        super().close()
        self._on_close.close()


_set_up = threading.Event()


def _within(timeout: float | None, function: Callable[..., R], *args: Any) -> R:
    """Run a function on a Dask worker. Work past its time limit is only abandoned, since a thread cannot be killed."""
    if not _set_up.is_set():
        set_up_worker()
        _set_up.set()
    if timeout is None:
        return function(*args)
    result: Future[R] = Future()

    def work() -> None:
        try:
            result.set_result(function(*args))
        except BaseException as error:  # noqa: BLE001  (raised again by result.result)
            result.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    try:
        return result.result(timeout)
    except TimeoutError:
        raise WorkerLost(f"it passed search.trial_timeout={timeout} s") from None
