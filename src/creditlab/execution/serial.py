"""Everything in this process: for a debugger, and for tables too small to be worth starting workers."""

import warnings
from collections.abc import Callable, Iterable
from typing import Any, Literal

from threadpoolctl import ThreadpoolController

from ..logs import debugging
from .executor import Executor, R, T


class SerialExecutor(Executor):
    def __init__(self) -> None:
        super().__init__(1)
        self._pools = ThreadpoolController()

    def share(self, value: Any) -> Any:
        return value

    def derive(self, function: Callable[..., Any], *args: Any) -> Any:
        return function(*args)

    def call(self, function: Callable[..., R], *args: Any, timeout: float | None = None) -> R:
        return function(*args)

    def each(self, job: Callable[[T], R], items: Iterable[T]) -> list[R]:
        action: Literal["ignore"] | None = None if debugging() else "ignore"
        with self._pools.limit(limits=1), warnings.catch_warnings(action=action):
            return [job(item) for item in items]
