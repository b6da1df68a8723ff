"""What a search keeps so that policy rules and declined applicants can be studied without a data file."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..data.dataset import Dataset
from ..data.schema.portable import portable_cells
from ..prepare.row_metadata import RowMetadata
from ..scoring import StoredModel
from ..scoring.columns import read_columns
from ..scoring.outputs import BinaryOutput, log_odds

_MOST_ROWS, _MOST_CELLS = 20_000, 2_000_000


@dataclass(frozen=True)
class ValidatedCells:
    """The raw cells of the cross-validation rows, or of a random sample of them."""

    positions: np.ndarray  # among the cross-validation rows
    frame: pd.DataFrame

    @classmethod
    def from_dataset(cls, dataset: Dataset) -> "ValidatedCells":
        rows = dataset.train_rows[dataset.plan.first_repeat.validated]
        positions = _sample(dataset, len(rows))
        return cls(positions, _cells(dataset, dataset.table.frame.iloc[rows[positions]]))


@dataclass(frozen=True)
class DeclinedApplicants:
    """The applicants whom the old policy declined, or a random sample of them."""

    frame: pd.DataFrame
    metadata: RowMetadata
    share: float  # of all applicants
    scores: np.ndarray  # raw
    apparent_log_odds: np.ndarray  # those of an accepted applicant with the same score

    @classmethod
    def from_dataset(cls, dataset: Dataset, model: StoredModel, of_accepted: BinaryOutput) -> "DeclinedApplicants":
        declined = dataset.table.declined
        assert declined is not None
        kept = _sample(dataset, len(declined.frame))
        frame, scores = _cells(dataset, declined.frame.iloc[kept]), model.pipeline.score(dataset.declined_coded[kept])
        return cls(frame, declined.metadata.take(kept), declined.share, scores, log_odds(of_accepted, scores))


def _sample(dataset: Dataset, rows: int) -> np.ndarray:
    most = min(_MOST_ROWS, _MOST_CELLS // max(len(dataset.train.columns), 1))
    return np.sort(np.random.default_rng(0).permutation(rows)[:most])


def _cells(dataset: Dataset, frame: pd.DataFrame) -> pd.DataFrame:
    """Return the features, and the protected numbers, such as an age, that a rule may read."""
    metadata = dataset.table.metadata_columns
    numbers = [metadata.readers[name] for name, cuts in metadata.protected.items() if cuts]
    columns = [*dataset.train.columns, *numbers]
    return pd.DataFrame(portable_cells(columns, frame, read_columns(columns, frame)[0]), index=range(len(frame)))
