"""Rows on which two searches' models can meet fairly: those that neither was fitted on."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...prepare.row_metadata import RowMetadata
from ...scoring.columns import BadInput
from ...tasks.task import Predictions
from ..evidence import EvaluatedModel


@dataclass(frozen=True)
class CommonTestSet:
    y: np.ndarray
    metadata: RowMetadata
    first: Predictions
    second: Predictions


def shared_rows(first: EvaluatedModel, second: EvaluatedModel) -> Iterator[CommonTestSet]:
    """Each set of such rows that can be told.

    Of one table, they are the rows in both test sets. Of two tables, they are either one's test rows, less those that
    the other was fitted on.
    """
    if set(first.identity.tables) & set(second.identity.tables):
        _, ours, theirs = np.intersect1d(first.identity.test_rows, second.identity.test_rows, return_indices=True)
        rows = first.held_out
        yield CommonTestSet(
            rows.y[ours],
            rows.metadata.take(ours),
            _take(rows.predictions, ours),
            _take(second.held_out.predictions, theirs),
        )
        return
    for owner, other in ((first, second), (second, first)):
        rows = owner.held_out
        try:
            unseen = _unseen_by(other, owner)
            if unseen is None:
                continue
            others = other.predictions_for(rows.frame[unseen])
        except BadInput:
            continue  # it needs a column that these rows lack
        owners = _take(rows.predictions, unseen)
        pair = (owners, others) if owner is first else (others, owners)
        yield CommonTestSet(rows.y[unseen], rows.metadata.take(unseen), *pair)


def _unseen_by(other: EvaluatedModel, owner: EvaluatedModel) -> np.ndarray | None:
    """The mask of `owner`'s test rows that `other` was not fitted on, or None where that cannot be told."""
    if owner.identity.test_ids is not None and other.identity.train_ids is not None:
        return ~np.isin(owner.identity.test_ids, other.identity.train_ids)
    if other.identity.values_identify:
        return ~other.matches_training(owner.held_out.frame)
    return None


def _take(predictions: Predictions, rows: np.ndarray) -> Predictions:
    return {name: values[rows] for name, values in predictions.items()}
