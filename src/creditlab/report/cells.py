"""A table's values as people read them."""

from collections.abc import Mapping
from typing import Any

import pandas as pd


def cell_text(value: Any) -> str:
    if not isinstance(value, list | dict) and pd.isna(value):
        return ""
    if not isinstance(value, float):
        return str(value)
    return f"{value:.3f}" if value == 0 or 0.001 <= abs(value) < 1e6 else f"{value:.2e}"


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
