"""Splitting a panel, in which a customer has rows at many times.

Keeping a customer on one side of a split by time would leave only the loans that ended in training, and those default
far more often. So every earlier row is kept, and a gap keeps its outcome window out of the validation period.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from .schema.times import read_gap
from .splits import Structure
from .table import ModellingTable

_FEW_RETURN = 0.05  # of the earlier rows; leaving out so few hardly moves the default rate
_USUAL_WINDOW = 12  # months, or periods where the times are numbers


def as_panel(structure: Structure, table: ModellingTable) -> tuple[Structure, str]:
    """Return the structure, marked as a panel if it is one, and what had to be assumed for that."""
    if structure.groups is None or table.times is None:
        return structure, ""
    if table.data.time_gap is not None or table.task.outcome.period_rows:  # such a row's outcome covers no later one
        return replace(structure, is_panel=True), ""
    times = pd.Series(table.times.values)
    earlier = times < times.median()
    returns = times.groupby(structure.groups).transform("max") >= times.median()
    if not earlier.any() or returns[earlier].mean() <= _FEW_RETURN:
        return structure, ""
    if table.times.are_dates:
        gap, window = read_gap(f"{_USUAL_WINDOW}months", dates=True), f"{_USUAL_WINDOW} months"
    else:
        steps = times.sort_values().groupby(pd.Series(structure.groups)).diff()
        gap = _USUAL_WINDOW * float(np.median(steps[steps > 0]))
        window = f"{_USUAL_WINDOW} periods ({gap:g} in '{table.data.time}')"
    assumption = (
        f"Rows with the same '{table.data.group}' recur over time. Each outcome is assumed to cover the next {window}, "
        "so that much time is left out before all validation rows. Give the true outcome window in data.time_gap."
    )
    return replace(structure, gap=gap, is_panel=True), assumption
