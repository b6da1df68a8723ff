"""Sampling weights, from a column, from a base rate, or from both."""

from typing import TYPE_CHECKING

import numpy as np

from ...prepare.row_metadata import or_ones

if TYPE_CHECKING:
    from ..table import ModellingTable

_BITS = 40  # weights are rounded to this precision, so that multiplying them all by 1,000 changes no result


def sampling_weights(table: "ModellingTable", train_rows: np.ndarray) -> np.ndarray | None:
    """Return a weight for every row of the table, with a mean of 1 over `train_rows`, or None if all are equal."""
    weight = table.metadata.weight
    if table.data.base_rate is not None:
        own = or_ones(weight, len(table.y))
        weight = at_base_rate(table.y, own, table.data.base_rate, train_rows)
        if table.in_test_file is not None and not table.data.sampled:
            weight[table.in_test_file] = own[table.in_test_file]
    if weight is None or np.ptp(weight) == 0:
        return None
    weight = weight / weight[train_rows].mean()
    if table.in_test_file is not None:
        # The test file's weights may be in another unit. Their scale does not affect its metrics.
        weight[table.in_test_file] /= weight[table.in_test_file].mean()
    mantissa, exponent = np.frexp(weight)
    return np.ldexp(np.rint(np.ldexp(mantissa, _BITS)), exponent - _BITS)


def at_base_rate(
    y: np.ndarray, weight: np.ndarray | None, rate: float, train_rows: np.ndarray | slice = slice(None)
) -> np.ndarray:
    """Scale each class's weights by one factor, so that the training rows have this positive rate."""
    weight = or_ones(weight, len(y))
    totals = np.bincount(y[train_rows], weight[train_rows], 2)
    return weight * (np.array([1 - rate, rate]) / totals)[y]
