"""What a winner's run shows of the model itself, for the kinds of model that have something to show."""

from dataclasses import replace

import pandas as pd

from ..artifact import Artifact, table
from .fitted import Fitted
from .logistic import logistic_artifacts
from .rules import rules_artifacts
from .scorecard import scorecard_artifacts
from .tree import tree_artifacts

__all__ = ["Fitted", "diagnostics"]


def _linear_artifacts(fitted: Fitted) -> list[Artifact]:
    from ...models.linear_state import design_names

    state = fitted.state
    if "steps" in state:
        return logistic_artifacts(fitted)
    names = ["(intercept)", *design_names(fitted.model.pipeline.features, state["drop_first"])]
    frame = pd.DataFrame({"term": names, "coefficient": [state["intercept"], *state["coefficients"]]})
    return [
        table("coefficients", "Coefficients", frame, "Numbers enter as prepared: by default, in standard deviations.")
    ]


def _blend_artifacts(fitted: Fitted) -> list[Artifact]:
    weights = pd.DataFrame(fitted.state["members"], columns=["label", "weight"])
    return [table("weights", "Members of the blend", weights.sort_values("weight", ascending=False))]


_BY_KIND = {
    "linear": _linear_artifacts,
    "cox": _linear_artifacts,
    "blend": _blend_artifacts,
    "tree": tree_artifacts,
    "rules": rules_artifacts,
    "scorecard": scorecard_artifacts,
}


def diagnostics(fitted: Fitted) -> list[Artifact]:
    artifacts = _BY_KIND[kind](fitted) if (kind := fitted.state["kind"]) in _BY_KIND else []
    return [replace(artifact, file=f"diagnostics/{artifact.file}") for artifact in artifacts]
