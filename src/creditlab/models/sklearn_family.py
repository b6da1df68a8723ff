"""Any scikit-learn classifier, named by its import path."""

import pkgutil
from collections.abc import Sequence
from importlib.metadata import packages_distributions
from typing import Any

import cloudpickle
import numpy as np

from ..errors import UserError, require_choice
from ..prepare.sample import Sample
from ..scoring.features import with_indicators
from ..scoring.scorers.foreign import ForeignState
from .family import Family, Params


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

        from sklearn.utils.validation import has_fit_parameter

        accepted = signature(self._class()).parameters
        if not any(parameter.kind is Parameter.VAR_KEYWORD for parameter in accepted.values()):
            for name in params:
                require_choice("hyperparameter", name, accepted)
        if balance == "weights" and not has_fit_parameter(self._class(), "sample_weight"):
            raise UserError(f"{self.path} takes no weights. Use balance=oversample, undersample, smote or none.")

    def fit(self, train: Sample, params: Params) -> ForeignState:
        estimator = self._class()(**params)
        if "random_state" in estimator.get_params() and "random_state" not in params:
            estimator.set_params(random_state=train.seed)
        # Nothing says that this estimator treats weight 3 as three rows, so drawn rows are written out.
        if (train.weight == np.rint(train.weight)).all():
            train = train.repeated()
            weights = {}
        else:
            weights = {"sample_weight": np.array(train.weight)}
        estimator.fit(with_indicators(train.X, train.sizes), train.y, **weights)
        pickled = np.frombuffer(cloudpickle.dumps(estimator), dtype=np.uint8)
        return {"kind": "foreign", "sizes": train.sizes, "pickle": pickled, "requirements": self.requirements}
