"""The hyperparameter `monotone`, which several families take."""

from collections.abc import Sequence
from typing import Any

from ...errors import UserError, require_choice


def check_monotone(setting: Any, columns: Sequence[str]) -> None:
    monotone = setting or {}
    if not isinstance(monotone, dict) or any(direction not in (-1, 1) for direction in monotone.values()):
        raise UserError("model.params.monotone must map features to 1 (rising) or -1 (falling), as in {age: -1}.")
    for name in monotone:
        require_choice("column in model.params.monotone", name, columns)
