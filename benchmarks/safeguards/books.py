"""Simulated loan books whose true risks are known."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit

from creditlab.metrics.classification import roc_auc

WORTH_DROPPING = "bureau"  # a model without this column is worse by `GAP`
GAP = 0.05
PSI = 0.25
_POPULATION = 30_000


@dataclass(frozen=True)
class Book:
    rate: float
    banded: bool = False  # every column has few values, so that many customers look alike

    def sample(self, rows: int, seed: int, odds_factor: float = 1.0) -> pd.DataFrame:
        """Draw customers, with their outcome in the column `bad`."""
        rng = np.random.default_rng([seed, rows, round(1000 * self.rate)])
        frame = self.customers(rows, rng)
        return frame.assign(bad=(rng.random(rows) < self.risk(frame, odds_factor)).astype(int))

    def risk(self, frame: pd.DataFrame, odds_factor: float = 1.0) -> np.ndarray:
        intercept, bureau = _coefficients(self)
        return expit(intercept + _known_part(frame) + bureau * frame["bureau"].to_numpy() + np.log(odds_factor))

    def customers(self, rows: int, rng: np.random.Generator) -> pd.DataFrame:
        frame = pd.DataFrame(
            {
                "bureau": rng.normal(size=rows).round(4),
                "ratio": rng.normal(size=rows).round(4),
                "income": rng.lognormal(10, 1, rows).round(2),
                "utilisation": np.minimum(rng.uniform(0, 1.4, rows), 1).round(3),
                "arrears": (rng.exponential(2, rows) * (rng.random(rows) < 0.4)).round(2),
                "verified": (rng.random(rows) < 0.94).astype(int),
                "home": rng.choice(["own", "rent", "other"], rows, p=[0.55, 0.42, 0.03]),
            }
        )
        if self.banded:
            frame[["bureau", "ratio"]] = frame[["bureau", "ratio"]].round().clip(-2, 2)
            frame = frame.assign(income=22_000.0, utilisation=1.0, arrears=0.0)
        return frame

    def moved(self, shape: str, rows: int, seed: int) -> tuple[str, pd.DataFrame]:
        """Return a feature's name, and customers among whom it has changed by a true PSI of `PSI`."""
        rng = np.random.default_rng([seed, 7])
        frame = self.customers(rows, rng)
        if shape == "shift":
            return "ratio", frame.assign(ratio=frame["ratio"] + np.sqrt(PSI))
        if shape == "spread":
            return "ratio", frame.assign(ratio=frame["ratio"] * np.sqrt(1 + PSI + np.sqrt((1 + PSI) ** 2 - 1)))
        if shape == "out of range":
            # With nothing there before, the true PSI has no limit. This share gives `PSI` against 1 in 1,000.
            beyond = rng.random(rows) < _share_for_psi(0.001)
            return "ratio", frame.assign(ratio=frame["ratio"].mask(beyond, 10))
        everyone = population(self)
        column, inside = {
            "flag": ("verified", everyone["verified"] == 0),
            "cap": ("utilisation", everyone["utilisation"] == 1),
            "heavy value": ("arrears", everyone["arrears"] == 0),
            "top band": ("income", everyone["income"] > everyone["income"].quantile(0.95)),
            "rare level": ("home", everyone["home"] == "other"),
        }[shape]
        before, now = inside.mean(), _share_for_psi(inside.mean())
        chances = np.where(inside, now / before, (1 - now) / (1 - before))
        return column, everyone.sample(rows, replace=True, weights=chances, random_state=rng)


SHAPES = ("shift", "spread", "flag", "cap", "heavy value", "top band", "rare level", "out of range")


@cache
def population(book: Book) -> pd.DataFrame:
    return book.customers(_POPULATION, np.random.default_rng(0))


def true_auc(risk: np.ndarray, scores: np.ndarray) -> float:
    """Return the expected AUC, in which each customer is a positive with their true risk as the weight."""
    y = np.repeat([1, 0], len(risk))
    return float(roc_auc(y, np.tile(scores, 2), np.append(risk, 1 - risk)[None])[0])


def goods_sampled(frame: pd.DataFrame, one_in: int, seed: int) -> pd.DataFrame:
    """Keep every default and one good customer in `one_in`, and add their `weight`."""
    kept = (frame["bad"] == 1) | (np.random.default_rng([seed, 11]).random(len(frame)) < 1 / one_in)
    return frame[kept].assign(weight=lambda rows: np.where(rows["bad"] == 1, 1.0, one_in))


def noise(rows: int, positives: int, columns: int, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng([seed, rows, positives])
    frame = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
    return frame.assign(bad=rng.permutation(np.arange(rows) < positives).astype(int))


def _known_part(frame: pd.DataFrame) -> np.ndarray:
    terms = (
        0.7 * frame["ratio"],
        -0.25 * np.log(frame["income"]),
        0.6 * frame["utilisation"],
        0.15 * frame["arrears"],
        -0.5 * frame["verified"],
        0.4 * (frame["home"] != "own"),
    )
    return sum(terms).to_numpy()


@cache
def _coefficients(book: Book) -> tuple[float, float]:
    """Return the intercept that gives the book its rate, and the slope at which `WORTH_DROPPING` adds `GAP` of AUC."""
    known, bureau = _known_part(population(book)), population(book)["bureau"].to_numpy()

    def intercept(slope: float) -> float:
        return brentq(lambda value: expit(value + known + slope * bureau).mean() - book.rate, -20, 20)

    def excess_gap(slope: float) -> float:
        risk = expit(intercept(slope) + known + slope * bureau)
        return true_auc(risk, risk) - true_auc(risk, known) - GAP

    slope = brentq(excess_gap, 0.1, 2, xtol=1e-3)
    return intercept(slope), slope


def _share_for_psi(before: float) -> float:
    return brentq(lambda now: (now - before) * (logit(now) - logit(before)) - PSI, before, 1 - 1e-9)
