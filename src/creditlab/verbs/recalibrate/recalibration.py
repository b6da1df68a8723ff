"""Fitting a recalibration, judging its gates, and registering it if it passes them."""

from dataclasses import asdict, dataclass, replace

import numpy as np

from ...config import Gates
from ...data.schema.metadata_columns import MetadataColumns
from ...report.policy import policy_text
from ...scoring import StoredModel
from ...tracking.registry.champion import Champion
from ...tracking.registry.history import Entry
from ...tracking.registry.proposals import Terms
from ...validation.fairness.audit import audit
from ...validation.gates import Gate
from ...validation.gates.impact import impact_ratio_holds
from ...validation.gates.lending import odds_shift_holds, still_ranks
from ...validation.policy.approved_auc import auc_of, validated_auc
from ...validation.policy.change import CommonRows
from ...validation.policy.recalibration import to_outcomes, to_rate
from ...validation.policy.rows import ScoredRows, binary_output, unrecalibrated_threshold
from ...validation.policy.study import Cutoff
from ..common.deciding_model import deciding_model
from ..common.later_request import LaterRequest
from ..common.scored_rows import binary_task, later, out_of_fold
from ..common.versions import RELOAD_SKIPPED, register_champion, reload_gate, store_for_registry
from .result import RecalibrationResult


@dataclass(frozen=True)
class RecalibrationRequest:
    """What the user asked for. Exactly one of `later` and `rate` is given."""

    later: LaterRequest | None
    rate: float | None
    with_slope: bool
    limits: Gates
    force: bool
    reason: str
    propose: bool = False

    def is_refused(self, gates: list[Gate]) -> bool:
        return not self.force and any(gate.refuses for gate in gates)


def recalibrate_champion(champion: Champion, request: RecalibrationRequest) -> RecalibrationResult:
    """Register the recalibrated champion unless a gate refuses it. Raises `ChampionChanged` if it was replaced."""
    search, before = champion.search, champion.model
    task = binary_task(search.summary, "Recalibration", needs_bad_class=False)
    rate_name = "default rate" if task.is_pd else f"'{task.labels[1]}' rate"
    if request.later:
        columns = MetadataColumns.from_dict(search.summary.metadata_columns).for_monitoring()
        rows = later(request.later, search, before, columns, {}, deciding_model(champion))
        policy = to_outcomes(before.policy, rows, request.with_slope, rate_name)
    else:
        assert request.rate is not None
        rows = out_of_fold(search, before)
        policy = to_rate(before.policy, rows, request.rate, rate_name)
    assert policy.recalibration is not None
    after, already = replace(before, policy=policy), policy == before.policy
    version, gates = (champion.version.number, []) if already else _register(champion, after, rows, request)
    # Booked loans give no approval rate, so the search's own applicants stand in for theirs.
    applicants = rows.applicants or (out_of_fold(search, before) if rows.booked else rows)
    return RecalibrationResult(
        name=champion.registry.name,
        version=version,
        already=already,
        notes=request.later.source.notes if request.later else [],
        _recalibration=policy.recalibration,
        _gates=gates,
        _forced=request.force,
        _is_proposed=request.propose and not already,
        _is_pd=task.is_pd,
        _change=CommonRows(applicants, applicants).change(before, after),
        _cutoff=Cutoff.on([rows], after) if request.later and task.is_pd else None,
        _lowest_approved=policy.lowest_approved(binary_output(before)["threshold"]) if task.is_pd else None,
    )


def _register(
    champion: Champion, model: StoredModel, rows: ScoredRows, request: RecalibrationRequest
) -> tuple[int | None, list[Gate]]:
    """Return the new version, or None if it was refused, and the gates."""
    search, threshold = champion.search, binary_output(model)["threshold"]
    least_ratio = request.limits.min_impact_ratio or _promotions_impact_limit(champion)
    gates = _gates(champion, model, rows, request)
    if least_ratio and search.summary.task.is_pd:
        served = replace(search.evaluated_model(), model=model)
        gates.append(impact_ratio_holds(audit(served, unrecalibrated_threshold(model)), least_ratio))
    if request.is_refused(gates):
        return None, [*gates, RELOAD_SKIPPED]
    source = store_for_registry(search, model)
    gates.append(reload_gate(search, model, source, request.limits))
    if request.is_refused(gates):
        return None, gates
    entry = Entry(
        action="recalibrate",
        version=0,  # not known until it is registered
        run_id=search.run_id,
        label=champion.label,
        previous=champion.version.number,
        reason=request.reason,
        forced=request.force,
        threshold=threshold,
        policy=policy_text(model.policy, threshold),
        gates=[asdict(gate) for gate in gates],
        min_impact_ratio=least_ratio,
    )
    terms = Terms("recalibrate", asdict(request.limits)) if request.propose else None
    return register_champion(champion.registry, search, model, source, entry, gates, terms), gates


def _gates(champion: Champion, model: StoredModel, rows: ScoredRows, request: RecalibrationRequest) -> list[Gate]:
    before, after = (one.policy.log_odds(rows.log_odds, rows.points) for one in (champion.model, model))
    gates = [odds_shift_holds(float(np.average(after - before, weights=rows.weight)), request.limits)]
    if request.later:
        evaluated = replace(champion.search.evaluated_model(), model=champion.model)
        gates.insert(0, still_ranks(auc_of(rows), validated_auc(evaluated, rows.highest_known)))
    return gates


def _promotions_impact_limit(champion: Champion) -> float | None:
    """Return the limit of the impact ratio that the champion was promoted under, even if recalibrated since."""
    entries = {
        move.version: move
        for move in champion.registry.history()
        if isinstance(move, Entry) and move.action != "rollback"
    }
    entry = entries.pop(champion.version.number, None)
    while entry and entry.action == "recalibrate" and entry.min_impact_ratio is None:
        entry = entries.pop(entry.previous or 0, None)
    return entry.min_impact_ratio if entry else None
