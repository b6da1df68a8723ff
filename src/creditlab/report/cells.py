"""A table's values as people read them."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

_ROUNDING_ERROR = 1e-9


def cell_text(value: Any) -> str:
    if not isinstance(value, list | dict) and pd.isna(value):
        return ""
    if not isinstance(value, float):
        return str(value)
    size = abs(value)
    if size == math.inf:
        return "∞" if value > 0 else "-∞"
    if size < _ROUNDING_ERROR:
        return "0.000"
    if size < 0.001:
        return np.format_float_positional(value, precision=1, fractional=False, trim="-")
    if size < 1000:
        return f"{value:.3f}"
    return f"{value:,.0f}" if size < 1e15 else f"{value:.2e}"


def share_text(share: float | None) -> str:
    if share is None or pd.isna(share):
        return ""
    return f"{share:.2%}" if abs(share) < 0.1 else f"{share:.1%}"


def count_text(count: float | None) -> str:
    return "" if count is None or pd.isna(count) else f"{count:,.0f}"


def columns_table(columns: list[dict[str, Any]]) -> pd.DataFrame:
    """A profile's columns."""
    table = pd.DataFrame(columns)
    # Profiles of the first release give a reason only for the columns that were left out.
    if "why" in table:
        table = table.drop(columns="left_out_because")
    if "information_value" in table and table["information_value"].isna().all():
        table = table.drop(columns="information_value")
    table = table.rename(columns=lambda name: name.replace("_", " "))
    return table.assign(missing=table["missing"].map("{:.1%}".format, na_action="ignore"))


def params_text(params: Mapping[str, Any]) -> str:
    return " ".join(
        f"{name}={value:g}" if isinstance(value, float) else f"{name}={value}" for name, value in params.items()
    )
