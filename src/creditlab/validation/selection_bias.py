"""By how much the best of many trials overstates its score, and the score without that.

The method is the bootstrap of Tsamardinos, Greasidou and Borboudakis (2018). Each draw of the out-of-fold rows picks
its own winner, which is then scored on the rows that the draw left out. It needs no further fits.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..metrics.bootstrap import around, draw
from ..metrics.significance import Estimate
from ..metrics.weighted import MetricValues
from ..tasks.task import Predictions
from .out_of_fold import CvResult, OutOfFold, fold_mean


@dataclass(frozen=True)
class LeftOutScores:
    """Each metric on the rows that each draw left out, as (draws,)."""

    of_draw_winner: MetricValues  # chosen without those rows
    of_winner: MetricValues  # the search's own, chosen with them

    def optimism(self, name: str) -> float:
        # Both sides are scored on the same rows, so the noise and the small-sample bias of those rows cancel.
        return fold_mean(self.of_winner[name] - self.of_draw_winner[name])


@dataclass(frozen=True)
class Corrected:
    """A winner's metrics less their optimism."""

    estimates: dict[str, Estimate]
    folds: MetricValues  # a value for each fold; their mean is the estimate


def correct(cv: CvResult, optimism: Mapping[str, float], left_out: LeftOutScores) -> Corrected:
    """`cv` less `optimism`, for the metrics that it names. The intervals are the spread of `left_out`."""
    folds = {name: cv.folds[name] - amount for name, amount in optimism.items()}
    estimates = {name: around(fold_mean(values), left_out.of_draw_winner[name]) for name, values in folds.items()}
    return Corrected(estimates, folds)


def draws_for(oof: OutOfFold, seed: int) -> np.ndarray:
    return draw(len(oof.y), oof.groups, seed)


def winners_of_draws(oof: OutOfFold, trials: Iterable[Predictions], objective: str, drawn: np.ndarray) -> np.ndarray:
    """For each line of `drawn` (draws x rows), the position of the trial that is best on the rows drawn."""
    signed = [oof.task.signed_objective(objective, oof.y, oof.pooled(trial), drawn) for trial in trials]
    return np.argmax(signed, axis=0)


def left_out_scores(
    oof: OutOfFold, trials: Sequence[Predictions], winner: int, objective: str, seed: int
) -> LeftOutScores:
    """`winner` is the position among `trials` of the one that is best on all rows."""
    drawn = draws_for(oof, seed)
    left_out = drawn == 0
    of_winner = oof.task.evaluate_many(oof.y, oof.pooled(trials[winner]), left_out)
    of_draw_winner = {name: values.copy() for name, values in of_winner.items()}
    if len(trials) > 1:
        chosen = winners_of_draws(oof, trials, objective, drawn)
        for trial in set(chosen.tolist()) - {winner}:
            won = chosen == trial
            for name, values in oof.task.evaluate_many(oof.y, oof.pooled(trials[trial]), left_out[won]).items():
                of_draw_winner[name][won] = values
    return LeftOutScores(of_draw_winner, of_winner)
