"""Gathering the development document of a model from the store. It reads no data file, and writes nothing."""

from contextlib import suppress
from dataclasses import replace

from ...config import Gates
from ...errors import UserError
from ...metrics.rates import Bands, rate_bands
from ...report.difference import Difference
from ...report.model.details import ModelDetails
from ...scoring import StoredModel
from ...tasks.binary import Binary
from ...tracking.registry.champion import load_version
from ...tracking.registry.history import Entry, Move
from ...tracking.registry.versions import Registry, Unusable, Version
from ...tracking.runs.monitoring_runs import monitoring_history
from ...tracking.runs.origin import Origin
from ...tracking.runs.repeat_runs import past_repeats
from ...tracking.runs.stored_search import StoredSearch
from ...tracking.runs.test_set_uses import looks_at_test_rows
from ...tracking.store.client import now
from ...tracking.store.provenance import user_name
from ...validation.gates import Gate, GateCode
from ...validation.policy.grades import back_test
from ...validation.policy.recalibration import at_recalibrated_risk
from ...validation.policy.rows import binary_output, unrecalibrated_threshold
from ...validation.policy.sample_rates import sample_rates
from ...validation.policy.study import study_cutoffs
from ...validation.policy.swap_set import swap_set
from ...validation.ranking.comparison import Comparison, rank, with_reference, with_test_differences
from ..common.audit import audit_with_alternatives
from ..common.difference import stored_difference
from ..common.gates import among_its_rivals, gates_for
from ..common.resolver import ResolvedModel, resolve_model
from ..common.scored_rows import final_decisions_of, search_samples
from .data import DecisionAnalysis, DocumentData, RegistryStatus, moment_text


def gather(name: str, resolved: ResolvedModel, notes: str) -> DocumentData:
    """Read from the store all that the document says of one model."""
    search, model, version, champion = resolved.search, resolved.model, resolved.version, resolved.champion
    registry = Registry(search.store, name)
    rivals = among_its_rivals(search)
    threshold = unrecalibrated_threshold(model)
    history = registry.history()
    version_of_search = _version_of_search(resolved, registry, history)
    status = RegistryStatus(version, champion.number if champion else None, history, version_of_search)
    if not status.promotion:
        other = None if status.is_champion else champion
        status = replace(status, preview=_preview(search, rivals, registry, other, threshold))
    if audit := audit_with_alternatives(search, rivals, threshold, model):
        # The decisions are the same, but a reader knows the cut-off on the scale that is served.
        audit = replace(audit, threshold=binary_output(model)["threshold"])
    return DocumentData(
        name=name,
        written=f"{moment_text(now())} by {user_name()}",
        notes=notes,
        details=ModelDetails(search, model),
        origin=Origin.from_search(search),
        registry=status,
        comparison=_contrasted_with(search, rivals),
        test_bands=_test_bands(search),
        decisions=_decisions(search, model),
        audit=audit,
        monitoring=monitoring_history(search),
        test_set_uses=looks_at_test_rows(search) if search.summary.has_test_set else [],
        repeats=past_repeats(search),
        predecessor=_predecessor(name, resolved, status),
    )


def _predecessor(name: str, resolved: ResolvedModel, status: RegistryStatus) -> tuple[int, Difference] | None:
    number = status.entries[-1].previous if status.entries else status.champion
    if resolved.version is not None and number and number != resolved.version:
        with suppress(UserError):  # it may have been deleted
            earlier = resolve_model(resolved.search.store, name, version=number)
            return number, stored_difference(earlier, resolved)
    return None


def _version_of_search(resolved: ResolvedModel, registry: Registry, history: list[Move]) -> int | None:
    """Return the version that is built on a search's own model: the champion, or else the latest that still exists."""
    if resolved.version is not None:
        return None
    if resolved.champion and resolved.is_champions_search:
        return resolved.champion.number
    numbers = {move.version for move in history if isinstance(move, Entry) and move.run_id == resolved.search.run_id}
    return next((number for number in sorted(numbers, reverse=True) if registry.version(number)), None)


def _preview(
    search: StoredSearch, rivals: Comparison, registry: Registry, champion: Version | None, threshold: float | None
) -> list[Gate]:
    """Judge the gates as they would be judged today, with their default limits."""
    if champion:
        with suppress(Unusable):
            return gates_for(search, rivals, load_version(registry, champion).search, Gates(), threshold)
    gates = gates_for(search, rivals, None, Gates(), threshold)
    has_none = registry.champion() is None
    return [gate for gate in gates if has_none or gate.code != GateCode.CHAMPION]


def _contrasted_with(search: StoredSearch, rivals: Comparison) -> Comparison:
    """Contrast every row with this search. The ranking is that of `compare`, if the objectives allow one."""
    comparison = rivals
    with suppress(UserError):
        comparison = rank(rivals.summaries)
    own = next(row for row in comparison.rows if row.summary is search.summary)
    comparison = with_reference(comparison, own)
    return with_test_differences(comparison, lambda summary: StoredSearch(search.store, summary.run_id).held_out)


def _test_bands(search: StoredSearch) -> Bands | None:
    task, test = search.summary.task, search.held_out
    pairs = None if task.is_pd or not len(test.y) else task.calibration_pairs(test.y, test.predictions)
    return rate_bands(*pairs, test.metadata) if pairs else None


def _decisions(search: StoredSearch, model: StoredModel) -> DecisionAnalysis | None:
    task, label, policy = search.summary.task, search.summary.label, model.policy
    if not isinstance(task, Binary) or not task.is_pd:
        return None
    samples = search_samples(search, model)
    current = [at_recalibrated_risk(rows, policy) for rows in samples]
    test = current[-1]
    threshold = binary_output(model)["threshold"]
    return DecisionAnalysis(
        rates=[sample_rates(rows, replace(policy, recalibration=None)) for rows in samples],
        study=study_cutoffs([replace(rows, rivals={}) for rows in current], model, task, label, approve=None),
        swap_sets={
            rival: [swap_set(rows, rows.probability(policy), threshold, label, rival) for rows in current]
            for rival in test.rivals
        },
        back_test=back_test(policy, test.y, test.probability(policy), test.metadata) if policy.grades else None,
        final=final_decisions_of(search, model),
    )
