"""The keys of a search. docs/configuration.md describes them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..errors import UserError, require_choice
from .data import Costs, DataConfig
from .rules import AUTO, require, require_count, require_switch

SAMPLERS = ("tpe", "grid", "random", "genetic")
BALANCES = ("oversample", "undersample", "smote", "weights", "sampler", "none")
INFERENCES = ("none", "fuzzy", "parcelling", "reweighting")
THRESHOLDS = (AUTO, "profit", "cost", "rate", "f1", "native")
BUDGETS = ("full", "token", AUTO)
TRANSFORMS = (AUTO, "zscore", "minmax", "log", "yeo_johnson", "none")


@dataclass
class PrepareConfig:
    impute: Any = AUTO
    missing_level: Any = AUTO
    missing_indicator: Any = AUTO
    transform: str = AUTO
    copies: Any = AUTO
    min_level_rows: int = 5
    max_levels: int = 100
    clip: Any = AUTO
    target_encoding: Any = AUTO
    max_features: int | None = None

    def __post_init__(self) -> None:
        for key in ("impute", "missing_level", "missing_indicator", "clip", "target_encoding"):
            require_switch(f"prepare.{key}", getattr(self, key))
        if not isinstance(self.copies, list):
            require_switch("prepare.copies", self.copies)
        require_choice("prepare.transform", self.transform, TRANSFORMS)
        require_count("prepare.min_level_rows", self.min_level_rows, 1)
        require_count("prepare.max_levels", self.max_levels, 2)
        if self.max_features is not None:
            require_count("prepare.max_features", self.max_features, 1)


@dataclass
class BalanceConfig:
    method: str = "oversample"
    neighbours: int = 5
    ratio: float = 1.0  # of each smaller class to the largest, after balancing
    sampler: dict[str, Any] = field(default_factory=dict)  # an imbalanced-learn sampler, with `_target_`

    def __post_init__(self) -> None:
        require_choice("balance", self.method, BALANCES)
        if self.sampler:
            self.method = "sampler"
        if self.method == "sampler" and "_target_" not in self.sampler:
            raise UserError("Name the sampler, as in balance.sampler._target_=imblearn.over_sampling.ADASYN.")
        if self.sampler and self.ratio != 1:
            raise UserError("balance.ratio does not apply to a sampler. Use balance.sampler.sampling_strategy.")
        require_count("balance.neighbours", self.neighbours, 1)
        is_ratio = type(self.ratio) in (int, float) and 0 < self.ratio <= 1
        require(is_ratio, "balance.ratio", self.ratio, "above 0, and at most 1")

    @property
    def text(self) -> str:
        """The balancing as the keys that set it."""
        if self.sampler:
            return " ".join(f"balance.sampler.{name}={value}" for name, value in self.sampler.items())
        has_ratio = self.ratio != 1 and self.method != "none"
        return f"balance={self.method}" + (f" balance.ratio={self.ratio:g}" if has_ratio else "")


@dataclass
class InferenceConfig:
    method: str = "none"
    odds: float = 2.0  # how many times as risky as they look the declined are assumed to be

    def __post_init__(self) -> None:
        require_choice("inference", self.method, INFERENCES)
        require(0 < self.odds <= 100, "inference.odds", self.odds, "above 0, and at most 100")

    @property
    def text(self) -> str:
        """The inference as the keys that set it."""
        has_odds = self.method in ("fuzzy", "parcelling")
        return f"inference={self.method}" + (f" inference.odds={self.odds:g}" if has_odds else "")


@dataclass
class ModelConfig:
    name: str | None = None
    estimator: Any = None  # an import path, or a tree with `_target_`
    input: str = "matrix"
    params: dict[str, Any] = field(default_factory=dict)
    space: dict[str, Any] = field(default_factory=dict)
    members: dict[str, Any] = field(default_factory=dict)
    code: list[str] = field(default_factory=list)  # as the top-level key, for this model's file

    def __post_init__(self) -> None:
        require_choice("model.input", self.input, ("matrix", "frame"))


@dataclass
class SelectionConfig:
    enabled: Any = AUTO
    columns: list[str] = field(default_factory=list)
    at: dict[str, Any] = field(default_factory=dict)
    objective: str | None = None
    patience: Any = AUTO
    inner_folds: int = 3

    def __post_init__(self) -> None:
        require_switch("selection.enabled", self.enabled)
        require_count("selection.inner_folds", self.inner_folds, 2)
        if self.patience not in (AUTO, None):
            require_count("selection.patience", self.patience, 1)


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
    budget: str = "full"
    prune: bool = False
    time_limit: float | None = None
    total_trials: int | None = None

    def __post_init__(self) -> None:
        require_choice("search", self.sampler, SAMPLERS)
        if self.trials is not None or self.sampler != "grid":
            require_count("search.trials", self.trials, 1)
        require_count("search.batch", self.batch, 1)
        require_count("search.memory_mb", self.memory_mb, 0)
        for key in ("sample", "validation_sample", "final_sample"):
            if getattr(self, key) not in (AUTO, None):
                require_count(f"search.{key}", getattr(self, key), 20)
        for key in ("trial_timeout", "time_limit"):
            if (seconds := getattr(self, key)) is not None:
                require(seconds > 0, f"search.{key}", seconds, "a number of seconds above 0")
        if self.total_trials is not None:
            require_count("search.total_trials", self.total_trials, 1)
        require_choice("search.budget", self.budget, BUDGETS)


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
    inference: InferenceConfig = field(default_factory=InferenceConfig)
    executor: ExecutorConfig = field(default_factory=ExecutorConfig)
    tracking: TrackingConfig = field(default_factory=TrackingConfig)
    metric: dict[str, Any] = field(default_factory=dict)  # the user's own, by name: `function` and `direction`
    code: list[str] = field(default_factory=list)
    tags: dict[str, Any] = field(default_factory=dict)
    note: str | None = None
    objective: str | None = None
    threshold: Any = AUTO
    label: str | None = None
    seed: int = 0
    folds: int = 10
    repeats: int = 1
    outer_folds: int | None = None
    test_size: float = 0.2
    workers: int | None = None

    def __post_init__(self) -> None:
        require(0 <= self.seed < 2**31, "seed", self.seed, "a whole number from 0 to 2147483647")
        require_count("folds", self.folds, 2)
        require_count("repeats", self.repeats, 1)
        if self.outer_folds is not None:
            require_count("outer_folds", self.outer_folds, 2)
        if self.repeats > 1 and (self.data.fold or self.data.time):
            key = "data.fold" if self.data.fold else "data.time"
            raise UserError(f"{key} fixes the folds, so every repeat would be the same. Remove repeats.")
        if self.outer_folds and self.search.time_limit:
            raise UserError(
                "outer_folds repeats one and the same search, whose length search.time_limit leaves open. "
                "Limit it with search.trials or search.total_trials instead."
            )
        require(0 <= self.test_size < 1, "test_size", self.test_size, "from 0 to under 1")
        if self.workers is not None:
            require_count("workers", self.workers, 1)
        if self.executor.kind == "serial" and self.search.trial_timeout:
            raise UserError("search.trial_timeout needs workers that can be stopped. Remove executor=serial.")
        if self.inference.method != "none" and not self.data.has_declined:
            raise UserError(f"inference={self.inference.method} needs data.rejects=FILE or data.declined=CONDITION.")
        if "profit" in (self.objective, self.threshold) and self.data.exposure is None:
            raise UserError("Profit needs data.exposure=COLUMN, data.loss_rate and data.margin.")
        probability = isinstance(self.threshold, float) and 0 < self.threshold < 1
        named = self.threshold in THRESHOLDS
        require(
            named or probability,
            "threshold",
            self.threshold,
            f"{', '.join(THRESHOLDS)}, or a probability between 0 and 1",
        )

    def with_trial(self, params: Mapping[str, Any]) -> "Config":
        """Return this configuration with the `prepare.` and `balance.` keys that a trial's parameters set."""

        def within(section: str) -> dict[str, Any]:
            return {key.removeprefix(section): value for key, value in params.items() if key.startswith(section)}

        balance = {key: value for key, value in within("balance.").items() if not key.startswith("sampler.")}
        has_sampler = balance.get("method", "sampler") == "sampler"
        balance["sampler"] = self.balance.sampler | within("balance.sampler.") if has_sampler else {}
        prepare = replace(self.prepare, **within("prepare."))
        return replace(self, prepare=prepare, balance=replace(self.balance, **balance))

    @property
    def threshold_rule(self) -> str | float:
        """The rule that sets the cut-off. `auto` becomes the best rule that the data's keys allow."""
        if self.threshold != AUTO:
            return self.threshold
        if self.data.exposure is not None:
            return "profit"
        return "rate" if self.data.costs == Costs() else "cost"
