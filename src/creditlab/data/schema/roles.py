"""Matching the `data.` keys that name columns to the table's own column names."""

import math
from dataclasses import replace
from typing import Any

from ...config import DataConfig
from ...config.missing_codes import EVERY_COLUMN, FORMS
from ...config.rules import invalid
from ...errors import UserError, listing, unknown
from ...scoring.columns import find_column
from ...scoring.values import read_number
from .kinds import Kind, Role

ROW_ORDER = "row_order"  # as data.time, where no column has this name
# Each key of `data` that keeps a column from the models. A column with two has the role of the first.
_ROLES: dict[str, Role] = {
    "target": "target",
    "event_time": "event time",
    "entry_time": "entry time",
    "id": "id",
    "group": "group",
    "fold": "fold",
    "time": "time",
    "weight": "weight",
    "benchmark": "benchmark",
    "protected": "protected",
    "loss_rate": "loss rate",
    "margin": "margin",
}
_ONE_NAME = ("target", "event_time", "entry_time", "id", "group", "fold", "time", "weight", "exposure")
_NUMBER_OR_NAME = ("loss_rate", "margin")
_SEVERAL_NAMES = ("drop", "nominal", "numeric", "benchmark")


def as_number(text: str) -> float | None:
    """Return the value of a key as a number (8% is 0.08), or None if it is a column's name."""
    number = read_number(text.removesuffix("%"), ".")
    if math.isnan(number):
        return None
    return number / 100 if text.endswith("%") else number


def columns_with_roles(data: DataConfig) -> dict[str, Kind]:
    """Return the kind of each column that has a role, such as the target or the weight, by its name."""
    kinds: dict[str, Kind] = {}
    for key, role in _ROLES.items():
        for name in _named_by(data, key):
            kinds.setdefault(name, Kind(name, role, f"it is data.{key}"))
    return kinds


def _named_by(data: DataConfig, key: str) -> list[str]:
    value = list(data.protected_cuts) if key == "protected" else getattr(data, key)
    if isinstance(value, list):
        return value
    if not value or (key in _NUMBER_OR_NAME and as_number(value) is not None):
        return []
    return [value]


def with_exact_names(data: DataConfig, names: list[str]) -> DataConfig:
    """Return `data` with every column name spelled as in `names` or `data.derive`, and refuse any other name."""
    for derived in data.derive:
        if find_column(derived, names) is not None:
            raise UserError(f"data.derive.{derived} has the name of another column. Give it a new name.")
        names = [*names, derived]

    def exact(key: str, given: str) -> str:
        found = find_column(given, names) or next((n for n in names if _squeezed(n) == _squeezed(given)), None)
        if found is None and (key, given) != ("time", ROW_ORDER):
            raise unknown(f"column in data.{key}", given, names)
        return str(found or given)

    if not data.target:
        raise UserError(f"Name the column to predict with data.target. Choose from: {listing(names)}.")
    changes: dict[str, Any] = {}
    for key in (*_ONE_NAME, *_NUMBER_OR_NAME):
        for name in _named_by(data, key):
            changes[key] = exact(key, name)
    for key in _SEVERAL_NAMES:
        changes[key] = [exact(key, name) for name in getattr(data, key)]
    changes["protected"] = {exact("protected", name): cuts for name, cuts in data.protected_cuts.items()}
    changes["ordinal"] = {exact("ordinal", name): order for name, order in data.ordinal.items()}
    if isinstance(data.missing, dict):
        changes["missing"] = {}
        for name, codes in data.missing.items():
            column = name if name == EVERY_COLUMN else exact("missing", name)
            changes["missing"].setdefault(column, []).extend(codes)
    elif by_mistake := [code for code in data.missing or () if ":" in code and code.partition(":")[0] in names]:
        raise invalid("data.missing", f"[{by_mistake[0]}]", FORMS)
    # Ordinal columns are categorical, even where they are written as numbers.
    changes["nominal"] += changes["ordinal"]
    if both := set(changes["nominal"]) & set(changes["numeric"]):
        raise UserError(f"'{both.pop()}' is in data.numeric, and in data.nominal or data.ordinal. Remove it from one.")
    if changes["target"] in (changes.get("weight"), changes.get("fold"), *changes["benchmark"], *changes["protected"]):
        raise UserError(f"'{changes['target']}' is the target, so it cannot have another role. Name another column.")
    return replace(data, **changes)


def _squeezed(name: str) -> str:
    return "".join(name.casefold().split())
