"""The champion as the model that decided on later applicants, with the cut-offs that it has had."""

from contextlib import suppress
from dataclasses import replace

from ...scoring import StoredModel
from ...tracking.registry.champion import Champion, load_version
from ...tracking.registry.versions import Unusable
from ...validation.later_outcomes import DecidingModel
from ...validation.policy.rows import unrecalibrated_threshold

_MOST_VERSIONS = 12


def deciding_model(champion: Champion) -> DecidingModel | None:
    """Return the champion with its earlier cut-offs, or None if it gives no PD."""
    search, registry = champion.search, champion.registry
    if not search.summary.task.is_pd:
        return None
    numbers = dict.fromkeys(move.version for move in reversed(registry.history()) if move.version)
    cutoffs = []
    for number in list(numbers)[:_MOST_VERSIONS]:
        version = registry.version(number)
        if version and version.run_id == champion.version.run_id and number != champion.version.number:
            with suppress(Unusable):
                own = unrecalibrated_threshold(load_version(registry, version).model)
                cutoffs += [champion.model.policy.recalibrated(own)] if own else []
    return DecidingModel(replace(search.evaluated_model(), model=champion.model), tuple(cutoffs))


def decided_by(champion: Champion | None, model: StoredModel) -> DecidingModel | None:
    """Return the champion as the model that booked later loans, if it can score a file that `model` can."""
    offered = {column.name for column in model.known_inputs}
    if champion is None or any(column.name not in offered for column in champion.model.inputs):
        return None
    with suppress(Unusable):
        return deciding_model(champion)
    return None
