"""The limits of `promote`, `recalibrate` and `monitor`."""

from dataclasses import dataclass, field

from .rules import require, require_share


@dataclass
class Gates:
    alpha: float = 0.01
    max_calibration_error: float = 0.03
    champion_alpha: float = 0.05
    min_shared_rows: int = 30
    max_reload_difference: float = 1e-9
    min_positives: int = 20
    max_odds_ratio: float = 1.25
    max_relative_calibration_error: float = 0.2
    benchmark_alpha: float = 0.05
    min_impact_ratio: float | None = None
    max_level_gap: float = 0.2
    max_approval_change: float = 0.05
    max_odds_shift: float = 3.0
    second_approver: bool | None = None  # None keeps the registered model's setting

    def __post_init__(self) -> None:
        require_share("gates.alpha", self.alpha)
        require_share("gates.champion_alpha", self.champion_alpha)
        require_share("gates.benchmark_alpha", self.benchmark_alpha)
        require(self.max_approval_change >= 0, "gates.max_approval_change", self.max_approval_change, "0 or more")
        require(self.max_odds_shift >= 1, "gates.max_odds_shift", self.max_odds_shift, "a factor of 1 or more")
        if self.min_impact_ratio is not None:
            require_share("gates.min_impact_ratio", self.min_impact_ratio)


@dataclass
class MonitorLimits:
    alpha: float = 0.02
    max_psi: float = 0.1
    max_missing_change: float = 0.05
    max_unseen_share: float = 0.05
    max_performance_drop: float = 0.03
    max_rate_gap: float = 0.02
    min_rows: int = 100
    max_out_of_range_share: float = 0.05
    max_odds_ratio: float = 1.25
    max_relative_rate_gap: float = 0.5
    max_level_gap: float = 0.2
    booked_alpha: float = 0.07

    def __post_init__(self) -> None:
        require_share("monitor.alpha", self.alpha)
        require_share("monitor.booked_alpha", self.booked_alpha)


@dataclass
class Limits:
    gates: Gates = field(default_factory=Gates)
    monitor: MonitorLimits = field(default_factory=MonitorLimits)
