"""The result of `promote`."""

from collections.abc import Iterator
from dataclasses import asdict

import pandas as pd

from ...display.blocks import Answer, Block, Details, Heading, NextStep, Text
from ...display.result import FrameResult
from ...errors import Refused
from ...invocation import option
from ...report.decisions import final_decision_answers, final_decision_blocks
from ...report.fairness import audit_blocks, brief_audit, groups_table
from ...report.findings import fix_first, standing_warnings
from ...report.gates import gates_table, how_to_override, review_steps, unjudged_text
from ...report.policy import OLD_OUTCOMES, back_test_blocks, change_answers, cutoff_blocks, cutoff_rule, policy_text
from ...report.row_names import CALIBRATED_HERE, unseen_name
from ...validation.gates import NOT_JUDGED, Gate, GateCode
from ...validation.policy.final_decisions import FinalDecisions
from ..common.decision_fields import DecisionFields
from .promotion import Promotion

_COLUMNS = ["name", "result", "figure", "limit", "evidence", "code"]
_FIXES = {
    GateCode.DATA_CHECKS: "Fix the severe findings, or accept them with data.accept if the data is right.",
    GateCode.BASELINE: "Add rows, above all of any rare outcome, or features that predict it better.",
    GateCode.BENCHMARK: "Keep the present score, or add features that predict better.",
    GateCode.TEST_SET: "Check how the test set differs from the training rows. Consider data.time or data.group.",
    GateCode.CALIBRATION: "Check data.weight and the test set's period, or search again with objective=log_loss.",
    GateCode.CHAMPION: "Keep the champion, unless you have a reason to replace it.",
    GateCode.IMPACT_RATIO: "Approve more applicants, or drop the features that are proxies for the group.",
    GateCode.RELOAD: "Search again with search.fresh=true. Do not override this gate.",
}
# For the gates that refuse because they could not be judged, where the fix is a different one.
_FIXES_IF_NOT_JUDGED = {
    GateCode.CHAMPION: (
        "Search on the champion's own file with its seed, folds and test_size, "
        "or give both searches a data.id and enough test rows that are new to the other."
    ),
    GateCode.IMPACT_RATIO: "Search with data.protected, on data that has enough applicants in at least two groups.",
}


class PromotionResult(DecisionFields, FrameResult):
    """The gates, as a data frame that also knows what was promoted."""

    FIELDS = (
        "version",
        "label",
        "run_id",
        "already",
        "verdict",
        "change",
        "table",
        "decisions",
        "rules",
        "back_test",
        "fairness",
    )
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
        """The version that was promoted or proposed. It is None where it was refused, and in a dry run."""
        return self._promotion.version

    @property
    def label(self) -> str:
        """The label of the search that was judged."""
        return self._promotion.summary.label

    @property
    def run_id(self) -> str:
        """The MLflow run of that search."""
        return self._promotion.summary.run_id

    @property
    def already(self) -> bool:
        """Whether this model and policy were the champion already, so that nothing was changed."""
        return self._promotion.already

    @property
    def verdict(self) -> str:
        """What happened, in a sentence."""
        if self._is_refused:
            failed = ", ".join(gate.name for gate in self._promotion.refusing)
            refused = "would be refused" if self._promotion.mode == "dry run" else "was refused"
            return f"Promotion of {self.label} {refused}, and nothing was changed. Gates not passed: {failed}."
        unjudged = unjudged_text(self._promotion.gates)
        if self.version is None:
            how = "be promoted by force" if self._promotion.refusing else "pass the gates"
            return f"{self.label} would {how}. This was a dry run, so nothing was changed.{unjudged}"
        if self._is_proposed:
            said = f"Version {self.version} ({self.label}) is now the challenger of {self._data_name}"
            return f"{said}, and waits for sign-off.{unjudged}"
        champion = f"Version {self.version} ({self.label}) is {'already' if self.already else 'now'} the champion"
        if self.already:
            return f"{champion} of {self._data_name}. Nothing was changed."
        return f"{champion} of {self._data_name}{', by force' if self._forced else ''}.{unjudged}"

    @property
    def _is_refused(self) -> bool:
        return self.version is None and bool(self._promotion.refusing) and not self._forced

    @property
    def _is_proposed(self) -> bool:
        return self._promotion.mode == "propose" and not self.already

    @property
    def change(self) -> dict[str, str | float] | None:
        """The approval rate and the mean PD of the champion before and of this model, on the same rows."""
        return self._promotion.change.numbers() if self._promotion.change else None

    def _final_decisions(self) -> FinalDecisions | None:
        return self._promotion.final

    @property
    def back_test(self) -> pd.DataFrame | None:
        """The predicted and observed default rate of each grade, on the test set or else in cross-validation."""
        return self._promotion.back_test.table if self._promotion.back_test else None

    @property
    def fairness(self) -> pd.DataFrame | None:
        """The approval rate and impact ratio of each protected group, at the promoted cut-off."""
        return groups_table(self._promotion.audit)

    def raise_if_failed(self) -> None:
        """Raise `Refused` if the promotion was refused."""
        if self._is_refused:
            failed = "; ".join(f"{gate.name} ({gate.figure})" for gate in self._promotion.refusing)
            fix = _fix_for(self._promotion.refusing[0])
            raise Refused(f"Promotion refused. Gates not passed: {failed}. {fix} {how_to_override()}", self)

    def blocks(self) -> Iterator[Block]:
        promotion, policy = self._promotion, self._promotion.model.policy
        yield Heading(f"{self.label}, run {self.run_id[:8]}: {promotion.summary.split}")
        yield gates_table(promotion.gates)
        yield from standing_warnings(promotion.summary.findings)
        yield from back_test_blocks(promotion.back_test, f"Grades, on {unseen_name(promotion.summary)}")
        if promotion.back_test and not promotion.summary.has_test_set:
            yield Text(CALIBRATED_HERE, "note")
        yield from cutoff_blocks(promotion.cutoff)
        if policy.recalibration and promotion.cutoff:
            yield Text(OLD_OUTCOMES, "warning")
        yield from (Text(warning, "warning") for warning in promotion.warnings)
        yield from final_decision_blocks(promotion.final)
        if promotion.audit:
            yield from brief_audit(promotion.audit)
            yield Details("Protected groups", audit_blocks(promotion.audit))
        yield Answer("Result", self.verdict, "error" if self._is_refused else "plain")
        yield from self._lending()
        if promotion.summary.blocking:
            yield from fix_first(promotion.summary.findings)
        elif self._is_refused:
            yield Answer("Fix first", _fix_for(promotion.refusing[0]))
        if self._is_refused:
            yield Answer("Next", f"Promote again after the fix. {how_to_override()}")
            return
        yield Answer("Policy", policy_text(policy, promotion.cutoff.threshold) if promotion.cutoff else "")
        if self._is_proposed:
            yield from review_steps(self._data_name, has_champion=promotion.replaces_pds)
        if self._is_proposed or self.version is None:
            return
        yield NextStep(["predict", self._data_name, "FILE", "-o", "scored.csv"], "score a file")
        yield NextStep(["serve", self._data_name], "score over REST")

    def _lending(self) -> Iterator[Answer]:
        promotion = self._promotion
        if promotion.already or promotion.cutoff is None:
            return
        if promotion.cutoff_origin:
            yield Answer("Cut-off", f"{promotion.cutoff_origin}: approve {cutoff_rule(promotion.cutoff)}")
        if promotion.replaces_pds:
            yield from change_answers(promotion.change)
        else:
            first = promotion.cutoff.approvals[0]
            declined = "" if first.of_declined is None else " and the declined"
            yield Answer("Approval rate", f"{first.approval_rate.value:.1%}, on {first.rows}{declined}")
        yield from final_decision_answers(promotion.final, promotion.final_before)


def _fix_for(gate: Gate) -> str:
    if gate.result == NOT_JUDGED and "folds" in gate.evidence:
        return "Search with data.test=FILE, on rows that are new to the champion."
    if gate.code == GateCode.APPROVAL_CHANGE:
        return f"Set the cut-off yourself, with {option('approve')}, {option('threshold')} or {option('points')}."
    fixes = _FIXES | _FIXES_IF_NOT_JUDGED if gate.result == NOT_JUDGED else _FIXES
    return fixes[gate.code]
