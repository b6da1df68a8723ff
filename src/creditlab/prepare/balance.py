"""Balancing the classes. imbalanced-learn picks the rows, and a row that is drawn three times gets weight 3."""

from dataclasses import replace

import numpy as np

from ..config import BalanceConfig
from .sample import Sample


def balance(sample: Sample, config: BalanceConfig) -> Sample:
    if config.method == "none" or not sample.outcome.classes:
        return sample
    if config.method == "weights":
        counts = np.bincount(sample.y)
        balanced = replace(sample, balancing=counts.max() / counts[sample.y])
    elif config.method == "smote":
        balanced = _smote(sample, config.neighbours)
    else:
        balanced = _drawn(sample, config.method)
    return _undo_class_weights(balanced)


def _undo_class_weights(sample: Sample) -> Sample:
    """Rescale so that the classes stay balanced under sampling weights, which then matter only within a class."""
    if sample.sampling_weight is None:
        return sample
    mean_weight = np.bincount(sample.y, sample.weight) / np.maximum(np.bincount(sample.y, sample.balancing), 1e-300)
    return replace(sample, balancing=sample.balancing / mean_weight[sample.y])


def _drawn(sample: Sample, method: str) -> Sample:
    from imblearn.over_sampling import RandomOverSampler
    from imblearn.under_sampling import RandomUnderSampler

    sampler = RandomOverSampler if method == "oversample" else RandomUnderSampler
    drawn, _ = sampler(random_state=sample.seed).fit_resample(np.arange(len(sample.y))[:, None], sample.y)
    times = np.bincount(drawn.ravel(), minlength=len(sample.y)).astype(float)
    return replace(sample, balancing=times).take(np.flatnonzero(times))


def _smote(sample: Sample, neighbours: int) -> Sample:
    from imblearn.over_sampling import SMOTE, SMOTEN, SMOTENC

    discrete = np.array([feature.kind != "number" for feature in sample.features])
    if discrete.all():
        sampler = SMOTEN(k_neighbors=neighbours, random_state=sample.seed)
    elif discrete.any():
        sampler = SMOTENC(np.flatnonzero(discrete).tolist(), k_neighbors=neighbours, random_state=sample.seed)
    else:
        sampler = SMOTE(k_neighbors=neighbours, random_state=sample.seed)

    # SMOTE measures distances, so it gets z-scores with no missing values, whatever the family itself takes.
    centre = np.where(discrete, 0, np.nanmean(sample.X, axis=0))
    spread = np.nanstd(sample.X, axis=0)
    scale = np.where(discrete | (spread == 0), 1, spread)
    scaled = np.where(np.isnan(sample.X), np.where(discrete, -1, 0), (sample.X - centre) / scale)
    grown, y = sampler.fit_resample(scaled, sample.y)
    new = grown[len(scaled) :].astype(float)
    new[(new == -1) & discrete] = np.nan
    return replace(
        sample,
        X=np.vstack([sample.X, new * scale + centre]),
        y=y,
        balancing=np.ones(len(y)),
        sampling_weight=_with_typical_weights(sample, y[len(scaled) :]),
        origin=np.concatenate([sample.origin, np.full(len(new), -1)]),
    )


def _with_typical_weights(sample: Sample, new_y: np.ndarray) -> np.ndarray | None:
    """Return the sampling weights, followed by the class's mean weight for each synthetic row."""
    if sample.sampling_weight is None:
        return None
    means = np.bincount(sample.y, sample.sampling_weight) / np.maximum(np.bincount(sample.y), 1)
    return np.concatenate([sample.sampling_weight, means[new_y]])
