"""The expected loss of each loan: the sum over months of marginal PD x LGD x discounted exposure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from .book import Loans

A_YEAR = 12


@dataclass(frozen=True)
class Projection:
    """The figures of some loans. Each array is (scenarios, loans)."""

    pd_12: np.ndarray
    pd_lifetime: np.ndarray
    lgd: np.ndarray  # of a default in the coming month
    loss_12: np.ndarray
    loss_lifetime: np.ndarray

    def staged(self, loans: Loans, stage: np.ndarray) -> dict[str, np.ndarray]:
        """Return the figures with `expected_loss`. In stage 3 the default has happened, so nothing is discounted."""
        lost = self.lgd * loans.exposure
        if_defaulted = {"pd_12": 1.0, "pd_lifetime": 1.0, "lgd": self.lgd, "loss_12": lost, "loss_lifetime": lost}
        figures = {name: np.where(stage == 3, if_defaulted[name], values) for name, values in vars(self).items()}
        return figures | {"expected_loss": np.where(stage == 1, figures["loss_12"], figures["loss_lifetime"])}


def project(loans: Loans, pds: Sequence[Iterator[np.ndarray]], lgds: Sequence[Iterator[np.ndarray]]) -> Projection:
    """Add up each scenario's months. Only one month is held at a time."""
    chance, loss = np.zeros((2, len(pds), len(loans.term)))
    for month in range(1, int(loans.term.max()) + 1):
        marginal, lgd = (np.array([next(path) for path in paths]) for paths in (pds, lgds))
        chance = chance + marginal * (month <= loans.term)
        loss = loss + marginal * lgd * loans.discounted_exposure(month)
        if month == 1:
            first_lgd = np.broadcast_to(lgd, loss.shape)
        if month <= A_YEAR:
            pd_12, loss_12 = chance, loss
    return Projection(pd_12, chance, first_lgd, loss_12, loss)
