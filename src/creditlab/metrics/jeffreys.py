"""The Jeffreys test and interval. With D events in N effective rows, a true rate is Beta(D + 1/2, N - D + 1/2)."""

import numpy as np
from scipy.special import betainc, betaincinv

from .rates import Bands


def jeffreys_p(bands: Bands) -> np.ndarray:
    """Return the probability that each band's true rate is under its predicted rate. If small, the PD is too low."""
    return betainc(*_shape(bands), bands.predicted)


def jeffreys_interval(bands: Bands, alpha: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the lower and upper ends of each band's interval, with alpha / 2 in each tail."""
    return betaincinv(*_shape(bands), alpha / 2), betaincinv(*_shape(bands), 1 - alpha / 2)


def _shape(bands: Bands) -> tuple[np.ndarray, np.ndarray]:
    events = bands.observed * bands.effective_rows
    return events + 0.5, bands.effective_rows - events + 0.5
