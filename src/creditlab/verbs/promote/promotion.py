"""Judging the gates, and registering the model that passes them."""

from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import expit

from ...config import Gates
from ...report.policy import policy_text
from ...scoring import StoredModel
from ...scoring.columns import BadInput
from ...tasks.task import Predictions
from ...tracking.registry.champion import Champion, load_version
from ...tracking.registry.history import Entry, check_reason
from ...tracking.registry.proposals import Proposals, Terms
from ...tracking.registry.versions import ChampionChanged, Registry, Unusable, Version
from ...tracking.runs.stored_search import StoredSearch
from ...validation.evidence import OutOfFoldPredictions
from ...validation.fairness.audit import Audit, audit
from ...validation.gates import FAILED, NOT_JUDGED, Gate, GateCode
from ...validation.gates.impact import impact_ratio_holds
from ...validation.gates.lending import approvals_hold
from ...validation.policy.applicants import StoredApplicants
from ...validation.policy.change import Change, CommonRows
from ...validation.policy.final_decisions import FinalDecisions
from ...validation.policy.grades import BackTest, back_test
from ...validation.policy.recalibration import at_recalibrated_risk
from ...validation.policy.rows import unrecalibrated_threshold
from ...validation.policy.study import Cutoff
from ...validation.ranking.comparison import Comparison
from ...validation.summary import SearchSummary
from ..common.audit import audit_with_alternatives
from ..common.gates import among_its_rivals, gates_for
from ..common.scored_rows import binary_task, cutoff_of, final_decisions_of, search_samples
from ..common.succession import UNREADABLE, succession_of
from ..common.versions import RELOAD_SKIPPED, register_champion, reload_gate, store_for_registry, unstored_reload_gate
from .policy import ChosenPolicy, PolicyRequest, choose_policy

Mode = Literal["promote", "propose", "dry run"]


@dataclass(frozen=True)
class Promotion:
    """What happened in one attempt to promote a search."""

    summary: SearchSummary
    model: StoredModel  # with its policy
    cutoff: Cutoff | None  # for a binary target
    back_test: BackTest | None  # of its grades, on the test set or else in cross-validation
    gates: list[Gate] = field(default_factory=list)
    version: int | None = None  # None where it was refused, and in a dry run
    mode: Mode = "promote"
    already: bool = False
    audit: Audit | None = None  # of protected groups at its cut-off, unless it is the champion already
    replaces_pds: bool = False  # whether it and the champion before it both give PDs
    change: Change | None = None  # from that champion, if some applicants can be scored by both
    cutoff_origin: str = ""  # if it was kept from the champion
    warnings: list[str] = field(default_factory=list)
    final: FinalDecisions | None = None  # of its whole policy
    final_before: FinalDecisions | None = None  # of the champion's, on the same applicants

    @property
    def refusing(self) -> list[Gate]:
        """The gates that refuse the promotion unless it is forced."""
        return [gate for gate in self.gates if gate.refuses]


def _extrapolated(summary: SearchSummary) -> str:
    said = "This model's training rows are only loans that the champion approved. So"
    if summary.has_test_set:
        said = "This model's test set holds only loans that the champion approved. If its training rows do too,"
    return f"{said} its PDs for the declined are extrapolated, and the mean PD of all applicants may be too low."


def promote_search(
    search: StoredSearch,
    limits: Gates,
    request: PolicyRequest,
    force: bool = False,
    reason: str = "",
    mode: Mode = "promote",
) -> Promotion:
    """Promote the search if it passes. The gates are judged first, so the registry never has to be undone."""
    check_reason(reason, required=force)
    if limits.min_impact_ratio is not None and search.summary.task.name == "binary":
        binary_task(search.summary, "gates.min_impact_ratio")
    registry = Registry(search.store, search.store.name_of(search.run_id))
    attempt = _Attempt(registry, search, limits, request, request.sets_cutoff, mode, force, reason)
    if mode == "dry run":
        return attempt.against(registry.champion())
    with registry.locked():
        if mode == "promote":
            Proposals(registry).refuse_alone(limits.second_approver)
        while True:
            # If another promoter comes first, the gates are judged again, against the new champion.
            with suppress(ChampionChanged):
                return attempt.against(registry.champion())


def judge_again(challenger: Champion, champion: Version | None, limits: Gates, sets_cutoff: bool) -> Promotion:
    """Judge a registered version with its own policy against today's champion, and change nothing."""
    attempt = _Attempt(challenger.registry, challenger.search, limits, challenger, sets_cutoff, "dry run", force=True)
    return attempt.against(champion)


@dataclass(frozen=True)
class _Attempt:
    """One request to promote a search, which may have to be judged against several champions in turn."""

    registry: Registry
    search: StoredSearch
    limits: Gates
    subject: PolicyRequest | Champion  # the policy of a new version, or a version that is registered already
    sets_cutoff: bool
    mode: Mode
    force: bool
    reason: str = ""

    @cached_property
    def _rivals(self) -> Comparison:
        return among_its_rivals(self.search)

    def against(self, version: Version | None) -> Promotion:
        """Judge the gates against the champion `version`, and register the model unless they refuse it."""
        search, champion = self.search, self._readable(version)
        succession = succession_of(champion, search) if champion else None
        if isinstance(self.subject, Champion):
            given, chosen = self.subject, ChosenPolicy(self.subject.model)
        else:
            given, chosen = None, choose_policy(search, self.subject, champion, succession)
        model, is_booked = chosen.model, bool(succession and succession.is_booked)
        common = succession.common if succession else None
        promotion = Promotion(
            search.summary,
            model,
            cutoff_of(search, model, is_booked),
            self._back_test(model),
            mode=self.mode,
            replaces_pds=succession is not None,
            change=common.change(champion.model, model) if champion and common else None,
            cutoff_origin=chosen.cutoff_origin,
            warnings=[*chosen.warnings, *([_extrapolated(search.summary)] if is_booked else [])],
            final=final_decisions_of(search, model),
            final_before=self._final_decisions_by(champion, model) if champion and succession else None,
        )
        if champion and not given and self._is(champion, model):
            return replace(promotion, version=champion.version.number, already=True)
        threshold = unrecalibrated_threshold(model)
        gates = self._gates(version, threshold, is_booked)
        if not is_booked:
            promotion = replace(promotion, audit=audit_with_alternatives(search, self._rivals, threshold, model))
        if (least := self.limits.min_impact_ratio) is not None:
            gates.append(self._impact_among(common, model) if is_booked else impact_ratio_holds(promotion.audit, least))
        if promotion.replaces_pds:
            gates.append(approvals_hold(promotion.change, self.limits, self.sets_cutoff))
        if self._is_refused(gates):
            return replace(promotion, gates=[*gates, RELOAD_SKIPPED])
        if given:
            return replace(promotion, gates=[*gates, reload_gate(search, model, given.folder, self.limits)])
        if self.mode == "dry run":
            return replace(promotion, gates=[*gates, unstored_reload_gate(search, model, self.limits)])
        source = store_for_registry(search, model)
        gates.append(reload_gate(search, model, source, self.limits))
        if self._is_refused(gates):
            return replace(promotion, gates=gates)
        terms = Terms("promote", asdict(self.limits), self.sets_cutoff) if self.mode == "propose" else None
        number = register_champion(
            self.registry, search, model, source, self._entry(model, gates, version), gates, terms
        )
        return replace(promotion, gates=gates, version=number)

    def _final_decisions_by(self, champion: Champion, model: StoredModel) -> FinalDecisions | None:
        """Return what the champion's policy does to this search's applicants, if either policy has rules or a band."""
        if not any(one.policy.decisions.has_rules_or_band for one in (champion.model, model)):
            return None
        applicants = StoredApplicants.of(self.search.evaluated_model())
        with suppress(BadInput):
            if champion.version.run_id != self.search.run_id:
                applicants = applicants.scored_by(champion.model)
            return applicants.final_decisions(champion.model)
        return None

    def _impact_among(self, applicants: CommonRows | None, model: StoredModel) -> Gate:
        """Judge the impact ratio on the champion's applicants. Among booked loans, nearly every group is approved."""
        least = self.limits.min_impact_ratio
        assert least is not None
        if applicants is None or not applicants.after.metadata.protected or model.policy.decisions.has_rules_or_band:
            lacking = "final decisions" if applicants and applicants.after.metadata.protected else "protected columns"
            figure = f"its rows are booked loans, and there are no applicants with {lacking}"
            return Gate(GateCode.IMPACT_RATIO, NOT_JUDGED, figure, f"at least {least:g}", required=True)
        rows, count = applicants.after, len(applicants.after.y)
        predictions: Predictions = {"rank": rows.log_odds, "probability": expit(rows.log_odds)}
        scored = OutOfFoldPredictions(np.arange(count), [count], rows.y, rows.metadata, predictions)
        evaluated = replace(self.search.evaluated_model(), validated=scored)
        return impact_ratio_holds(audit(evaluated, unrecalibrated_threshold(model)), least)

    def _readable(self, version: Version | None) -> Champion | None:
        with suppress(Unusable):
            return load_version(self.registry, version) if version else None
        return None

    def _back_test(self, model: StoredModel) -> BackTest | None:
        if not model.policy.grades:
            return None
        rows = at_recalibrated_risk(search_samples(self.search, model)[-1], model.policy)
        return back_test(model.policy, rows.y, rows.probability(model.policy), rows.metadata)

    def _threshold(self, model: StoredModel) -> float | None:
        return self.search.summary.task.threshold_of(model.output)

    def _is(self, champion: Champion, model: StoredModel) -> bool:
        """Return whether the champion is already this search's model, with the same policy and cut-off."""
        return (
            champion.version.run_id == self.search.run_id
            and champion.model.policy == model.policy
            and self._threshold(champion.model) == self._threshold(model)
        )

    def _is_refused(self, gates: list[Gate]) -> bool:
        return not self.force and any(gate.refuses for gate in gates)

    def _gates(self, champion: Version | None, threshold: float | None, is_booked: bool) -> list[Gate]:
        if champion is None:
            return gates_for(self.search, self._rivals, None, self.limits, threshold)
        try:
            theirs = load_version(self.registry, champion).search
            theirs.evaluated_model()
        except Unusable as error:
            problem = error.problem
        except UNREADABLE:
            problem = f"the run of version {champion.number} has files that are missing or cannot be read"
        else:
            return gates_for(self.search, self._rivals, theirs, self.limits, threshold, is_booked)
        unreadable = Gate(GateCode.CHAMPION, FAILED, problem, "a readable champion")
        gates = gates_for(self.search, self._rivals, None, self.limits, threshold)
        return [unreadable if gate.code == GateCode.CHAMPION else gate for gate in gates]

    def _entry(self, model: StoredModel, gates: list[Gate], previous: Version | None) -> Entry:
        threshold = self._threshold(model)
        return Entry(
            action="promote",
            version=0,  # not known until it is registered
            run_id=self.search.run_id,
            label=self.search.summary.label,
            previous=previous.number if previous else None,
            reason=self.reason,
            forced=self.force,
            threshold=threshold,
            policy=policy_text(model.policy, threshold),
            gates=[asdict(gate) for gate in gates],
            min_impact_ratio=self.limits.min_impact_ratio,
        )
