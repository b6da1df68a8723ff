"""The keys of the files in which a search keeps what later gates, blends and monitoring need."""

from typing import Any

import numpy as np
import pandas as pd

from ...metrics.stability import Distribution
from ...prepare.row_metadata import RowMetadata
from ...search.result import TrialScores
from ...validation.evidence import EvaluatedModel, HoldoutSet, OutOfFoldPredictions, RowIdentity
from ...validation.monitoring import ReferenceDistributions
from ...validation.stored_applicants import DeclinedApplicants, ValidatedCells
from ...validation.training_sample import TrainingSample
from .files import (
    DISTRIBUTIONS_FILE,
    IDENTITY_FILE,
    TEST_ROWS_FILE,
    TRAINING_SAMPLE_FILE,
    TRIAL_SCORES_FILE,
    VALIDATED_ROWS_FILE,
    encode,
)
from .records import Codec, Record, list_of, optional


def _plain_cells(cells: pd.Series) -> np.ndarray | list[str | float | None]:
    if pd.api.types.is_float_dtype(cells):
        return cells.to_numpy()
    return cells.astype(object).where(cells.notna(), None).tolist()


def _holdout_set(frame: dict[str, Any], **fields: Any) -> HoldoutSet:
    # With no feature at all, only the outcomes tell how many rows there are.
    return HoldoutSet(frame=pd.DataFrame(frame, index=range(len(fields["y"]))), **fields)


_CELLS: Codec[Any] = Codec(lambda frame: {name: _plain_cells(cells) for name, cells in frame.items()}, dict)
_PREDICTED: Codec[Any] = Codec(lambda frame: {name: values.tolist() for name, values in frame.items()}, pd.DataFrame)
ROW_METADATA = Record(RowMetadata, "weight", "groups", "gain", "loss", "benchmarks", "protected")
TEST_ROWS = Record(
    _holdout_set,
    *("y", "predictions", "benchmarks"),
    cells=("frame", _CELLS),
    side=("metadata", ROW_METADATA),
    predicted=_PREDICTED,
)
TRAINING_SAMPLE = Record(
    lambda expected_scores, **fields: TrainingSample(**vars(_holdout_set(**fields)), expected_scores=expected_scores),
    *("y", "predictions", "expected_scores"),
    cells=("frame", _CELLS),
    side=("metadata", ROW_METADATA),
    predicted=_PREDICTED,
)
_FRAME: Codec[Any] = Codec(_CELLS.write, pd.DataFrame)
DECLINED = Record(DeclinedApplicants, "share", "scores", "apparent_log_odds", frame=_FRAME, metadata=ROW_METADATA)
VALIDATED_ROWS = Record(
    OutOfFoldPredictions,
    *("rows", "sizes", "y", "predictions", "benchmarks"),
    side=("metadata", ROW_METADATA),
    cells=optional(Record(ValidatedCells, "positions", frame=_FRAME)),
    declined=optional(DECLINED),
)
IDENTITY = Record(
    RowIdentity, "tables", "test_rows", "train_ids", "test_ids", "train_count", "train_values", "hashed_columns"
)
TRIAL_SCORES = Record(TrialScores, "scores", "winner", "hidden_optimism", "numbers", "later_repeats", "outer")
DISTRIBUTION = Record(Distribution, "edges", "level_bins", "counts", "expected_unseen", "span")
DISTRIBUTIONS = Record(ReferenceDistributions, columns=list_of(DISTRIBUTION), score=DISTRIBUTION)


def evidence_files(
    evaluated: EvaluatedModel, distributions: ReferenceDistributions, trial_scores: TrialScores
) -> dict[str, bytes]:
    """Return the content of each file, by its name."""
    stored = {
        TEST_ROWS_FILE: TEST_ROWS.write(evaluated.held_out),
        IDENTITY_FILE: IDENTITY.write(evaluated.identity),
        TRIAL_SCORES_FILE: TRIAL_SCORES.write(trial_scores),
        DISTRIBUTIONS_FILE: DISTRIBUTIONS.write(distributions),
    }
    if evaluated.validated:
        stored[VALIDATED_ROWS_FILE] = VALIDATED_ROWS.write(evaluated.validated)
    if evaluated.sample:
        stored[TRAINING_SAMPLE_FILE] = TRAINING_SAMPLE.write(evaluated.sample)
    return {name: encode(name, data) for name, data in stored.items()}
