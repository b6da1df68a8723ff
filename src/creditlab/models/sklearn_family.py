"""A user's own estimator with scikit-learn's interface, named by an import path or by a tree with `_target_`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from ..config import ModelConfig
from ..data.dataset import row_hashes
from ..errors import TrialFailed, UserError, cause_of, require_choice
from ..prepare.recipe import PreprocessingRequirements
from ..prepare.sample import CodedRows, Sample
from ..scoring.scorers.foreign import ForeignState, FrameColumn, estimator_input, probe_problem, scoring_method
from ..scoring.stored_code import decode_sources
from ..user_code import Factory
from ..user_code.pickling import pickled
from .common.leaves import share_floor
from .family import AMOUNTS, CLASSIFICATION, Family, Params

CODE_FOLDER = "code"  # among a run's files
_FLOOR_ROWS = 500
_LEAST_FLOOR = 1e-7
_PROBE_ROWS = 40
_ALWAYS_PINNED = ("numpy", "pandas", "scipy")  # by every model's requirements.txt
_AS_READ = PreprocessingRequirements(scale="none", impute=False, accepts_missing=True, clip=False, raw=True)


class SklearnFamily(Family[ForeignState]):
    tasks = (*CLASSIFICATION, *AMOUNTS)

    def __init__(self, model: ModelConfig, task: str, code: Sequence[str], space: Mapping[str, Any]) -> None:
        self.task = "regression" if task in AMOUNTS else task  # as the user's code is told it
        self.takes_frame = model.input == "frame"
        values = [model.params, space or model.space]
        self.factory = Factory.from_config("model.estimator", model.estimator, [*model.code, *code], values)
        sources = decode_sources(self.factory.sources)
        self.files = {f"{CODE_FOLDER}/{path}": content for path, content in sources.items()}
        needed = {"scikit-learn", "cloudpickle", *self.factory.distributions()} - {"creditlab", "mlflow"}
        self.requirements = sorted(needed - set(_ALWAYS_PINNED))
        self.libraries = {name: version(name) for name in (*self.requirements, *_ALWAYS_PINNED)}

    def read_files(self, params: Params, rows: CodedRows) -> None:
        if self.takes_frame:
            # The user's code may look for a category by its name, however rare it is.
            self.needs = replace(_AS_READ, unpooled=frozenset(column.name for column in rows.columns))

    def check_setup(self, params: Params, columns: Sequence[str], balance: str) -> None:
        name = self.factory.name
        estimator = self._checked_estimator(params)
        if not hasattr(estimator, "fit"):
            raise UserError(f"{name} gives a {type(estimator).__name__}, which has no fit. Name an estimator.")
        if self.task == "regression" and (not hasattr(estimator, "predict") or _kind_of(estimator) == "classifier"):
            raise UserError(f"{name} is not a regressor, and the target is an amount. Name one that has predict.")
        if self.task != "regression" and not scoring_method(estimator):
            raise UserError(
                f"{name} has no predict_proba or decision_function. Name a scikit-learn classifier, "
                "or for an amount set data.task=regression."
            )
        if balance == "weights" and self.task != "regression" and not _weight_argument(estimator):
            raise UserError(
                f"{name} does not accept sample weights. Use balance=oversample, undersample, smote or none."
            )

    def _checked_estimator(self, params: Params) -> Any:
        """Build the estimator with the names in `params` checked, so that a misspelt one does not fail every trial."""
        factory = self.factory
        try:
            # Nested names are checked against the whole that the plain ones give, since those may replace a step.
            estimator = factory.build(
                {name: params[name] for name in params if name in factory.arguments}, 0, self.task
            )
            for name in sorted(params.keys() - factory.arguments.keys(), key=lambda one: one.count("__")):
                if "__" in name or not factory.takes_any_argument:
                    settable = estimator.get_params() if hasattr(estimator, "get_params") else {}
                    require_choice("hyperparameter", name, {**factory.arguments, **settable})
                    estimator.set_params(**{name: factory.value_of(params[name])})
            return factory.build(params, 0, self.task)
        except UserError:
            raise
        except Exception as error:  # noqa: BLE001  A user's own code may raise anything.
            raise UserError(
                f"{factory.name} cannot be built ({cause_of(error)}). Check its arguments in model.estimator."
            ) from None

    def fit(self, train: Sample, params: Params) -> ForeignState:
        estimator = self.factory.build(params, train.seed, self.task)
        probes = _probe_rows(train.X)
        train, weights, warnings = self._weighted(estimator, train)
        frame = _frame_columns(train) if self.takes_frame else None
        # A copy, since the fold's arrays are shared and the estimator may write to what it gets.
        estimator.fit(estimator_input(train.X, train.sizes, frame), np.array(train.y), **weights)
        method = "predict" if self.task == "regression" else str(scoring_method(estimator))

        def results(X: np.ndarray) -> np.ndarray:
            return np.asarray(getattr(estimator, method)(estimator_input(X, train.sizes, frame)))

        floor = share_floor(train)
        if method == "predict_proba":
            floor = _floor(results(train.X[:: max(len(train.X) // _FLOOR_ROWS, 1)]), floor)
        expected = results(probes).astype(float)
        _check_shape(expected, method, train.outcome.classes)
        state: ForeignState = {
            "kind": "foreign",
            "sizes": train.sizes,
            "frame": frame,
            "pickle": np.frombuffer(pickled(estimator, self.factory.code), dtype=np.uint8),
            "code": dict(self.factory.sources),
            "method": method,
            "probes": {"X": probes, "results": expected},
            "floor": floor,
            "requirements": self.requirements,
            "libraries": self.libraries,
            "warnings": warnings,
        }
        if train.outcome.task == "fraction":
            state["link"] = "clip"
        if problem := probe_problem(state):
            raise TrialFailed(f"a pickled copy of {self.factory.name} must score as the original does, but {problem}")
        return state

    def _weighted(self, estimator: Any, train: Sample) -> tuple[Sample, dict[str, np.ndarray], list[str]]:
        """Return the rows to fit on, the arguments of `fit` that carry their weights, and any warning."""
        argument = _weight_argument(estimator)
        # Unless the estimator says that it treats weight 3 as three rows, drawn rows are written out.
        if train.has_whole_weights and not (argument and getattr(estimator, "prefers_weights", False)):
            return train.repeated(), {}, []
        if argument:
            return train, {argument: np.array(train.weight)}, []
        warning = f"{self.factory.name} does not accept sample weights, so rows were resampled by weight."
        return train.repeated(), {}, [warning]


def _kind_of(estimator: Any) -> str | None:
    return estimator.__sklearn_tags__().estimator_type if hasattr(estimator, "__sklearn_tags__") else None


def _weight_argument(estimator: Any) -> str | None:
    """Return the argument of `fit` that takes sample weights. A Pipeline passes them to its last step."""
    if has_fit_parameter(estimator, "sample_weight"):
        return "sample_weight"
    # A step that resamples would leave the weights with the wrong rows.
    if not isinstance(estimator, Pipeline) or any(hasattr(step, "fit_resample") for _, step in estimator.steps):
        return None
    name, last = estimator.steps[-1]
    inner = _weight_argument(last)
    return inner and f"{name}__{inner}"


def _frame_columns(train: Sample) -> list[FrameColumn]:
    return [{"name": one.name, "levels": one.levels, "ordered": one.ordered} for one in train.features]


def _probe_rows(X: np.ndarray) -> np.ndarray:
    """Return synthetic rows: each cell is drawn on its own from its feature's deciles, or is a gap.

    One that equals a training row by chance is passed over, unless the features allow too few other rows.
    """
    rng = np.random.default_rng(0)
    probes = np.empty((5 * _PROBE_ROWS, X.shape[1]))
    may_match = np.ones(len(X), dtype=bool)
    for j, values in enumerate(X.T):
        known = np.sort(values[~np.isnan(values)])
        deciles = known[len(known) * np.arange(1, 10) // 10] if len(known) else known
        probes[:, j] = rng.choice(np.append(deciles, [np.nan] * (len(known) < len(values))), len(probes))
        may_match &= np.isin(values, deciles) | np.isnan(values)
    is_record = np.isin(row_hashes(probes), row_hashes(X[may_match]))
    return probes[np.argsort(is_record, kind="stable")[:_PROBE_ROWS]]


def _check_shape(results: np.ndarray, method: str, classes: int) -> None:
    is_table = method == "predict_proba" or classes > 2
    if results.shape not in ([(_PROBE_ROWS, classes)] if is_table else [(_PROBE_ROWS,), (_PROBE_ROWS, 1)]):
        wanted = f"{classes} columns, one for each class" if is_table else "one number for each row"
        raise TrialFailed(f"{method} must give {wanted}, but gave the shape {results.shape} for {_PROBE_ROWS} rows")


def _floor(shares: np.ndarray, most: float) -> float:
    """Return a floor well under the estimator's smallest probabilities, so that it matters only to an exact 0."""
    return float(np.clip(np.quantile(shares[shares > 0], 0.01) / 10, _LEAST_FLOOR, most))
