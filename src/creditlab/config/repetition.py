"""What `run --repeat` asks for. Everything that fixes a number comes from the stored search instead."""

from dataclasses import dataclass, field
from typing import Any

from .run import ExecutorConfig


@dataclass(frozen=True)
class Repetition:
    run: str  # a search's id, or its first characters
    data: dict[str, Any] = field(default_factory=dict)  # where the data is today, by the names of `DataConfig`
    executor: ExecutorConfig = field(default_factory=ExecutorConfig)
    workers: int | None = None
