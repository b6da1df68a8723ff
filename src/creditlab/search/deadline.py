"""The time limit of a command."""

import math
import time
from dataclasses import dataclass, field


class OutOfTime(Exception):
    """The work in hand was given up at the deadline."""


@dataclass
class Deadline:
    """It holds only once there is an answer to give, so a command never ends with nothing."""

    seconds: float | None = None
    has_answer: bool = False
    _started: float = field(default_factory=time.monotonic)

    @property
    def passed(self) -> bool:
        return self.has_answer and time.monotonic() - self._started > (self.seconds or math.inf)

    def check(self) -> None:
        if self.passed:
            raise OutOfTime
