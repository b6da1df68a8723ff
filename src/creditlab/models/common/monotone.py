"""The hyperparameter `monotone`, which several families take."""

from collections.abc import Sequence
from typing import Any

from ...errors import TrialFailed, UserError, require_choice
from ...scoring.features import Feature


def check_monotone(setting: Any, columns: Sequence[str]) -> None:
    monotone = setting or {}
    if not isinstance(monotone, dict) or any(direction not in (-1, 1) for direction in monotone.values()):
        raise UserError("model.params.monotone must map features to 1 (rising) or -1 (falling), as in {age: -1}.")
    for name in monotone:
        require_choice("column in model.params.monotone", name, columns)


def monotone_directions(setting: Any, features: Sequence[Feature]) -> list[int]:
    """Return 1 for each feature that must raise the score, -1 for one that must lower it, and otherwise 0."""
    monotone = setting or {}
    if nominal := [feature.name for feature in features if feature.kind == "nominal" and feature.term in monotone]:
        raise TrialFailed(f"'{nominal[0]}' is categorical, and only a numeric feature can be monotone")
    return [monotone.get(feature.term, 0) if feature.kind == "number" else 0 for feature in features]
