"""Special codes: values such as -7 that are not real amounts, and so get a bin each."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...errors import UserError, require_choice
from ...prepare.learn import UNSEEN_LEVEL
from ...scoring.features import Feature


def check_special_codes(setting: Any, columns: Sequence[str]) -> None:
    code_lists = list(setting.values()) if isinstance(setting, dict) else [setting or []]
    for codes in code_lists:
        if not isinstance(codes, list) or not all(isinstance(code, int | float) for code in codes):
            raise UserError("model.params.special_codes must be like [-7, -8], or by feature like {months: [-7]}.")
    if isinstance(setting, dict):
        for name in setting:
            require_choice("column in model.params.special_codes", name, columns)


def special_codes(feature: Feature, column: np.ndarray, setting: Any) -> list[float]:
    """Return a feature's special codes. For a categorical feature, the only one stands for unseen categories."""
    if feature.levels:
        return [len(feature.levels) - 1] if feature.levels[-1] == UNSEEN_LEVEL else []
    if isinstance(setting, dict):
        return list(dict.fromkeys(setting.get(feature.name, [])))
    return [code for code in dict.fromkeys(setting or []) if (column == code).any()]


def is_ordinary(column: np.ndarray, special: Sequence[float]) -> np.ndarray:
    return ~np.isnan(column) & ~np.isin(column, special)
