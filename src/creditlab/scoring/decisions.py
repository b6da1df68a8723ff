"""The final decision on an applicant: policy rules first, and then the cut-off with its referrals."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from .boundaries import lowest_positive
from .derived import DerivedColumn, derived_from_dict
from .outputs import Columns

APPROVE, DECLINE, REFER = "approve", "decline", "refer"


@dataclass(frozen=True)
class Rule:
    condition: DerivedColumn
    then: Literal["decline", "refer"]
    reason: str
    code: str = ""


@dataclass(frozen=True)
class DecisionRules:
    """What a policy puts around its cut-off. An end of the referred band that is None is the cut-off itself."""

    rules: list[Rule] = field(default_factory=list)  # the first that holds decides
    refer_from: float | None = None
    refer_to: float | None = None
    refers_flagged: bool = True

    @classmethod
    def from_dict(cls, plain: dict[str, Any]) -> "DecisionRules":
        rules = [
            Rule(derived_from_dict(one["condition"]), one["then"], one["reason"], one["code"]) for one in plain["rules"]
        ]
        return cls(rules, plain["refer_from"], plain["refer_to"], plain["refers_flagged"])

    @property
    def conditions(self) -> list[DerivedColumn]:
        return [rule.condition for rule in self.rules]

    @property
    def has_rules_or_band(self) -> bool:
        return bool(self.rules or self.refer_from or self.refer_to)

    def band(self, threshold: float) -> tuple[float, float]:
        """Return the lowest PD that is referred and the lowest above it that is not. Without a band they are equal."""
        return lowest_positive(self.refer_from or threshold), lowest_positive(self.refer_to or threshold)

    def decide(self, threshold: float, probability: np.ndarray, caught: np.ndarray, doubtful: np.ndarray) -> np.ndarray:
        """Return each row's decision. `caught` is (rows, rules), and `doubtful` marks inputs that need a person."""
        low, high = self.band(threshold)
        codes = np.where(probability >= high, 1, 2 * ((probability >= low) | (doubtful & self.refers_flagged)))
        for j, rule in reversed(list(enumerate(self.rules))):
            codes[caught[:, j]] = 1 if rule.then == DECLINE else 2
        return _NAMES[codes]

    def with_rule_first(self, reasons: Columns, caught: np.ndarray) -> Columns:
        """Put the deciding rule's reason and code before the model's own, whose last one then has no room."""
        if not self.rules:
            return reasons
        count = sum(not name.startswith("reason_code_") for name in reasons)
        has_codes = count < len(reasons) or any(rule.code for rule in self.rules)
        empty = np.full(len(caught), "", dtype=object)
        wordings = {"reason": [rule.reason for rule in self.rules]}
        wordings |= {"reason_code": [rule.code for rule in self.rules]} if has_codes else {}
        shifted: Columns = {}
        for prefix, texts in wordings.items():
            own = [reasons.get(f"{prefix}_{place}", empty) for place in range(1, count + 1)]
            after_rule = [_of_first_rule(texts, caught), *own]
            shifted |= {f"{prefix}_{n + 1}": np.where(caught.any(axis=1), after_rule[n], own[n]) for n in range(count)}
        return shifted


_NAMES = np.array([APPROVE, DECLINE, REFER], dtype=object)


def _of_first_rule(texts: Sequence[str], caught: np.ndarray) -> np.ndarray:
    return np.array(texts, dtype=object)[caught.argmax(axis=1)]
