"""The two models of an expected loss, and whether they can follow the scenarios."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...errors import UserError
from ...invocation import option
from ...losses.moving_rows import inputs_among
from ...losses.scenarios import Scenario
from ...scoring import StoredModel
from ...tracking.store.client import Store
from ..common.resolver import resolve_model

_NEEDED = {
    "pd": ("survival", "a model of the time to default. Search with data.event_time and model=hazard"),
    "lgd": ("fraction", "a number, or a model of a target from 0 to 1. Search with data.task=fraction"),
}


@dataclass(frozen=True)
class UsedModel:
    """A registered version, as the result and the run name it."""

    name: str
    version: int
    label: str
    model: StoredModel

    def __str__(self) -> str:
        return f"{self.name}, version {self.version} ({self.label})"


def load_used_model(store: Store, role: str, given: str) -> UsedModel:
    """Return the champion of NAME, or the version of NAME:VERSION. `role` is "pd" or "lgd"."""
    name, colon, version = given.partition(":")
    if colon and not version.isdecimal():
        raise UserError(f"{option(role)} must be NAME, or NAME:VERSION as in {name}:2, but is '{given}'.")
    resolved = resolve_model(store, name, version=int(version) if colon else None)
    task, needed = _NEEDED[role]
    if (own := resolved.model.output["task"]) != task:
        raise UserError(f"'{name}' is a {own} model, but {option(role)} needs {needed}.")
    assert resolved.version is not None
    return UsedModel(name, resolved.version, resolved.label, resolved.model)


def scenario_warnings(scenarios: Sequence[Scenario], pd: UsedModel, lgd: UsedModel | None) -> Iterator[str]:
    """Refuse scenarios that the PD model cannot follow, and yield what a reader of the result must know."""
    flag, features = option("scenarios"), list(scenarios[0].cells.columns)
    moved = [(used, one) for used in filter(None, (pd, lgd)) for one in inputs_among(used.model, features)]
    if not inputs_among(pd.model, features):
        yield f"The PD model uses no feature of {flag}, so the PDs are the same in every scenario."
    elif pd.model.pipeline.state["kind"] != "hazard":
        raise UserError(f"Only model=hazard follows features that change, and '{pd.name}' is {pd.label}. Promote one.")
    for used, column in moved:
        if column.nominal or column not in used.model.columns:
            continue  # each loan's own flags show these
        seen = used.model.seen[used.model.columns.index(column)]
        for scenario in scenarios:
            path = scenario.values(column)
            if (beyond := np.maximum(path - seen.largest, seen.smallest - path)).max() > 0:
                yield (
                    f"In '{scenario.name}', '{column.name}' reaches {path[beyond.argmax()]:g}, but '{used.name}' saw "
                    f"only {seen.smallest:g} to {seen.largest:g}. Its effect there is a guess."
                )
