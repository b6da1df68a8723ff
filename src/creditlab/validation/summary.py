"""What a finished search says of itself: the one artifact that comparing and promoting start from."""

import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Self

from ..data.checks.finding import Finding
from ..errors import UserError
from ..metrics.significance import Estimate
from ..tasks import Task, task_from_plain

FORMAT_VERSION = 1
SUMMARY_FILE = "summary.json"


@dataclass(frozen=True)
class Performance:
    cv: dict[str, float]  # the winner's mean over folds
    cv_std: dict[str, float]
    corrected: dict[str, Estimate]
    folds: dict[str, list[float]]  # their mean is the corrected figure
    test: dict[str, float]
    test_intervals: dict[str, Estimate]

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        estimates: dict[str, Any] = {
            key: {name: Estimate(**one) for name, one in plain[key].items()} for key in ("corrected", "test_intervals")
        }
        return cls(**plain | estimates)


@dataclass(frozen=True)
class Summary:
    run_id: str
    label: str
    family: str
    objective: str
    params: dict[str, Any]
    columns: list[str] | None
    trials: int
    failed_trials: int
    threshold: float | None
    figures: Performance
    baseline: Performance
    guess: dict[str, float]
    valid_to_train: float
    split_id: str
    split: str  # in words
    task_settings: dict[str, Any]
    target: dict[str, Any]
    profile: dict[str, Any]
    findings: list[Finding]
    notes: list[str]
    command: str
    importance: dict[str, float] = field(default_factory=dict)
    charts: list[dict[str, Any]] = field(default_factory=list)
    exhibits: list[dict[str, str]] = field(default_factory=list)
    format_version: int = FORMAT_VERSION

    @cached_property
    def task(self) -> Task:
        return task_from_plain(self.task_settings)

    @property
    def name(self) -> str:
        return self.profile["name"]

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self), ensure_ascii=False).encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        plain = json.loads(content)
        if plain["format_version"] > FORMAT_VERSION:
            raise UserError(f"The run {plain['run_id']} was made by a later creditlab. Upgrade to read it.")
        figures = {key: Performance.from_plain(plain[key]) for key in ("figures", "baseline")}
        return cls(**plain | figures | {"findings": [Finding(**finding) for finding in plain["findings"]]})
