"""Models that are as good as the audited one, and their impact ratios at the same approval rate."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ...metrics.classification import roc_auc
from ...metrics.shares import approved_at
from ...metrics.significance import UNKNOWN, Estimate, corrected_t_test
from ...prepare.row_metadata import RowMetadata, or_ones
from ..evidence import OutOfFoldPredictions
from .crossed import crossed_columns, most_approved, with_crossed_groups
from .groups import groups_of, impact_ratio

_ALPHA = 0.05


@dataclass(frozen=True)
class Alternative:
    """A search or a trial, with its AUC and its lowest impact ratios."""

    label: str
    roc_auc: float  # the mean over folds
    ratios: dict[str, Estimate]  # each protected column's lowest impact ratio, in cross-validation
    references: dict[str, str]  # each column's reference group, which for a crossed column depends on the model
    test_ratios: dict[str, Estimate] = field(default_factory=dict)  # empty for a trial, which has no stored model

    @property
    def lowest_ratio(self) -> float:
        return min((ratio.value for ratio in self.ratios.values() if not np.isnan(ratio.value)), default=-np.inf)


def lowest_ratios(
    approved: np.ndarray, metadata: RowMetadata, references: dict[str, str], crossed: Collection[str]
) -> dict[str, Estimate]:
    """Return the lowest impact ratio of each protected column. `references` names each column's reference group.

    In the columns `crossed`, the lowest is the one with the lowest upper bound, so that no small group decides by luck.
    """
    lowest = dict.fromkeys(metadata.protected, UNKNOWN)
    for group in groups_of(metadata, references):
        if group.judged and not group.is_reference:
            ratio, so_far = impact_ratio(group, approved, metadata), lowest[group.column]
            if not (so_far.high <= ratio.high if group.column in crossed else so_far.value <= ratio.value):
                lowest[group.column] = ratio
    return lowest


@dataclass(frozen=True)
class AlternativeScorer:
    """Measures other models' cross-validated scores on the audited search's rows, at its approval rate."""

    rows: OutOfFoldPredictions
    approval_rate: float
    references: dict[str, str]

    @cached_property
    def _metadata(self) -> RowMetadata:
        return with_crossed_groups(self.rows.metadata)

    def _folds(self) -> list[np.ndarray]:
        return np.split(np.arange(len(self.rows.y)), np.cumsum(self.rows.sizes)[:-1])

    def fold_aucs(self, scores: np.ndarray) -> np.ndarray:
        y, weight = self.rows.y, or_ones(self.rows.metadata.weight, len(scores))
        return np.array([roc_auc(y[fold], scores[fold], weight[None, fold])[0] for fold in self._folds()])

    def judge(self, label: str, scores: np.ndarray) -> Alternative:
        # Fold by fold, since scores of different fits are not on one scale.
        metadata, crossed = self._metadata, crossed_columns(self.rows.metadata)
        weight = or_ones(metadata.weight, len(scores))
        approved = np.concatenate(
            [approved_at(self.approval_rate, scores[fold], weight[fold]) for fold in self._folds()]
        )
        references = self.references | most_approved(crossed, approved, metadata)
        ratios = lowest_ratios(approved, metadata, references, crossed)
        return Alternative(label, float(np.nanmean(self.fold_aucs(scores))), ratios, references)

    def fairest_trial(
        self, labels: Sequence[str], trials: np.ndarray, to_match: np.ndarray, valid_to_train: float
    ) -> Alternative | None:
        """Return the trial with the best impact ratio among those not significantly different in AUC from `to_match`.

        `trials` holds their cross-validated scores, as trials x rows.
        """
        wanted = self.fold_aucs(to_match)
        as_good = [
            self.judge(label, scores)
            for label, scores in zip(labels, trials, strict=True)
            if corrected_t_test(self.fold_aucs(scores) - wanted, valid_to_train) >= _ALPHA
        ]
        return max(as_good, key=lambda trial: trial.lowest_ratio, default=None)
