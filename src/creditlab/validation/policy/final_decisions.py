"""What a whole policy does: how many it approves, refers and declines, and what each rule catches."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...metrics.shares import share_among
from ...prepare.row_metadata import RowMetadata, or_ones
from ...scoring import StoredModel
from ...scoring.decisions import APPROVE, DECLINE, REFER

NO_OUTCOME = -1


@dataclass(frozen=True)
class Screening:
    """What a policy sees in some rows besides their PDs."""

    caught: np.ndarray  # (rows, rules)
    doubtful: np.ndarray  # the mask of the rows whose inputs need a person
    unmeasured: Collection[int] = ()  # the rules that read a column which these rows lack; they catch nobody

    def take(self, rows: np.ndarray) -> "Screening":
        return Screening(self.caught[rows], self.doubtful[rows], self.unmeasured)

    def decide(self, model: StoredModel, probability: np.ndarray, threshold: float | None = None) -> np.ndarray:
        """Return each row's final decision, at the model's own cut-off unless `threshold` is given."""
        assert model.output["task"] == "binary"
        threshold = threshold or model.output["threshold"]
        return model.policy.decisions.decide(threshold, probability, self.caught, self.doubtful)


@dataclass(frozen=True)
class FinalDecisions:
    """The effect of a policy. Counts are of rows, shares are weighted, and bad rates are of known outcomes."""

    rows: str  # the name of the rows
    decisions: pd.DataFrame  # `decision`, `rows`, `share` and `bad_rate`
    rules: pd.DataFrame  # what each catches alone, and `_after` the rules above it

    @classmethod
    def measure(
        cls,
        name: str,
        model: StoredModel,
        screening: Screening,
        probability: np.ndarray,
        y: np.ndarray,
        metadata: RowMetadata,
    ) -> "FinalDecisions":
        """Measure the policy on rows with these PDs. `y` is `NO_OUTCOME` where the outcome is unknown."""
        weight = or_ones(metadata.weight, len(y))

        def size(members: np.ndarray, suffix: str = "") -> dict[str, float]:
            return {f"rows{suffix}": int(members.sum()), f"share{suffix}": float(np.average(members, weights=weight))}

        def bad_rate(members: np.ndarray) -> dict[str, float]:
            return share_among(y == 1, members & (y != NO_OUTCOME), metadata).named("bad_rate")

        decided, caught = screening.decide(model, probability), screening.caught
        decisions = [
            {"decision": one, **size(decided == one), **bad_rate(decided == one)} for one in (APPROVE, REFER, DECLINE)
        ]
        rules = []
        for j, rule in enumerate(model.policy.decisions.rules):
            first = caught[:, j] & ~caught[:, :j].any(axis=1)
            effect = (
                {} if j in screening.unmeasured else size(caught[:, j]) | size(first, "_after") | bad_rate(caught[:, j])
            )
            rules.append({"rule": j + 1, "when": rule.condition.formula, "then": rule.then, **effect})
        figures = ["rows", "share", "rows_after", "share_after", "bad_rate", "bad_rate_low", "bad_rate_high"]
        return cls(name, pd.DataFrame(decisions), pd.DataFrame(rules, columns=["rule", "when", "then", *figures]))

    @property
    def shares(self) -> dict[str, float]:
        return dict(zip(self.decisions["decision"], self.decisions["share"], strict=True))

    @property
    def is_plain(self) -> bool:
        """Whether the cut-off alone decided every row."""
        return self.rules.empty and not self.shares[REFER]
