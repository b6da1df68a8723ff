"""A fitted pipeline as the model that is stored and served."""

from dataclasses import replace
from functools import cached_property
from typing import cast

import numpy as np

from ..data.dataset import Dataset
from ..data.schema.ranges import describe
from ..prepare.learn import typical_values
from ..prepare.recipe import Recipe
from ..scoring import StoredModel
from ..scoring.flags import TrainingRange
from ..scoring.horizons import age_range, age_source
from ..scoring.outputs import Output
from ..scoring.pipeline import Pipeline
from ..scoring.scorers.hazard import HazardState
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

    def _ranges(self, pipeline: Pipeline) -> list[TrainingRange]:
        """Return the ranges outside which a value is flagged.

        A hazard model's end where the data does: an economy that it never saw is a guess, however near it is.
        """
        if pipeline.state["kind"] != "hazard":
            return self._seen
        ranges = [replace(seen, low=seen.smallest, high=seen.largest) for seen in self._seen]
        if (source := age_source(pipeline)) is not None:
            ranges[source] = age_range(cast(HazardState, pipeline.state))
        return ranges

    def make(self, pipeline: Pipeline, output: Output) -> StoredModel:
        return StoredModel(
            columns=self._dataset.train.columns,
            typical=self._typical,
            pipeline=pipeline,
            output=self._door.of(pipeline, output) if self._door else output,
            seen=self._ranges(pipeline),
            reading=self._dataset.table.data.file_keys(),
        )
