"""The typed schema of every configuration key."""

from .data import Costs, DataConfig
from .job import Job
from .limits import Gates, Limits, MonitorLimits
from .rules import AUTO
from .run import (
    BALANCES,
    SAMPLERS,
    BalanceConfig,
    Config,
    ExecutorConfig,
    InferenceConfig,
    ModelConfig,
    PrepareConfig,
    SearchConfig,
    SelectionConfig,
)

__all__ = [
    "AUTO",
    "BALANCES",
    "SAMPLERS",
    "BalanceConfig",
    "Config",
    "Costs",
    "DataConfig",
    "ExecutorConfig",
    "Gates",
    "InferenceConfig",
    "Job",
    "Limits",
    "ModelConfig",
    "MonitorLimits",
    "PrepareConfig",
    "SearchConfig",
    "SelectionConfig",
]
