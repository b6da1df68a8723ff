"""The time limit of a command."""

import math
import time
from dataclasses import dataclass, field


class OutOfTime(Exception):
    """The current work was abandoned at the deadline."""


@dataclass
class Deadline:
    """A time limit that applies only once there is a model to report, so that a command never ends with nothing."""

    seconds: float | None = None
    has_answer: bool = False
    _started: float = field(default_factory=time.monotonic)

    @property
    def passed(self) -> bool:
        return self.has_answer and time.monotonic() - self._started > (self.seconds or math.inf)

    def check(self) -> None:
        if self.passed:
            raise OutOfTime
