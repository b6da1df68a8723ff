"""What a search keeps of its rows, so that later comparisons, gates and monitoring need no data file."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..data.dataset import Dataset, row_hashes
from ..data.schema.portable import portable_cells
from ..prepare.row_metadata import RowMetadata
from ..scoring import StoredModel
from ..scoring.columns import read_columns
from ..scoring.outputs import Output
from ..scoring.values import level_key
from ..tasks.task import Predictions
from .cross_validation.out_of_fold import OutOfFold
from .stored_applicants import DeclinedApplicants, ValidatedCells
from .summary import SearchSummary

if TYPE_CHECKING:
    from .training_sample import TrainingSample

_DISTINCT = 0.99  # of the training rows, for equal values to mean the same row


@dataclass(frozen=True)
class HoldoutSet:
    """The test set, with the model's predictions for it. With `test_size=0` it has no rows."""

    frame: pd.DataFrame  # in the columns that the search read
    y: np.ndarray
    metadata: RowMetadata
    predicted: pd.DataFrame  # the user's output columns
    predictions: Predictions
    benchmarks: dict[str, Predictions] = field(default_factory=dict)  # by name

    @classmethod
    def from_dataset(cls, dataset: Dataset, model: StoredModel, output: Output | None = None) -> "HoldoutSet":
        """Score the test set. This is the only place where a winner is scored on it.

        `output` is the calibration to the accepted, by which metrics judge a model that inference has moved.
        """
        frame, coded, count = dataset.test_frame, dataset.test_coded, len(dataset.test_rows)
        if not dataset.has_test_set:
            # Many models refuse to score no rows, so one training row gives the columns and shapes, and is cut off.
            frame, coded = dataset.table.frame.iloc[dataset.train_rows[:1]], dataset.train.coded[:1]
        predictions = dataset.task.predictions(output or model.output, model.pipeline.score(coded))
        predictions = {name: values[:count] for name, values in predictions.items()}
        predicted = model.predict(frame).reset_index(drop=True).iloc[:count]
        cells = pd.DataFrame(portable_cells(dataset.train.columns, frame, coded)).iloc[:count]
        return cls(cells, dataset.y_test, dataset.test_metadata, predicted, predictions)


@dataclass(frozen=True)
class OutOfFoldPredictions:
    """The validation rows of each fold in turn, scored by a model that was not fitted on them.

    Of a repeated cross-validation this is the first repeat, so whatever reads it counts each row once.
    """

    rows: np.ndarray  # positions among the training rows
    sizes: list[int]  # of the folds
    y: np.ndarray
    metadata: RowMetadata
    predictions: Predictions
    benchmarks: dict[str, Predictions] = field(default_factory=dict)  # by name
    cells: ValidatedCells | None = None  # kept if there are declined applicants or protected columns
    declined: DeclinedApplicants | None = None

    @classmethod
    def from_dataset(
        cls, dataset: Dataset, predictions: Predictions, benchmarks: dict[str, Predictions]
    ) -> "OutOfFoldPredictions":
        plan = dataset.plan.first_repeat
        oof = OutOfFold.from_dataset(dataset, plan)
        benchmarks = {name: oof.of_first_repeat(one) for name, one in benchmarks.items()}
        return cls(plan.validated, oof.sizes, oof.y, oof.metadata, oof.of_first_repeat(predictions), benchmarks)


@dataclass(frozen=True)
class RowIdentity:
    """Which rows a model was fitted and tested on."""

    tables: list[str]  # digests of the table; two searches that share one had the same rows in the same order
    test_rows: np.ndarray  # positions in the table as read
    train_ids: np.ndarray | None  # hashes of `data.id`
    test_ids: np.ndarray | None
    train_count: int
    train_values: np.ndarray  # the distinct hashes of the training rows' values
    hashed_columns: list[int]  # the model's columns that those are over

    @classmethod
    def from_dataset(cls, dataset: Dataset, model: StoredModel) -> "RowIdentity":
        table = dataset.table
        ids = _id_hashes(table.frame[table.data.id]) if table.data.id else None
        hashed_columns = model.used or list(range(len(model.columns)))
        return cls(
            tables=[dataset.table_id, dataset.data_hash],
            test_rows=table.frame.index[dataset.test_rows].to_numpy(),
            train_ids=None if ids is None else np.unique(ids[dataset.train_rows]),
            test_ids=None if ids is None else ids[dataset.test_rows],
            train_count=len(dataset.train_rows),
            train_values=np.unique(row_hashes(dataset.train.coded[:, hashed_columns])),
            hashed_columns=hashed_columns,
        )

    @property
    def values_identify(self) -> bool:
        """Whether equal values mean the same row. With banded features, many applicants have the same values."""
        return len(self.train_values) >= _DISTINCT * self.train_count


def _id_hashes(ids: pd.Series) -> np.ndarray:
    positions, distinct = pd.factorize(ids, use_na_sentinel=False)
    digests = (hashlib.blake2b(level_key(value).encode(), digest_size=8).digest() for value in distinct)
    return np.frombuffer(b"".join(digests), dtype="<u8")[positions]


@dataclass(frozen=True)
class EvaluatedModel:
    """What the gates and monitoring know of a search."""

    summary: SearchSummary
    model: StoredModel
    held_out: HoldoutSet
    identity: RowIdentity
    validated: OutOfFoldPredictions | None = None  # kept for a binary target, and where there is no test set
    sample: "TrainingSample | None" = None  # kept where there is no test set

    @property
    def unseen(self) -> HoldoutSet | OutOfFoldPredictions:
        """Predictions for rows that they were not fitted on: the test set's, or else the out-of-fold ones."""
        if self.summary.has_test_set:
            return self.held_out
        assert self.validated is not None
        return self.validated

    @property
    def examples(self) -> HoldoutSet:
        """Real rows to run the model on: the test set, or else a sample of the training rows."""
        return self.sample or self.held_out

    def predictions_for(self, rows: pd.DataFrame) -> Predictions:
        return self.summary.task.predictions(self.model.output, self.model.pipeline.score(self.model.read(rows)))

    def matches_training(self, rows: pd.DataFrame) -> np.ndarray:
        """Return the mask of the rows whose values equal those of a training row."""
        return np.isin(row_hashes(self._hashed_values(rows)), self.identity.train_values)

    def _hashed_values(self, rows: pd.DataFrame) -> np.ndarray:
        return read_columns([self.model.columns[j] for j in self.identity.hashed_columns], rows)[0]

    @cached_property
    def train_to_test(self) -> float:
        """The number of training rows for each `unseen` row. With classes, only the smallest class counts."""
        strata = self.summary.task.strata(self.unseen.y)
        if strata is None or not self.summary.has_test_set:
            return self.identity.train_count / len(self.unseen.y)
        counts = list(self.summary.profile["class_counts"].values())
        tested = int((strata == np.argmin(counts)).sum())
        return max(min(counts) - tested, 1) / max(tested, 1)
