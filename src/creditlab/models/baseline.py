"""The model to beat: every row gets the training rate, mean or Kaplan-Meier curve."""

import numpy as np

from ..prepare.recipe import Needs
from ..prepare.sample import Sample
from ..scoring.scorers.common import State
from .family import CLASSIFICATION, Family, Params
from .leaves import describe_groups


class Baseline(Family):
    tasks = (*CLASSIFICATION, "regression", "survival")
    needs = Needs(scale="none", impute=False, accepts_missing=True, balanced=False)
    reads_columns = False
    calibrated = True

    def fit(self, train: Sample, params: Params) -> State:
        described = describe_groups(train, [np.arange(len(train.y))])
        return {"kind": "constant", "value": described.pop("values")[0], **described}
