"""What a search ends with."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..metrics.classification import MetricValues
from ..metrics.significance import Estimate
from ..scoring.pipeline import Pipeline
from .forward_selection import Step
from .trials import Trial


@dataclass(frozen=True)
class TrialScores:
    """Out-of-fold scores on the whole shared folds, from which a blend can choose this search's winner afresh."""

    scores: np.ndarray  # trials x rows
    winner: int
    # Optimism that choosing afresh among `scores` cannot undo, because the choice was made on a sample.
    hidden_optimism: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class SearchResult:
    trials: list[Trial]
    winner: Trial  # judged on the whole shared folds
    pipeline: Pipeline
    fitted_rows: np.ndarray  # among the training rows
    corrected: dict[str, Estimate]
    corrected_folds: MetricValues  # per-fold figures whose mean is the corrected one
    trial_scores: TrialScores
    class_counts: list[dict[str, Any]] = field(default_factory=list)
    columns: list[str] | None = None
    column_steps: list[Step] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
