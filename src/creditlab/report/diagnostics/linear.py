"""The coefficients of a linear or a Cox model."""

import pandas as pd

from ...models.common.linear_state import design_names
from ...scoring.scorers.cox import CoxState
from ...scoring.scorers.linear import LinearState
from ..artifacts.artifact import Artifact, table
from .fitted import FittedWinner


def linear_artifacts(fitted: FittedWinner[LinearState | CoxState]) -> list[Artifact]:
    state = fitted.state
    names = ["(intercept)", *design_names(fitted.model.pipeline.features, state["drop_first"])]
    frame = pd.DataFrame({"term": names, "coefficient": [state["intercept"], *state["coefficients"]]})
    note = "By default, numeric features are standardised, so each coefficient is for one standard deviation."
    return [table("coefficients", "Coefficients", frame, note)]
