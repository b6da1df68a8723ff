"""Whether a fitted model keeps a column's special codes apart from its ordinary values."""

from collections.abc import Collection
from typing import Any

from ...scoring.pipeline import Pipeline
from ...scoring.usage import used_columns

_BINS = {"scorecard": "parts", "additive": "shapes"}  # by the kind of state: its key that has each feature's bins


def has_bins_for(pipeline: Pipeline, column: int, codes: Collection[float]) -> bool:
    """Return whether each code has its own bin wherever the model reads the raw column at position `column`."""
    state: Any = pipeline.state
    features = pipeline.features
    if column not in used_columns(pipeline):
        return True
    if state["kind"] == "blend":
        within = [feature.source for feature in features].index(column)
        return all(has_bins_for(Pipeline.from_dict(one["pipeline"]), within, codes) for one in state["members"])
    if state["kind"] == "one_versus_all":
        return all(has_bins_for(Pipeline(features, member), column, codes) for member in state["members"])
    if state["kind"] not in _BINS:
        return False
    binned = zip(features, state[_BINS[state["kind"]]], strict=True)
    return all(
        set(codes) <= set(bins["special"]) for one, bins in binned if (one.source, one.kind) == (column, "number")
    )
