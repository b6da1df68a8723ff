"""The curves of a time to default, with or without a competing exit such as prepayment."""

import numpy as np

# As a time, it asks for the period that ended at the present age. That is what a row of a loan-period table reports.
LAST_PERIOD = -1.0
MOST_PERIODS = 600  # fifty years of months


def curves_from_hazards(default: np.ndarray, competing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the chance of no exit and the chance of default by the end of each period, along the last axis.

    The arguments are each exit's chance in a period, for a loan that is open at its start.
    """
    survival = np.cumprod(np.maximum(1 - default - competing, 0), axis=-1)
    at_start = np.concatenate([np.ones_like(survival[..., :1]), survival[..., :-1]], axis=-1)
    return survival, np.minimum(np.cumsum(at_start * default, axis=-1), 1)


def split_curves(values: np.ndarray, times: int) -> tuple[np.ndarray, np.ndarray]:
    """Return survival and the chance of default at so many `times`, from values that have them on their last axis.

    The second curve follows the first. Without a competing exit it may be absent, since it is one minus the first.
    """
    survival = values[..., :times]
    return survival, values[..., times:] if values.shape[-1] > times else 1 - survival
