"""The `data.` keys. docs/data.md describes them."""

from dataclasses import dataclass, field
from typing import Any

from .rules import require, require_share


@dataclass
class Costs:
    false_negative: float = 1.0
    false_positive: float = 1.0

    def __post_init__(self) -> None:
        for name, cost in vars(self).items():
            require(0 < cost < float("inf"), f"data.costs.{name}", cost, "above 0")


@dataclass
class DataConfig:
    name: str | None = None
    builtin: str | None = None
    path: str | None = None
    url: str | None = field(default=None, repr=False)  # it may hold a password
    query: str | None = None
    header: bool | None = None
    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    day_first: bool | None = None
    missing: list[str] = field(default_factory=list)
    not_missing: list[str] = field(default_factory=list)

    target: str | None = None
    task: str | None = None
    positive: list[str] = field(default_factory=list)
    negative: list[str] = field(default_factory=list)
    merge_classes: dict[str, Any] = field(default_factory=dict)
    drop_classes: list[str] = field(default_factory=list)
    event_time: str | None = None
    times: list[float] = field(default_factory=list)
    base_rate: float | None = None
    costs: Costs = field(default_factory=Costs)

    id: str | None = None
    group: str | None = None
    time: str | None = None
    drop: list[str] = field(default_factory=list)
    nominal: list[str] = field(default_factory=list)
    numeric: list[str] = field(default_factory=list)
    accept: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        require(self.decimal in (None, ".", ","), "data.decimal", self.decimal, "'.' or ','")
        if self.base_rate is not None:
            require_share("data.base_rate", self.base_rate)

    def file_keys(self) -> dict[str, Any]:
        """Those that were given for reading the file's layout, which a model remembers."""
        keys = {name: getattr(self, name) for name in ("header", "sheet", "separator", "encoding")}
        return {name: value for name, value in keys.items() if value is not None}
