"""The model to beat: every row gets the training rate, mean or Kaplan-Meier curve."""

import numpy as np

from ..prepare.recipe import PreprocessingRequirements
from ..prepare.sample import Sample
from ..scoring.scorers.constant import ConstantState
from .common.leaves import describe_groups
from .family import CLASSIFICATION, Family, Params


class Baseline(Family[ConstantState]):
    tasks = (*CLASSIFICATION, "regression", "survival")
    needs = PreprocessingRequirements(scale="none", clip=False, impute=False, accepts_missing=True, balanced=False)
    reads_columns = False
    calibrated = True

    def fit(self, train: Sample, params: Params) -> ConstantState:
        everyone = describe_groups(train, [np.arange(len(train.y))])
        state: ConstantState = {"kind": "constant", "value": everyone["values"][0], "holds": everyone["holds"]}
        if everyone["holds"] == "curve":
            state["knots"] = everyone["knots"]
            state["times"] = everyone["times"]
        return state
