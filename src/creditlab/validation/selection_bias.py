"""How much the best of many trials flatters itself (Tsamardinos, Greasidou and Borboudakis, 2018)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..metrics.bootstrap import around, draw
from ..metrics.classification import MetricValues
from ..metrics.significance import Estimate
from ..tasks.task import Predictions
from .out_of_fold import OutOfFold, fold_mean


@dataclass(frozen=True)
class Optimism:
    """Each measure on the rows that each draw left out: for the draw's own winner, and for the search's."""

    of_draw_winner: MetricValues
    of_winner: MetricValues

    def amount(self, name: str) -> float:
        # Both sides are scored on the same rows, so the noise and the small-sample bias of those rows cancel.
        return fold_mean(self.of_winner[name] - self.of_draw_winner[name])

    def estimate(self, name: str, value: float) -> Estimate:
        return around(value, self.of_draw_winner[name])


def draws_for(oof: OutOfFold, seed: int) -> np.ndarray:
    return draw(len(oof.y), oof.groups, seed)


def winners_of_draws(
    oof: OutOfFold, predictions_of: Callable[[int], Predictions], trials: int, objective: str, drawn: np.ndarray
) -> np.ndarray:
    if trials == 1:
        return np.zeros(len(drawn), dtype=int)
    signed_objectives = [
        oof.task.signed_objective(objective, oof.y, oof.pooled(predictions_of(trial)), drawn) for trial in range(trials)
    ]
    return np.argmax(signed_objectives, axis=0)


def optimism(
    oof: OutOfFold, predictions_of: Callable[[int], Predictions], trials: int, winner: int, objective: str, seed: int
) -> Optimism:
    drawn = draws_for(oof, seed)
    chosen, left_out = winners_of_draws(oof, predictions_of, trials, objective, drawn), drawn == 0
    of_winner = oof.task.evaluate_many(oof.y, oof.pooled(predictions_of(winner)), left_out)
    of_draw_winner = {name: values.copy() for name, values in of_winner.items()}
    for trial in set(chosen.tolist()) - {winner}:
        won = chosen == trial
        for name, values in oof.task.evaluate_many(oof.y, oof.pooled(predictions_of(trial)), left_out[won]).items():
            of_draw_winner[name][won] = values
    return Optimism(of_draw_winner, of_winner)
