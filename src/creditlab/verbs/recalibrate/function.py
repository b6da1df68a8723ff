"""A new version of the champion, with its probabilities at another level."""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace

from ...config import Gates
from ...data.schema.metadata_columns import MetadataColumns
from ...errors import Refused, UserError
from ...report.policy import policy_text
from ...scoring import StoredModel
from ...scoring.policy import Recalibration
from ...tracking.registry.champion import Champion, load_version
from ...tracking.registry.history import Entry, check_reason
from ...tracking.registry.versions import ChampionChanged, Registry
from ...tracking.store.client import Store
from ...validation.policy.recalibration import Change, change_between, to_outcomes, to_rate
from ...validation.policy.rows import binary_output
from ...validation.policy.study import Cutoff
from ..common.row_source import RowSource
from ..common.scored_rows import binary_task, later, out_of_fold
from ..common.versions import register_champion, reload_gate, store_for_registry


@dataclass(frozen=True)
class Recalibrated:
    version: int
    recalibration: Recalibration
    rows: str  # the name of those that set the level
    change: Change
    cutoff: Cutoff | None  # where the rows are later ones; a given rate makes the search's own outcomes stale
    lowest_approved: int | None  # where points decide
    already: bool


def recalibrate(
    store: Store, name: str, source: RowSource | None, *, rate: float | None, slope: bool, reason: str
) -> Recalibrated:
    """To the outcomes in `source`, or else to `rate`."""
    check_reason(reason, required=False)
    if (source is None) == (rate is None):
        raise UserError("Give either rows with recent outcomes, or --rate R.")
    if rate is not None and not 0 < rate < 1:
        raise UserError(f"--rate {rate:g} is not possible: it must be a share between 0 and 1, such as 0.04.")
    if slope and source is None:
        raise UserError(
            "A slope is learnt from outcomes. Give rows with them in place of --rate, or leave out --slope."
        )
    registry = Registry(store, name)
    with registry.locked():
        while True:
            # If a promoter comes first, it is the new champion that is recalibrated.
            with suppress(ChampionChanged):
                return _recalibrate(load_version(registry, registry.require_champion()), source, rate, slope, reason)


def _recalibrate(
    champion: Champion, source: RowSource | None, rate: float | None, slope: bool, reason: str
) -> Recalibrated:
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
    return Recalibrated(
        version=champion.version.number if already else _register(champion, after, reason),
        recalibration=policy.recalibration,
        rows=rows.name,
        change=change_between(before.policy, policy, rows, threshold),
        cutoff=Cutoff.on([rows], after) if source else None,
        lowest_approved=policy.lowest_approved(threshold),
        already=already,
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
