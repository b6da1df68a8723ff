"""What a band's outcomes say of its true rate: Beta(D + 1/2, N - D + 1/2), for D events in N effective rows."""

import numpy as np
from scipy.special import betainc, betaincinv

from .rates import Bands


def jeffreys_p(bands: Bands) -> np.ndarray:
    """The chance that each band's true rate is under its predicted one. If small, its risk is underestimated."""
    return betainc(*_shape(bands), bands.predicted)


def jeffreys_interval(bands: Bands, alpha: float) -> tuple[np.ndarray, np.ndarray]:
    """The lower and upper ends for each band's rate, with alpha / 2 beyond each."""
    return betaincinv(*_shape(bands), alpha / 2), betaincinv(*_shape(bands), 1 - alpha / 2)


def _shape(bands: Bands) -> tuple[np.ndarray, np.ndarray]:
    events = bands.observed * bands.effective_rows
    return events + 0.5, bands.effective_rows - events + 0.5
