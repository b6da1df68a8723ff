"""What the models that are tables of bins have in common."""

from dataclasses import replace

import numpy as np
from scipy.special import expit
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ..models.family import Family, Params
from ..prepare.sample import CodedRows
from ..scoring import StoredModel
from ..scoring.outputs import BinaryOutput
from ..scoring.pipeline import Pipeline
from .base import FamilyClassifier


class BinnedClassifier(FamilyClassifier):
    """A two-class classifier made of tables of bins. Its raw score is the log-odds of the second class."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _fit_pipeline(self, rows: CodedRows) -> Pipeline:
        if rows.weight is not None:
            if len(np.unique(rows.y)) < 2:
                raise ValueError("Only one class has any weight.")
            # As in a search: large weights must not pass for more evidence.
            rows = replace(rows, weight=rows.weight / rows.weight.mean())
        return super()._fit_pipeline(rows)

    def _set_up(self, family: Family, params: Params, rows: CodedRows) -> None:
        family.check_setup(params, [column.name for column in rows.columns], "none")
        family.read_files(params, rows)

    def _shares(self, coded: np.ndarray) -> np.ndarray:
        positive = expit(self._pipeline.score(coded))
        return np.column_stack([1 - positive, positive])

    def _as_stored(self) -> StoredModel:
        """Wrap the fit as an uncalibrated stored model, for the code that prints a stored model's tables."""
        check_is_fitted(self)
        labels = self.classes_.tolist()
        output = BinaryOutput(task="binary", labels=labels, slope=1, intercept=0, shift=0, threshold=0.5)
        return StoredModel(self._columns, np.full(len(self._columns), np.nan), self._pipeline, output)
