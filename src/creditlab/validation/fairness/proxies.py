"""The search for features that predict membership of a protected group. It uses only the training rows."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ...data.dataset import Dataset
from ...data.profile import thin
from ...metrics.classification import roc_auc
from ...metrics.significance import delong_interval
from ...metrics.small_samples import auc_error, effective_rows
from ...prepare.row_metadata import or_ones
from .groups import groups_of

PROXY_AUC = 0.6
_ALPHA = 0.01  # the probability of naming any feature that is not a proxy
_FOLDS = 5
_PRIOR_ROWS = 2  # shrinks a bin's share towards the overall share


@dataclass(frozen=True)
class Proxy:
    """A feature that separates a protected group from its reference group, with the AUC at which it does so."""

    protected: str
    group: str  # the group that the feature separates from the reference group
    predictor: str
    roc_auc: float
    low: float
    high: float


def find_proxies(dataset: Dataset) -> list[Proxy]:
    """Return the features that significantly predict a group with an AUC of at least `PROXY_AUC`, strongest first."""
    rows = thin(len(dataset.train.y))
    metadata, columns = dataset.train_metadata.take(rows), dataset.train.columns
    groups = [group for group in groups_of(metadata) if group.judged and not group.is_reference]
    if not groups:
        return []
    needed_z = -ndtri(_ALPHA / (len(groups) * len(columns)))
    bins = [_bins(values, column.nominal) for column, values in zip(columns, dataset.train.coded[rows].T, strict=True)]
    proxies = []
    for group in groups:
        either = group.members | group.reference
        member, weight = group.members[either].astype(int), or_ones(metadata.weight, len(either))[either]
        by_chance = auc_error(0.5, effective_rows(group.members, metadata), effective_rows(group.reference, metadata))
        for column, codes in zip(columns, bins, strict=True):
            guessed = _guessed_from_other_rows(codes[either], member, weight)
            if roc_auc(member, guessed, weight[None])[0] >= max(PROXY_AUC, 0.5 + needed_z * by_chance):
                auc = delong_interval(member, guessed, weight)
                proxies.append(Proxy(group.column, group.name, column.name, auc.value, auc.low, auc.high))
    return sorted(proxies, key=lambda proxy: -proxy.roc_auc)


def _bins(values: np.ndarray, nominal: bool) -> np.ndarray:
    """Return each row's category or decile. A very common value has its own bin, and bin 0 holds missing values."""
    blank = np.isnan(values)
    if not nominal and not blank.all():
        cuts = np.unique(np.quantile(values[~blank], np.arange(1, 10) / 10, method="lower"))
        values = np.searchsorted(cuts, values, "left") + np.searchsorted(cuts, values, "right")
    return np.where(blank, 0, values + 1).astype(int)


def _guessed_from_other_rows(bins: np.ndarray, member: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Return how much more common the group is in each row's bin than overall, learned from the other folds."""
    part = np.random.default_rng(0).permutation(len(bins)) % _FOLDS
    guessed = np.empty(len(bins))
    for own in range(_FOLDS):
        others = weight * (part != own)
        surplus = others * (member - np.average(member, weights=others))
        by_bin = np.bincount(bins, surplus) / (np.bincount(bins, others) + _PRIOR_ROWS)
        guessed[part == own] = by_bin[bins[part == own]]
    return guessed
