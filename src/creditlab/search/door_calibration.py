"""Calibrating a model with inference to all applicants. A calibration to the accepted would undo the inference."""

from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from ..data.dataset import Dataset
from ..data.profile import thin
from ..prepare.inference import inferred_risk
from ..prepare.recipe import Recipe
from ..prepare.row_metadata import or_ones
from ..scoring.outputs import Output, log_odds
from ..scoring.pipeline import Pipeline

_MOST_ROWS = 5_000  # of the accepted, and of the declined


class DoorCalibration:
    """Fits the line from scores to log-odds to the accepted and the declined together.

    An accepted row counts with the PD that cross-validation gives its score, and not with its outcome, which the model
    has seen. A declined row counts with its inferred PD.
    """

    def __init__(self, dataset: Dataset, recipe: Recipe) -> None:
        self._dataset = dataset
        self._recipe = recipe

    @cached_property
    def _applicants(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the rows, with the accepted first; their weights; and the inferred PDs of the declined."""
        train, declined = self._dataset.train, self._dataset.train.declined
        assert declined is not None
        parts = [(train.coded, or_ones(train.weight, len(train.y))), (declined.coded, declined.weight)]
        coded = [rows[thin(len(rows), _MOST_ROWS)] for rows, _ in parts]
        weights = [(some := weight[thin(len(weight), _MOST_ROWS)]) * weight.sum() / some.sum() for _, weight in parts]
        risk = inferred_risk(train, self._recipe)[thin(len(declined.weight), _MOST_ROWS)]
        return np.vstack(coded), np.concatenate(weights), risk

    def of(self, pipeline: Pipeline, output: Output) -> Output:
        """Return the output for all applicants, given the one that was calibrated to the accepted."""
        from statsmodels.api import GLM, families

        assert output["task"] == "binary"
        declined = self._dataset.train.declined
        if declined is None or not len(declined.weight):
            return output
        coded, weight, inferred = self._applicants
        odds = log_odds(output, pipeline.score(coded))
        if np.ptp(odds) < 1e-9:
            return output
        risk = np.append(expit(odds[: -len(inferred)]), inferred)
        design = np.column_stack([np.ones(len(odds)), odds])
        shift, slope = GLM(risk, design, families.Binomial(), var_weights=weight).fit(start_params=[0, 1]).params
        if slope <= 0:  # it would turn the ranking over, which only real outcomes may do
            return output
        calibrated = output.copy()
        calibrated["slope"], calibrated["intercept"] = slope * output["slope"], slope * output["intercept"] + shift
        if getattr(self._dataset.task, "threshold", None) in ("native", "f1"):  # these are scores, and not PDs
            calibrated["threshold"] = float(expit(slope * logit(output["threshold"]) + shift))
        return calibrated
