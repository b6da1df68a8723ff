"""The `data.` keys. docs/configuration.md describes them."""

from dataclasses import dataclass, field
from typing import Any

from ..errors import UserError
from .missing_codes import EVERY_COLUMN, as_missing_codes, by_column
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
    missing: Any = None  # becomes `MissingCodes`; OmegaConf has no type for a list or a mapping
    not_missing: list[str] = field(default_factory=list)

    target: str | None = None
    task: str | None = None
    positive: list[str] = field(default_factory=list)
    negative: list[str] = field(default_factory=list)
    positive_is: str | None = None
    merge_classes: dict[str, Any] = field(default_factory=dict)
    drop_classes: list[str] = field(default_factory=list)
    event_time: str | None = None
    entry_time: str | None = None  # the loan's age when it was first observed
    competing: list[str] = field(default_factory=list)  # the labels of the exits that are not default
    times: list[float] = field(default_factory=list)
    base_rate: float | None = None
    costs: Costs = field(default_factory=Costs)

    id: str | None = None
    group: str | None = None
    fold: str | None = None
    time: str | None = None
    time_gap: str | None = None
    test: str | None = None
    sampled: bool | None = None  # whether `test` was sampled like the training rows
    mature: bool | None = None  # whether the blank outcomes of `test` will never be known
    rejects: str | None = None  # a file of declined applicants
    declined: str | None = None  # or a condition that marks them
    declined_share: float | None = None  # of all applicants, if the rows and weights do not show it
    weight: str | None = None
    benchmark: list[str] = field(default_factory=list)
    protected: Any = None  # a name, a list of names, or names mapped to their cuts
    ordinal: dict[str, Any] = field(default_factory=dict)
    exposure: str | None = None
    loss_rate: str | None = None  # a number or a column, as is the next
    margin: str | None = None
    drop: list[str] = field(default_factory=list)
    nominal: list[str] = field(default_factory=list)
    numeric: list[str] = field(default_factory=list)
    accept: list[str] = field(default_factory=list)
    derive: dict[str, Any] = field(default_factory=dict)  # a formula for each new feature
    exclude: dict[str, Any] = field(default_factory=dict)  # a condition for each label

    def __post_init__(self) -> None:
        self.missing = as_missing_codes(self.missing)
        require(self.decimal in (None, ".", ","), "data.decimal", self.decimal, "'.' or ','")
        require(self.positive_is in (None, "bad", "good"), "data.positive_is", self.positive_is, "bad or good")
        if self.base_rate is not None:
            require_share("data.base_rate", self.base_rate)
        require(all(time >= 0 for time in self.times), "data.times", self.times, "times of 0 or more")
        if self.rejects and self.declined:
            raise UserError("data.rejects and data.declined both give the declined applicants. Remove one.")
        if self.declined_share is not None:
            require_share("data.declined_share", self.declined_share)
            if not self.has_declined:
                raise UserError("data.declined_share needs the declined applicants, in data.rejects or data.declined.")
        elif self.has_declined and self.base_rate is not None:
            raise UserError(
                "With data.base_rate the rows are a sample, so they do not show how many were declined. "
                "Give that share of all applicants in data.declined_share."
            )
        if self.time_gap is not None and not self.time:
            raise UserError("data.time_gap needs data.time: the column that puts the rows in time order.")
        if self.fold and self.time:
            raise UserError(
                "data.fold and data.time both give the folds. Remove one. For a later test period, use data.test."
            )
        profit_keys = {"exposure": self.exposure, "loss_rate": self.loss_rate, "margin": self.margin}
        lacking = [f"data.{key}" for key, value in profit_keys.items() if value is None]
        if 0 < len(lacking) < len(profit_keys):
            raise UserError(f"Profit needs {' and '.join(lacking)} too, as in data.loss_rate=0.6 data.margin=0.08.")
        for key, formulas in (("derive", self.derive), ("exclude", self.exclude)):
            for name, text in formulas.items():
                needed = "a formula. In a YAML file, give each formula a line of its own"
                require(
                    isinstance(text, str) and bool(text.strip() and name.strip()), f"data.{key}.{name}", text, needed
                )
        for name, order in self.ordinal.items():
            is_order = isinstance(order, list) and len(order) > 1
            require(
                is_order,
                f"data.ordinal.{name}",
                order,
                "a list of two or more categories",
            )
        for name, cuts in self.protected_cuts.items():
            numbers = isinstance(cuts, list) and all(type(cut) in (int, float) for cut in cuts)
            require(numbers, f"data.protected.{name}", cuts, "a list of cut points (numbers)")

    @property
    def has_declined(self) -> bool:
        return bool(self.rejects or self.declined)

    @property
    def protected_cuts(self) -> dict[str, list[float]]:
        """The user's cut points for each protected column, which may be an empty list."""
        if isinstance(self.protected, dict):
            return {str(name): cuts or [] for name, cuts in self.protected.items()}
        if self.protected is None:
            return {}
        return {str(name): [] for name in (self.protected if isinstance(self.protected, list) else [self.protected])}

    def missing_in(self, column: str) -> list[str]:
        """Return the user's codes that mean missing in a column."""
        codes = by_column(self.missing)
        return [*codes.get(EVERY_COLUMN, []), *codes.get(column, [])]

    def file_keys(self) -> dict[str, Any]:
        """Return the keys for reading the file that the user set. A model remembers them for scoring."""
        keys = {name: getattr(self, name) for name in ("header", "sheet", "separator", "encoding")}
        return {name: value for name, value in keys.items() if value is not None}
