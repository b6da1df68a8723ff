"""The model to beat: every row gets the training rate, mean or curve."""

import numpy as np

from ..prepare.recipe import PreprocessingRequirements
from ..prepare.sample import CodedRows, Sample
from ..scoring.scorers.constant import ConstantState
from .common.leaves import describe_groups
from .family import AMOUNTS, CLASSIFICATION, Family, Params


class Baseline(Family[ConstantState]):
    tasks = (*CLASSIFICATION, *AMOUNTS, "survival")
    needs = PreprocessingRequirements(scale="none", clip=False, impute=False, accepts_missing=True, balanced=False)
    reads_columns = False
    calibrated = True

    def objection(self, rows: CodedRows) -> str:
        return ""

    def fit(self, train: Sample, params: Params) -> ConstantState:
        everyone = describe_groups(train, [np.arange(len(train.y))])
        state: ConstantState = {"kind": "constant", "value": everyone["values"][0], "holds": everyone["holds"]}
        if everyone["holds"] == "curve":
            state["knots"] = everyone["knots"]
            state["times"] = everyone["times"]
        return state
