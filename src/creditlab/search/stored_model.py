"""A fitted pipeline as the model that is stored and served."""

from functools import cached_property

import numpy as np

from ..data.dataset import Dataset
from ..prepare.learn import typical_values
from ..scoring import StoredModel
from ..scoring.outputs import Output
from ..scoring.pipeline import Pipeline


class ModelMaker:
    """What all models of one data set know of their columns is worked out once."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset

    @cached_property
    def _typical(self) -> np.ndarray:
        return typical_values(self._dataset.train)

    def make(self, pipeline: Pipeline, output: Output) -> StoredModel:
        return StoredModel(self._dataset.train.columns, self._typical, pipeline, output)
