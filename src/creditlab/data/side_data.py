"""The side data of a table: what goes with each row, but is no model's input."""

import numpy as np

from ..prepare.side import Side, or_ones
from .table import Table


def side_of(table: Table, train_rows: np.ndarray) -> Side:
    """For every row of the table. What has to be learnt is learnt from `train_rows`."""
    weight = None
    if table.data.base_rate is not None:
        weight = _at_base_rate(table.y, or_ones(weight, len(table.y)), train_rows, table.data.base_rate)
        weight = weight / weight[train_rows].mean()
    return Side(weight=weight, groups=table.groups)


def _at_base_rate(y: np.ndarray, weight: np.ndarray, train_rows: np.ndarray, rate: float) -> np.ndarray:
    """Each class's weights times one factor, so that the training rows have this positive rate."""
    totals = np.bincount(y[train_rows], weight[train_rows], 2)
    return weight * (np.array([1 - rate, rate]) / totals)[y]
