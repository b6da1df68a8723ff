"""One cross-validation fold, prepared once and shared by all trials."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..scoring.features import compute_features
from .balance import balance
from .inference import reweighted, with_inferred_rows
from .learn import learn_features
from .recipe import Recipe
from .row_metadata import NO_METADATA, RowMetadata
from .sample import CodedRows, Sample
from .target_encoding import target_encoded


@dataclass(frozen=True)
class Fold:
    """The positions of the training rows and of the validation rows."""

    train: np.ndarray
    valid: np.ndarray


@dataclass(frozen=True)
class PreparedFold:
    """A fold's training and validation rows, after preprocessing that was learned from the training rows."""

    train: Sample
    X_valid: np.ndarray
    y_valid: np.ndarray
    counts_before: np.ndarray
    valid_metadata: RowMetadata = NO_METADATA  # for scoring the validation rows; no model reads it
    _narrowed: dict[tuple[str, ...], "PreparedFold"] = field(default_factory=dict, init=False, compare=False)

    @property
    def counts_after(self) -> np.ndarray:
        return np.array([self.train.weight[self.train.y == k].sum() for k in range(self.train.outcome.classes)])

    @property
    def nbytes(self) -> int:
        train = self.train
        return sum(one.nbytes for one in (train.X, train.y, train.balancing, train.origin, self.X_valid, self.y_valid))

    def only(self, terms: Sequence[str] | None) -> "PreparedFold":
        """Return this fold with only the features of `terms`. None keeps all features."""
        if terms is None:
            return self
        key = tuple(terms)
        if key not in self._narrowed:
            kept = self.train.positions(terms)
            self._narrowed[key] = PreparedFold(
                self.train.keep(kept), self.X_valid[:, kept], self.y_valid, self.counts_before, self.valid_metadata
            )
        return self._narrowed[key]


def prepare_sample(rows: CodedRows, recipe: Recipe) -> Sample:
    """Learn the preprocessing from `rows`, apply it to them, balance the classes, and infer the declined."""
    method = recipe.inference.method if rows.declined and len(rows.declined.weight) else "none"
    if method == "reweighting":
        rows = reweighted(rows, recipe)
    features = learn_features(rows, recipe)
    X = compute_features(features, rows.coded)
    sample = Sample(
        X=X,
        y=rows.y,
        balancing=np.ones(len(X)),
        origin=np.arange(len(X)),
        features=features,
        outcome=rows.outcome,
        seed=recipe.seed,
        sampling_weight=rows.weight,
    )
    if recipe.target_encoding:
        sample = target_encoded(sample)
    sample = balance(sample, recipe.balance, recipe.keep_rows)
    return with_inferred_rows(sample, rows, recipe) if method in ("fuzzy", "parcelling") else sample


def prepare_fold(
    rows: CodedRows, fold: Fold, recipe: Recipe, valid_metadata: RowMetadata = NO_METADATA
) -> PreparedFold:
    """Learn the preprocessing from a fold's training rows, and apply it to its training and validation rows."""
    train, valid = rows.take(fold.train), rows.take(fold.valid)
    sample = prepare_sample(train, recipe)
    before = np.array([(train.y == k).sum() for k in range(rows.outcome.classes)])
    return PreparedFold(sample, compute_features(sample.features, valid.coded), valid.y, before, valid_metadata)
