"""The loss that suits each task, and the link from a model's sum to its prediction."""

from ...prepare.sample import Sample
from ...scoring.scorers.common import FitNotes

LIGHTGBM_OBJECTIVES = {
    "binary": "binary",
    "multiclass": "multiclass",
    "regression": "regression",
    "fraction": "cross_entropy",
}


def link_of(train: Sample) -> FitNotes:
    """Return what a state that sums log-odds must hold, so that its scores are fractions where the target is one."""
    return {"link": "logit"} if train.outcome.task == "fraction" else {}
