"""The times that a survival model predicts at, and the age that they count from."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from .columns import BadInput, Column, find_column, raw_names
from .curves import MOST_PERIODS
from .features import Feature
from .flags import TrainingRange
from .pipeline import Pipeline
from .scorers.common import State
from .scorers.hazard import HazardState, last_age

if TYPE_CHECKING:
    from .model import StoredModel


def at_times(model: "StoredModel", times: Sequence[float]) -> "StoredModel":
    """Return the model that reports its curves at these times, or at its own if none are given."""
    if not len(times):
        return model
    if model.output["task"] != "survival":
        raise BadInput("Only a survival model takes times. Leave them out.")
    if not all(time >= 0 for time in times):
        raise BadInput("A time cannot be negative or blank. Give times of 0 or more.")
    if model.pipeline.state["kind"] == "hazard" and max(times) > MOST_PERIODS:
        raise BadInput(f"A hazard model predicts at most {MOST_PERIODS} periods ahead. Give earlier times.")
    # Every survival state has `times`, whatever its kind.
    state = cast(State, {**model.pipeline.state, "times": np.array(times)})
    output: Any = {**model.output, "grid": times, "times": times}
    return replace(model, pipeline=replace(model.pipeline, state=state), output=output)


def from_age(model: "StoredModel", name: str | None) -> "StoredModel":
    """Return the hazard model that reads each loan's present age from the column `name`, if one is given."""
    if name is None:
        return model
    if model.pipeline.state["kind"] != "hazard":
        raise BadInput("Only a hazard model predicts from a loan's present age. Leave it out, or use model=hazard.")
    state, features = cast(HazardState, model.pipeline.state), model.pipeline.features
    own = age_source(model.pipeline)
    if find_column(name, raw_names(one for j, one in enumerate(model.columns) if j != own)) is not None:
        raise BadInput(f"'{name}' is a feature of the model, so it cannot be the loan's age too. Name another column.")
    if own is not None:
        return replace(model, columns=[replace(c, name=name) if j == own else c for j, c in enumerate(model.columns)])

    def widened(one: Any) -> Any:
        zeros = {key: np.append(one[key], 0.0) for key in ("coefficients", "means")}
        return {**one, **zeros, "sizes": [*one["sizes"], 0]}

    wider = widened(state) | {"age": len(features)}
    if "competing" in state:
        wider["competing"] = widened(state["competing"])
    return replace(
        model,
        columns=[*model.columns, Column(name, nominal=False, missing=[""])],
        typical=np.append(model.typical, 0.0),
        pipeline=Pipeline([*features, age_feature(name, len(model.columns))], wider),
        seen=[*model.seen, age_range(state)],
    )


def age_source(pipeline: Pipeline) -> int | None:
    """Return the position of the model's column of the present age. Only a hazard model can have one."""
    feature = cast(HazardState, pipeline.state).get("age")
    return None if feature is None else pipeline.features[feature].source


def age_column(model: "StoredModel") -> str | None:
    """Return the name of the column from which a hazard model reads the present age, if it has one."""
    source = age_source(model.pipeline)
    return None if source is None else model.columns[source].name


def age_feature(name: str, source: int) -> Feature:
    """Return the feature of the present age, which is never scaled. A loan without one counts as new."""
    return Feature(name, source, name, "number", fill=0.0)


def age_range(state: HazardState) -> TrainingRange:
    """Return the present ages that the model's curves start from or reach."""
    first, last = state["first_age"] - 1, last_age(state)
    return TrainingRange(0.0, smallest=first, largest=last, low=first, high=last, whole=True)


def last_time(state: Any) -> float:
    """Return the latest time, or for a hazard model the highest age, that training saw."""
    return float(last_age(state) if state["kind"] == "hazard" else state["knots"][-1])


def beyond_training(model: "StoredModel", coded: np.ndarray) -> np.ndarray | bool:
    """Return the mask of the rows whose curves are reported past `last_time`."""
    if model.output["task"] != "survival":
        return False
    source = age_source(model.pipeline)
    now = np.zeros(len(coded)) if source is None else np.nan_to_num(coded[:, source])
    return np.asarray(now + max(model.output["times"]) > last_time(model.pipeline.state))
