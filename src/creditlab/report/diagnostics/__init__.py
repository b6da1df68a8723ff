"""What a winner's run shows of the model itself, for the kinds of model that have something to show."""

from dataclasses import replace

import pandas as pd

from ..artifact import Exhibit, table
from .fitted import Fitted
from .logistic import logistic_exhibits
from .rules import rules_exhibits
from .scorecard import scorecard_exhibits
from .tree import tree_exhibits

__all__ = ["Fitted", "diagnostics"]


def _linear_exhibits(fitted: Fitted) -> list[Exhibit]:
    from ...models.linear_state import design_names

    state = fitted.state
    if "steps" in state:
        return logistic_exhibits(fitted)
    names = ["(intercept)", *design_names(fitted.model.pipeline.features, state["drop_first"])]
    frame = pd.DataFrame({"term": names, "coefficient": [state["intercept"], *state["coefficients"]]})
    return [
        table("coefficients", "Coefficients", frame, "Numbers enter as prepared: by default, in standard deviations.")
    ]


def _blend_exhibits(fitted: Fitted) -> list[Exhibit]:
    weights = pd.DataFrame(fitted.state["members"], columns=["label", "weight"])
    return [table("weights", "Members of the blend", weights.sort_values("weight", ascending=False))]


_BY_KIND = {
    "linear": _linear_exhibits,
    "cox": _linear_exhibits,
    "blend": _blend_exhibits,
    "tree": tree_exhibits,
    "rules": rules_exhibits,
    "scorecard": scorecard_exhibits,
}


def diagnostics(fitted: Fitted) -> list[Exhibit]:
    exhibits = _BY_KIND[kind](fitted) if (kind := fitted.state["kind"]) in _BY_KIND else []
    return [replace(exhibit, file=f"diagnostics/{exhibit.file}") for exhibit in exhibits]
