"""The typed schema of every configuration key. docs/configuration.md describes them."""

from dataclasses import dataclass, field
from typing import Any

from .errors import UserError, require_choice

AUTO = "auto"
SAMPLERS = ("tpe", "grid", "random", "genetic")
BALANCES = ("oversample", "undersample", "smote", "weights", "none")
TRANSFORMS = (AUTO, "zscore", "minmax", "log", "yeo_johnson", "none")


def _require(holds: bool, key: str, value: object, needed: str) -> None:
    if not holds:
        raise UserError(f"{key}={value} is not possible: it must be {needed}.")


def _require_count(key: str, value: object, least: int) -> None:
    _require(type(value) is int and value >= least, key, value, f"a whole number of at least {least}")


def _require_share(key: str, value: float) -> None:
    _require(0 < value < 1, key, value, "between 0 and 1")


def _require_switch(key: str, value: object) -> None:
    _require(value == AUTO or isinstance(value, bool), key, value, "auto, true or false")


@dataclass
class Costs:
    false_negative: float = 1.0
    false_positive: float = 1.0

    def __post_init__(self) -> None:
        for name, cost in vars(self).items():
            _require(0 < cost < float("inf"), f"data.costs.{name}", cost, "above 0")


@dataclass
class DataConfig:
    name: str | None = None
    builtin: str | None = None
    path: str | None = None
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
        _require(self.decimal in (None, ".", ","), "data.decimal", self.decimal, "'.' or ','")
        if self.base_rate is not None:
            _require_share("data.base_rate", self.base_rate)


@dataclass
class PrepareConfig:
    impute: Any = AUTO
    missing_level: Any = AUTO
    missing_indicator: Any = AUTO
    transform: str = AUTO
    copies: Any = AUTO
    min_level_rows: int = 5
    max_levels: int = 100

    def __post_init__(self) -> None:
        for key in ("impute", "missing_level", "missing_indicator"):
            _require_switch(f"prepare.{key}", getattr(self, key))
        if not isinstance(self.copies, list):
            _require_switch("prepare.copies", self.copies)
        require_choice("prepare.transform", self.transform, TRANSFORMS)
        _require_count("prepare.min_level_rows", self.min_level_rows, 1)
        _require_count("prepare.max_levels", self.max_levels, 2)


@dataclass
class BalanceConfig:
    method: str = "oversample"
    neighbours: int = 5

    def __post_init__(self) -> None:
        require_choice("balance", self.method, BALANCES)
        _require_count("balance.neighbours", self.neighbours, 1)


@dataclass
class ModelConfig:
    name: str | None = None
    estimator: str | None = None
    params: dict[str, Any] = field(default_factory=dict)
    space: dict[str, Any] = field(default_factory=dict)
    members: dict[str, Any] = field(default_factory=dict)


@dataclass
class SelectionConfig:
    enabled: Any = AUTO
    columns: list[str] = field(default_factory=list)
    at: dict[str, Any] = field(default_factory=dict)
    objective: str | None = None
    patience: Any = AUTO
    inner_folds: int = 3

    def __post_init__(self) -> None:
        _require_switch("selection.enabled", self.enabled)
        _require_count("selection.inner_folds", self.inner_folds, 2)
        if self.patience not in (AUTO, None):
            _require_count("selection.patience", self.patience, 1)


@dataclass
class SearchConfig:
    sampler: str = "tpe"
    trials: int | None = 40
    batch: int = 8
    sample: Any = AUTO
    validation_sample: Any = AUTO
    final_sample: Any = AUTO
    trial_timeout: float | None = None
    memory_mb: int = 500
    fresh: bool = False

    def __post_init__(self) -> None:
        require_choice("search", self.sampler, SAMPLERS)
        if self.trials is not None or self.sampler != "grid":
            _require_count("search.trials", self.trials, 1)
        _require_count("search.batch", self.batch, 1)
        _require_count("search.memory_mb", self.memory_mb, 0)
        for key in ("sample", "validation_sample", "final_sample"):
            if getattr(self, key) not in (AUTO, None):
                _require_count(f"search.{key}", getattr(self, key), 20)
        if self.trial_timeout is not None:
            _require(self.trial_timeout > 0, "search.trial_timeout", self.trial_timeout, "a number of seconds above 0")


@dataclass
class ExecutorConfig:
    kind: str = "local"
    address: str | None = None

    def __post_init__(self) -> None:
        require_choice("executor", self.kind, ("local", "dask", "serial"))


@dataclass
class TrackingConfig:
    models: str = "all"

    def __post_init__(self) -> None:
        require_choice("tracking.models", self.models, ("all", "best"))


@dataclass
class Config:
    data: DataConfig = field(default_factory=DataConfig)
    model: ModelConfig = field(default_factory=ModelConfig)
    space: dict[str, Any] = field(default_factory=dict)
    search: SearchConfig = field(default_factory=SearchConfig)
    selection: SelectionConfig = field(default_factory=SelectionConfig)
    prepare: PrepareConfig = field(default_factory=PrepareConfig)
    balance: BalanceConfig = field(default_factory=BalanceConfig)
    executor: ExecutorConfig = field(default_factory=ExecutorConfig)
    tracking: TrackingConfig = field(default_factory=TrackingConfig)
    objective: str | None = None
    threshold: Any = "native"
    label: str | None = None
    seed: int = 0
    folds: int = 10
    test_size: float = 0.2
    workers: int | None = None

    def __post_init__(self) -> None:
        _require(0 <= self.seed < 2**31, "seed", self.seed, "a whole number from 0 to 2147483647")
        _require_count("folds", self.folds, 2)
        _require_share("test_size", self.test_size)
        if self.workers is not None:
            _require_count("workers", self.workers, 1)
        if self.executor.kind == "serial" and self.search.trial_timeout:
            raise UserError("search.trial_timeout needs workers that can be stopped. Remove executor=serial.")
        probability = isinstance(self.threshold, float) and 0 < self.threshold < 1
        named = self.threshold in ("native", "f1", "cost")
        _require(
            named or probability, "threshold", self.threshold, "native, f1, cost, or a probability between 0 and 1"
        )


@dataclass
class Gates:
    alpha: float = 0.01
    max_calibration_error: float = 0.03
    champion_alpha: float = 0.05
    min_shared_rows: int = 30
    max_reload_difference: float = 1e-9

    def __post_init__(self) -> None:
        _require_share("gates.alpha", self.alpha)
        _require_share("gates.champion_alpha", self.champion_alpha)


@dataclass
class MonitorLimits:
    alpha: float = 0.02
    max_psi: float = 0.1
    max_missing_change: float = 0.05
    max_unseen_share: float = 0.05
    max_performance_drop: float = 0.03
    max_rate_gap: float = 0.02

    def __post_init__(self) -> None:
        _require_share("monitor.alpha", self.alpha)


@dataclass
class Limits:
    gates: Gates = field(default_factory=Gates)
    monitor: MonitorLimits = field(default_factory=MonitorLimits)
