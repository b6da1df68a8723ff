"""Registering the champion again, with its probabilities adjusted to another default rate."""

from contextlib import suppress
from dataclasses import asdict, replace

from ...config import Gates
from ...data.schema.metadata_columns import MetadataColumns
from ...errors import Refused, UserError
from ...invocation import option
from ...report.policy import policy_text
from ...scoring import StoredModel
from ...tracking.registry.champion import Champion, load_version
from ...tracking.registry.history import Entry, check_reason
from ...tracking.registry.versions import ChampionChanged, Registry
from ...tracking.store.client import open_store
from ...validation.policy.recalibration import change_between, to_outcomes, to_rate
from ...validation.policy.rows import binary_output
from ...validation.policy.study import Cutoff
from ..common.arguments import Rows, Settings, builtin_value
from ..common.row_source import RowSource
from ..common.scored_rows import binary_task, later, out_of_fold
from ..common.versions import register_champion, reload_gate, store_for_registry
from .result import RecalibrationResult


def recalibrate(
    name: str,
    rows: Rows | None = None,
    *,
    rate: float | None = None,
    slope: bool = False,
    reason: str = "",
    settings: Settings = None,
) -> RecalibrationResult:
    """Adjust the champion's probabilities to a new default rate, and register the result as the champion.

    Args:
        name: The data's name.
        rows: Applicants with recent outcomes, as a data frame or a file's path.
        rate: The default rate to adjust to, in place of `rows`.
        slope: Whether to also fit the slope of the log-odds to the outcomes.
        reason: Why, for the history.
        settings: The keys for reading the file, or `data.url` and `data.query` in its place.

    Raises:
        Refused: The new version does not give the expected scores when it is loaded again.
    """
    source, rate = RowSource.if_given(rows, settings), builtin_value(rate)
    check_reason(reason, required=False)
    if (source is None) == (rate is None):
        raise UserError(f"Give either applicants with recent outcomes, or {option('rate')}.")
    if rate is not None and not 0 < rate < 1:
        raise UserError(f"{option('rate')} must be a share between 0 and 1, such as 0.04, not {rate:g}.")
    if slope and source is None:
        raise UserError(
            f"A slope is fitted to outcomes. Give them in place of {option('rate')}, or leave out {option('slope')}."
        )
    with open_store() as store:
        registry = Registry(store, name)
        with registry.locked():
            while True:
                # If another promotion comes first, the new champion is the one to recalibrate.
                with suppress(ChampionChanged):
                    champion = load_version(registry, registry.require_champion())
                    return _recalibrate(champion, source, rate, slope, reason)


def _recalibrate(
    champion: Champion, source: RowSource | None, rate: float | None, slope: bool, reason: str
) -> RecalibrationResult:
    search, before = champion.search, champion.model
    binary_task(search.summary, "Recalibration")
    if source:
        columns = MetadataColumns.from_dict(search.summary.metadata_columns).for_monitoring()
        rows = later(source, search, before, columns, {})
        policy = to_outcomes(before.policy, rows, slope)
    else:
        assert rate is not None
        rows = out_of_fold(search, before)
        policy = to_rate(before.policy, rows, rate)
    assert policy.recalibration is not None
    after = replace(before, policy=policy)
    already = policy == before.policy
    threshold = binary_output(before)["threshold"]
    return RecalibrationResult(
        name=champion.registry.name,
        version=champion.version.number if already else _register(champion, after, reason),
        already=already,
        notes=source.notes if source else [],
        _recalibration=policy.recalibration,
        _rows=rows.name,
        _change=change_between(before.policy, policy, rows, threshold),
        _cutoff=Cutoff.on([rows], after) if source else None,
        _lowest_approved=policy.lowest_approved(threshold),
    )


def _register(champion: Champion, model: StoredModel, reason: str) -> int:
    search, threshold = champion.search, binary_output(model)["threshold"]
    source = store_for_registry(search, model)
    gate = reload_gate(search, model, source, Gates())
    if gate.refuses:
        raise Refused(f"Recalibration refused, and nothing was changed. Failed: {gate.name} ({gate.figure}).")
    entry = Entry(
        action="recalibrate",
        version=0,  # not known until it is registered
        run_id=search.run_id,
        label=champion.label,
        previous=champion.version.number,
        reason=reason,
        threshold=threshold,
        policy=policy_text(model.policy, threshold),
        gates=[asdict(gate)],
    )
    return register_champion(champion.registry, search, source, entry, [gate])
