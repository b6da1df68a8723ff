"""A gate's result."""

import math
from dataclasses import dataclass, field
from typing import Literal

Result = Literal["passed", "FAILED", "not judged"]
PASSED: Result = "passed"
FAILED: Result = "FAILED"
NOT_JUDGED: Result = "not judged"


@dataclass(frozen=True)
class Gate:
    name: str
    result: Result
    figure: str  # what was seen, in words
    limit: str = ""
    evidence: dict[str, float] = field(default_factory=dict)  # the numbers behind the two
    required: bool = False  # without a judgement here, there is no promotion

    @property
    def refuses(self) -> bool:
        return self.result == FAILED or (self.result == NOT_JUDGED and self.required)


def judged(name: str, holds: bool, figure: str, limit: str, **evidence: float) -> Gate:
    numbers = {key: float(number) for key, number in evidence.items() if math.isfinite(number)}
    return Gate(name, PASSED if holds else FAILED, figure, limit, numbers)
