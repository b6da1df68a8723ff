"""A fitted pipeline as the model that is stored and served."""

from functools import cached_property

import numpy as np

from ..data.dataset import Dataset
from ..data.schema.ranges import describe
from ..prepare.learn import typical_values
from ..prepare.recipe import Recipe
from ..scoring import StoredModel
from ..scoring.flags import TrainingRange
from ..scoring.outputs import Output
from ..scoring.pipeline import Pipeline
from .door_calibration import DoorCalibration


class ModelMaker:
    """Builds the stored models of one data set, and computes their column statistics only once."""

    def __init__(self, dataset: Dataset, recipe: Recipe | None = None) -> None:
        """If `recipe` infers the outcomes of the declined, the models are calibrated to all applicants."""
        self._dataset = dataset
        is_inferred = recipe is not None and recipe.inference.method in ("fuzzy", "parcelling")
        self._door = DoorCalibration(dataset, recipe) if recipe and is_inferred else None

    @cached_property
    def _typical(self) -> np.ndarray:
        return typical_values(self._dataset.train)

    @cached_property
    def _seen(self) -> list[TrainingRange]:
        train = self._dataset.train
        return [describe(values, column.nominal) for column, values in zip(train.columns, train.coded.T, strict=True)]

    def make(self, pipeline: Pipeline, output: Output) -> StoredModel:
        return StoredModel(
            columns=self._dataset.train.columns,
            typical=self._typical,
            pipeline=pipeline,
            output=self._door.of(pipeline, output) if self._door else output,
            seen=self._seen,
            reading=self._dataset.table.data.file_keys(),
        )
