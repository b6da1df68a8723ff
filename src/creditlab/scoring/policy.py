"""What a lender decides about a two-class model, and may change without a new search."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit, logit

from .boundaries import highest_in_grade
from .columns import BadInput
from .decisions import DecisionRules
from .outputs import BinaryOutput, Columns, decided, log_odds
from .values import name_key

POLICY_FORMAT = 3


@dataclass(frozen=True)
class PointsScale:
    """The scale that converts between a scorecard's points and odds."""

    base_score: float
    base_odds: float  # negatives to one positive, at `base_score`
    points_to_double: float

    def log_odds(self, points: np.ndarray | float) -> np.ndarray:
        return (self.base_score - points) * np.log(2) / self.points_to_double - np.log(self.base_odds)

    def points(self, odds: np.ndarray | float) -> np.ndarray:
        """Return the inverse of `log_odds`, not rounded."""
        return self.base_score - (odds + np.log(self.base_odds)) * self.points_to_double / np.log(2)


@dataclass(frozen=True)
class Recalibration:
    """The log-odds become `slope` times the search's own, plus `shift`."""

    slope: float
    shift: float
    error: float  # the standard error of the recalibrated rate, in log-odds; 0 where the rate was given
    basis: str  # such as "a rate of 4.1% in recent.csv"


@dataclass(frozen=True)
class Grade:
    name: str
    upper: float  # its highest probability


@dataclass(frozen=True)
class ReasonText:
    column: str
    code: str
    text: str


@dataclass(frozen=True)
class Policy:
    """The points scale, recalibration, grades, reason texts and decision rules of a version.

    The cut-off probability belongs here too, but stays in the model's output, where every format has it.
    """

    points_scale: PointsScale | None = None  # if given, a row's probability is that of its whole points
    recalibration: Recalibration | None = None
    grades: list[Grade] = field(default_factory=list)  # safest first; the last reaches 1
    reason_texts: list[ReasonText] = field(default_factory=list)
    approval_rate: float | None = None  # if the cut-off was set as an approval rate; scoring does not use it
    decisions: DecisionRules = field(default_factory=DecisionRules)

    def to_dict(self) -> dict[str, Any]:
        return {"format_version": POLICY_FORMAT, **asdict(self)}

    @classmethod
    def from_dict(cls, plain: dict[str, Any]) -> "Policy":
        if plain["format_version"] > POLICY_FORMAT:
            raise BadInput(f"This policy has format {plain['format_version']}. Upgrade creditlab to read it.")
        return cls(
            points_scale=PointsScale(**plain["points_scale"]) if plain["points_scale"] else None,
            recalibration=Recalibration(**plain["recalibration"]) if plain["recalibration"] else None,
            grades=[Grade(**grade) for grade in plain["grades"]],
            reason_texts=[ReasonText(**text) for text in plain["reason_texts"]],
            approval_rate=plain.get("approval_rate"),
            decisions=DecisionRules.from_dict(plain["decisions"]) if "decisions" in plain else DecisionRules(),
        )

    def apply(self, output: BinaryOutput, scores: np.ndarray, columns: Columns) -> Columns:
        """Apply the policy to `columns`, the outputs of the search's own model for rows with these raw scores."""
        decision = decided(output, expit(self.log_odds(log_odds(output, scores), columns.get("points"))))
        columns = decision | {name: cells for name, cells in columns.items() if name not in decision}
        if self.grades:
            names = np.array([grade.name for grade in self.grades], dtype=object)
            columns["grade"] = names[self.grade_positions(decision["probability"])]
        return columns

    def log_odds(self, own: np.ndarray, points: np.ndarray | None) -> np.ndarray:
        """Return the policy's log-odds, from the log-odds and points of the search's own model."""
        if self.points_scale:
            assert points is not None
            own = self.points_scale.log_odds(points)
        return self.recalibrated_log_odds(own)

    def recalibrated_log_odds(self, odds: np.ndarray) -> np.ndarray:
        return self.recalibration.slope * odds + self.recalibration.shift if self.recalibration else odds

    def recalibrated(self, probability: float) -> float:
        """Return the policy's PD for a PD of the search's own model."""
        return float(expit(self.recalibrated_log_odds(logit(probability)))) if self.recalibration else probability

    def threshold_at(self, points: int) -> float:
        """Return the cut-off probability that approves these points and more. It lies between two whole points."""
        assert self.points_scale is not None
        return float(expit(self.recalibrated_log_odds(self.points_scale.log_odds(points - 0.5))))

    def lowest_approved(self, threshold: float) -> int | None:
        """Return the fewest points that this cut-off approves, where points decide."""
        if self.points_scale is None:
            return None
        odds = logit(np.clip(threshold, 1e-300, 1 - 1e-16))
        if self.recalibration:
            odds = (odds - self.recalibration.shift) / self.recalibration.slope
        return int(np.floor(self.points_scale.points(odds))) + 1

    def grade_positions(self, probability: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._grade_limits, probability, side="left")

    @cached_property
    def _grade_limits(self) -> np.ndarray:
        return np.array([highest_in_grade(grade.upper) for grade in self.grades])

    def reason_of(self, column: str) -> ReasonText | None:
        """Return the reason text for a column, matched by its exact name or else ignoring case and spaces."""
        return self._reasons_by_name.get(column) or self._reasons_by_key.get(name_key(column))

    @cached_property
    def _reasons_by_name(self) -> dict[str, ReasonText]:
        return {text.column: text for text in reversed(self.reason_texts)}  # of two, the first counts

    @cached_property
    def _reasons_by_key(self) -> dict[str, ReasonText]:
        return {name_key(text.column): text for text in reversed(self.reason_texts)}

    def coded_reasons(self, columns: Sequence[str], contributions: np.ndarray, count: int) -> Columns:
        """Return each row's leading texts and codes. `contributions` is (rows, columns), and is summed by code."""
        wording = {text.code: text.text for text in self.reason_texts}
        codes = list(wording)
        by_code = np.zeros((len(contributions), len(codes)))
        for column, contribution in zip(columns, contributions.T, strict=True):
            if reason := self.reason_of(column):
                by_code[:, codes.index(reason.code)] += contribution
        texts = leading_names(list(wording.values()), by_code, count, "reason")
        return texts | leading_names(codes, by_code, count, "reason_code")


def leading_names(names: Sequence[str], contributions: np.ndarray, count: int, prefix: str) -> Columns:
    """Return the names of each row's `count` largest contributions. One that is not above 0 is left empty."""
    # Rounded, so that a row alone and in a batch break ties alike.
    contributions = contributions.round(10)
    order = np.argsort(-contributions, axis=1, kind="stable")[:, :count]
    leading = np.array(names, dtype=object)[order]
    leading[np.take_along_axis(contributions, order, axis=1) <= 0] = ""
    return {f"{prefix}_{rank}": column for rank, column in enumerate(leading.T, start=1)}
