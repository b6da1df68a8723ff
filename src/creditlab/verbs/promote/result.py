"""The result of `promote`."""

from collections.abc import Iterator
from dataclasses import asdict

import pandas as pd

from ...display.blocks import Answer, Block, Details, Heading, NextStep, Text
from ...display.result import FrameResult
from ...errors import Refused
from ...invocation import option
from ...report.fairness import audit_blocks, groups_table, lowest_impact_ratio
from ...report.findings import fix_first
from ...report.gates import gates_table
from ...report.policy import OLD_OUTCOMES, back_test_blocks, cutoff_blocks, policy_text
from .promotion import Promotion

_COLUMNS = ["name", "result", "figure", "limit", "evidence", "code"]


class PromotionResult(FrameResult):
    """The gates, as a data frame that also knows what was promoted."""

    FIELDS = ("version", "label", "run_id", "already", "verdict", "table", "back_test", "fairness")
    _metadata = ["_data_name", "_promotion", "_forced"]  # noqa: RUF012 (pandas' own hook)

    _data_name: str
    _promotion: Promotion
    _forced: bool

    @classmethod
    def from_promotion(cls, name: str, promotion: Promotion, forced: bool) -> "PromotionResult":
        result = cls(map(asdict, promotion.gates), columns=_COLUMNS)
        result._data_name, result._promotion, result._forced = name, promotion, forced
        return result

    @property
    def version(self) -> int | None:
        """The champion's version, or None where the promotion was refused."""
        return self._promotion.version

    @property
    def label(self) -> str:
        return self._promotion.summary.label

    @property
    def run_id(self) -> str:
        return self._promotion.summary.run_id

    @property
    def already(self) -> bool:
        """Whether this model and policy were the champion already, so that nothing was changed."""
        return self._promotion.already

    @property
    def verdict(self) -> str:
        if self.version is None:
            failed = ", ".join(gate.name for gate in self._promotion.gates if gate.refuses)
            return f"Promotion of {self.label} was refused, and nothing was changed. Gates not passed: {failed}."
        champion = f"Version {self.version} ({self.label}) is {'already' if self.already else 'now'} the champion"
        if self.already:
            return f"{champion} of {self._data_name}. Nothing was changed."
        return f"{champion} of {self._data_name}{', by force' if self._forced else ''}."

    @property
    def back_test(self) -> pd.DataFrame | None:
        """The predicted and observed default rate of each grade, on the test set."""
        return self._promotion.back_test.table if self._promotion.back_test else None

    @property
    def fairness(self) -> pd.DataFrame | None:
        """The figures of each protected group, at the promoted cut-off."""
        return groups_table(self._promotion.audit)

    def raise_if_failed(self) -> None:
        if self.version is None:
            failed = "; ".join(f"{gate.name} ({gate.figure})" for gate in self._promotion.gates if gate.refuses)
            raise Refused(f"Promotion refused. Gates not passed: {failed}. {_how_to_override()}", self)

    def blocks(self) -> Iterator[Block]:
        promotion, policy = self._promotion, self._promotion.model.policy
        yield Heading(f"{self.label}, run {self.run_id[:8]}: {promotion.summary.split}")
        yield gates_table(promotion.gates)
        yield from back_test_blocks(promotion.back_test, "Grades, on the test set")
        yield from cutoff_blocks(promotion.cutoff)
        if policy.recalibration:
            yield Text(OLD_OUTCOMES, "warning")
        if promotion.audit:
            yield from lowest_impact_ratio(promotion.audit)
            yield Details("Protected groups", audit_blocks(promotion.audit))
        yield Answer("Result", self.verdict, "error" if self.version is None else "plain")
        if promotion.summary.blocking:
            yield from fix_first(promotion.summary.findings)
        if self.version is None:
            yield Answer("Next", f"Fix what the gates found. {_how_to_override()}")
            return
        yield Answer("Policy", policy_text(policy, promotion.cutoff.threshold) if promotion.cutoff else "")
        yield NextStep(["predict", self._data_name, "FILE", "-o", "scored.csv"], "score a file")
        yield NextStep(["serve", self._data_name], "score over REST")


def _how_to_override() -> str:
    return f"To override them, give {option('force')} and {option('reason')}."
