"""A blend of other searches' winners, weighted by their out-of-fold scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.optimize import nnls

from ..errors import TrialFailed
from ..models.family import Params
from ..scoring.features import Feature
from ..scoring.pipeline import Pipeline
from ..tasks.task import Predictions
from ..validation.selection_bias import Optimism, draws_for, winners_of_draws
from .result import SearchResult, TrialScores
from .samplers import Sampler, key_of
from .setup import Setup
from .trials import Listener, Trial, TrialScorer, best, run_trials, successes
from .validator import Evaluation

_LEAST_WEIGHT = 0.02  # a member below this is not worth scoring


@dataclass(frozen=True)
class Member:
    label: str
    objective: str
    pipeline: Pipeline
    trial_scores: TrialScores
    fit_seconds: float
    predict_seconds: float


class Blend:
    def __init__(self, setup: Setup, members: Sequence[Member], listener: Listener) -> None:
        self.setup, self.members, self.listener = setup, members, listener
        self.task, self.oof = setup.dataset.task, setup.out_of_fold(setup.dataset.plan)
        self.scorer = TrialScorer(self.oof, setup.objective)
        self._line = cache(self._calibration_line)
        self.winners = [member.trial_scores.winner for member in members]
        self.scores = self._stacked(self.winners)
        # Near the plain mean of the members the loss is a weighted sum of squares, which is quick to minimise.
        self.response, self.curvature = self.task.working_response(self.oof.y, self.scores.mean(axis=-1))

    def run(self) -> SearchResult:
        setup = self.setup
        self.listener.stage("searching")
        sampler = Sampler(setup.space, setup.config.search, setup.config.seed, key_of)
        trials = run_trials(
            sampler, lambda batch, _: [self._evaluate(params) for params in batch], self.scorer, self.listener
        )
        trial_scores = successes(trials)
        winner = trial_scores[best(trial_scores)]

        self.listener.stage("choosing winners and weights afresh on each draw")
        bias = self._optimism(trial_scores, winner)
        weights = self._weights(self.scores, np.ones(len(self.oof.y)), [self._shrinkage(winner.params)])[0]
        hidden = {
            name: weights @ [m.trial_scores.hidden_optimism.get(name, 0) for m in self.members]
            for name in self.task.directions
        }
        fair = replace(winner.cv, folds={n: winner.cv.folds[n] - bias.amount(n) - hidden[n] for n in hidden})
        corrected = {name: bias.estimate(name, fair.mean(name)) for name in hidden}
        pool = TrialScores(winner.evaluation.scores[None], 0)
        return SearchResult(
            trials, winner, self._pipeline(weights), setup.dataset.plan.rows, corrected, fair.folds, pool
        )

    def _calibration_line(self, member: int, trial: int) -> tuple[float, np.ndarray]:
        scores = self.members[member].trial_scores.scores[trial]
        return self.task.calibration_line(self.task.fit_output(self.oof.y, scores))

    def _calibrated(self, member: int, trial: int) -> np.ndarray:
        slope, offset = self._line(member, trial)
        return slope * self.members[member].trial_scores.scores[trial] + offset

    def _blended(self, scores: np.ndarray, trials: Sequence[int], weights: np.ndarray) -> np.ndarray:
        """Without the offsets, 0 is the mean of the members' own boundaries, as `threshold=native` expects."""
        return scores @ weights - np.stack([self._line(m, int(t))[1] for m, t in enumerate(trials)], axis=-1) @ weights

    def _stacked(self, trials: Sequence[int]) -> np.ndarray:
        """The calibrated scores of one trial of each member, with the members on the last axis."""
        return np.stack([self._calibrated(member, int(trial)) for member, trial in enumerate(trials)], axis=-1)

    def _shrinkage(self, params: Params) -> float:
        return self.setup.family.complete(params)["shrinkage"]

    def _weights(self, scores: np.ndarray, row_weights: np.ndarray, shrinkages: Sequence[float]) -> np.ndarray:
        """For each shrinkage, weights that add up to 1. The ridge spreads them over members that do as well."""
        flat = scores.reshape(-1, scores.shape[-1])
        weighted = flat * (self.curvature.T * row_weights).T.reshape(-1, 1)
        gram, moments = weighted.T @ flat, weighted.T @ self.response.ravel()
        found = []
        for shrinkage in shrinkages:
            root = np.linalg.cholesky(gram + (shrinkage + 1e-9 * gram.max()) * np.eye(len(gram)))
            weights = nnls(root.T, np.linalg.solve(root, moments))[0]
            weights = (
                np.where(weights >= _LEAST_WEIGHT * weights.sum(), weights, 0) if weights.any() else np.ones(len(gram))
            )
            found.append(weights / weights.sum())
        return np.array(found)

    def _evaluate(self, params: Params) -> Evaluation:
        try:
            shrinkage = [self._shrinkage(params)]
        except TrialFailed as error:
            return Evaluation(error=str(error))
        rows, parts = np.arange(len(self.oof.y)), []
        for part in self.oof.parts:
            [weights] = self._weights(self.scores, np.isin(rows, self.oof.calibration_rows(rows, part)), shrinkage)
            parts.append(self._blended(self.scores[part], self.winners, weights))
        weights = self._weights(self.scores, np.ones(len(rows)), shrinkage)[0]
        used = [member for member, weight in zip(self.members, weights, strict=True) if weight]
        fit, predict = sum(member.fit_seconds for member in used), sum(member.predict_seconds for member in used)
        return Evaluation(np.concatenate(parts), [fit], [predict], pipeline=self._pipeline(weights), refit_seconds=fit)

    def _pipeline(self, weights: np.ndarray) -> Pipeline:
        members = [
            {
                "label": member.label,
                "weight": weight,
                "slope": self._line(m, self.winners[m])[0],
                "pipeline": member.pipeline.plain(),
            }
            for m, (member, weight) in enumerate(zip(self.members, weights, strict=True))
            if weight
        ]
        as_read = [
            Feature(column.name, j, column.name, "number") for j, column in enumerate(self.setup.dataset.train.columns)
        ]
        return Pipeline(as_read, {"kind": "blend", "members": members})

    def _optimism(self, trial_scores: list[Trial], winner: Trial) -> Optimism:
        task, oof, objective = self.task, self.oof, self.setup.objective
        drawn = draws_for(oof, self.setup.config.seed)
        picks = np.column_stack([self._picks(member, drawn) for member in self.members])
        shrinkages = [self._shrinkage(trial.params) for trial in trial_scores]

        def predictions(scores: np.ndarray) -> Predictions:
            return oof.pooled(task.predictions(winner.cv.output, scores))

        afresh = []
        for counts, trials in zip(drawn, picks, strict=True):
            scores = self.scores if trials.tolist() == self.winners else self._stacked(trials)
            predictions_of_each = [
                predictions(self._blended(scores, trials, weights))
                for weights in self._weights(scores, counts, shrinkages)
            ]
            top = np.argmax(
                [task.signed_objective(objective, oof.y, one, counts[None])[0] for one in predictions_of_each]
            )
            afresh.append(task.evaluate_many(oof.y, predictions_of_each[top], counts[None] == 0))
        of_draw_winner = {name: np.concatenate([values[name] for values in afresh]) for name in afresh[0]}
        return Optimism(of_draw_winner, task.evaluate_many(oof.y, oof.pooled(winner.cv.predictions), drawn == 0))

    def _picks(self, member: Member, drawn: np.ndarray) -> np.ndarray:
        scores = member.trial_scores.scores
        return winners_of_draws(
            self.oof, lambda trial: self.oof.evaluate(scores[trial]).predictions, len(scores), member.objective, drawn
        )
