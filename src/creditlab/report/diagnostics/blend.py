"""The members of a blend and their weights."""

import pandas as pd

from ...scoring.scorers.blend import BlendState
from ..artifacts.artifact import Artifact, table
from .fitted import FittedWinner


def blend_artifacts(fitted: FittedWinner[BlendState]) -> list[Artifact]:
    weights = pd.DataFrame(fitted.state["members"], columns=["label", "weight"])
    return [table("weights", "Members of the blend", weights.sort_values("weight", ascending=False))]
