"""Any scikit-learn classifier, named by its import path."""

import pkgutil
from collections.abc import Sequence
from importlib.metadata import packages_distributions
from typing import Any

import cloudpickle
import numpy as np
from sklearn.utils.validation import has_fit_parameter

from ..errors import UserError, require_choice
from ..prepare.sample import Sample
from ..scoring.features import with_indicators
from ..scoring.scorers.foreign import ForeignState
from .common.leaves import share_floor
from .family import Family, Params

_FLOOR_ROWS = 500
_LEAST_FLOOR = 1e-7


class SklearnFamily(Family[ForeignState]):
    def __init__(self, path: str) -> None:
        self.path = path
        try:
            estimator = self._class()
        except (ImportError, AttributeError, ValueError) as error:
            raise UserError(
                f"model.estimator={path} cannot be imported ({error}). Check the name, or install it."
            ) from None
        if not (hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function")):
            raise UserError(f"{path} has no predict_proba or decision_function. Name a scikit-learn classifier.")
        owners = packages_distributions().get(estimator.__module__.partition(".")[0], [])
        self.requirements = sorted({"scikit-learn", "cloudpickle", *owners} - {"creditlab"})

    def _class(self) -> Any:
        return pkgutil.resolve_name(self.path)

    def check_setup(self, params: Params, columns: Sequence[str], balance: str) -> None:
        from inspect import Parameter, signature

        accepted = signature(self._class()).parameters
        if not any(parameter.kind is Parameter.VAR_KEYWORD for parameter in accepted.values()):
            for name in params:
                require_choice("hyperparameter", name, accepted)
        if balance == "weights" and not has_fit_parameter(self._class(), "sample_weight"):
            raise UserError(
                f"{self.path} does not accept sample weights. Use balance=oversample, undersample, smote or none."
            )

    def fit(self, train: Sample, params: Params) -> ForeignState:
        estimator = self._class()(**params)
        if "random_state" in estimator.get_params() and "random_state" not in params:
            estimator.set_params(random_state=train.seed)
        warnings = []
        weights = {}
        if train.has_whole_weights:
            # Nothing says that this estimator treats weight 3 as three rows, so drawn rows are written out.
            train = train.repeated()
        elif has_fit_parameter(estimator, "sample_weight"):
            weights = {"sample_weight": np.array(train.weight)}
        else:
            train = train.repeated()
            warnings.append(f"{self.path} does not accept sample weights, so rows were resampled by weight.")
        inputs = with_indicators(train.X, train.sizes)
        estimator.fit(inputs, train.y, **weights)
        return {
            "kind": "foreign",
            "sizes": train.sizes,
            "pickle": np.frombuffer(cloudpickle.dumps(estimator), dtype=np.uint8),
            "floor": _floor(estimator, inputs, share_floor(train)),
            "requirements": self.requirements,
            "warnings": warnings,
        }


def _floor(estimator: Any, inputs: np.ndarray, most: float) -> float:
    """Return a floor well under the estimator's smallest probabilities, so that it matters only to an exact 0."""
    if not hasattr(estimator, "predict_proba"):
        return most
    shares = estimator.predict_proba(inputs[:: max(len(inputs) // _FLOOR_ROWS, 1)])
    return float(np.clip(np.quantile(shares[shares > 0], 0.01) / 10, _LEAST_FLOOR, most))
