"""Sampling weights, from a column, from a base rate, or from both."""

import numpy as np
from scipy.special import logit

from ...prepare.row_metadata import or_ones
from ..table import ModellingTable

_BITS = 40  # weights are rounded to this precision, so that multiplying them all by 1,000 changes no result


def sampling_weights(table: ModellingTable, train_rows: np.ndarray) -> np.ndarray | None:
    """Return a weight for every row of the table, with a mean of 1 over `train_rows`, or None if all are equal."""
    weight = table.metadata.weight
    if table.data.base_rate is not None:
        weight = _at_base_rate(table, or_ones(weight, len(table.y)), train_rows, table.data.base_rate)
    if weight is None or np.ptp(weight) == 0:
        return None
    weight = weight / weight[train_rows].mean()
    if table.in_test_file is not None:
        # The test file's weights may be in another unit. Their scale does not affect its metrics.
        weight[table.in_test_file] /= weight[table.in_test_file].mean()
    mantissa, exponent = np.frexp(weight)
    return np.ldexp(np.rint(np.ldexp(mantissa, _BITS)), exponent - _BITS)


def _at_base_rate(table: ModellingTable, weight: np.ndarray, train_rows: np.ndarray, rate: float) -> np.ndarray:
    """Scale each class's weights by one factor, so that the training rows have this positive rate."""
    y = table.y
    totals = np.bincount(y[train_rows], weight[train_rows], 2)
    factor = (np.array([1 - rate, rate]) / totals)[y]
    if table.in_test_file is not None:
        later = logit(np.average(y[table.in_test_file], weights=weight[table.in_test_file]))
        if abs(later - logit(rate)) < abs(later - np.log(totals[1] / totals[0])):
            table.notes.append("The positive rate of data.test is close to data.base_rate, so it is not reweighted.")
            factor[table.in_test_file] = 1
    return weight * factor
