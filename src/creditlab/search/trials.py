"""The search loop: ask, cross-validate, score, tell."""

import logging
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..errors import SearchFailed
from ..models.family import Params
from ..scoring.pipeline import Pipeline
from ..validation.cross_validation.out_of_fold import CvResult, OutOfFold
from .deadline import OutOfTime
from .samplers import Sampler
from .validator import Evaluation

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trial:
    number: int
    params: Params
    evaluation: Evaluation
    cv_result: CvResult | None  # None where it failed; of the first folds alone where it was pruned
    signed_objective: float = math.nan  # the objective, turned so that higher is better
    metrics: dict[str, float] = field(default_factory=dict)

    @property
    def failed(self) -> bool:
        return self.cv_result is None

    @property
    def pruned(self) -> bool:
        return self.evaluation.pruned

    @property
    def cv(self) -> CvResult:
        assert self.cv_result is not None
        return self.cv_result


class Listener:
    """Receives a search's progress. This base class ignores it."""

    def stage(self, doing: str) -> None: ...

    def wants_model(self, number: int) -> bool:
        return False

    def trial_done(self, trial: Trial, pipeline: Pipeline | None) -> None: ...


@dataclass(frozen=True)
class TrialScorer:
    """Turns a candidate's raw cross-validation scores into a trial with its metrics."""

    oof: OutOfFold
    objective: str
    calibrated: bool = False

    def trial(self, number: int, params: Params, evaluation: Evaluation) -> Trial:
        # The trial outlives its model, which would take much memory.
        evaluation = replace(evaluation, pipeline=None)
        if evaluation.error:
            return Trial(number, params, evaluation, None)
        if evaluation.pruned:
            return self._pruned(number, params, evaluation)
        cv = self.oof.evaluate(evaluation.scores, self.calibrated)
        value = cv.mean(self.objective)
        if math.isnan(value):
            return Trial(number, params, Evaluation(error=f"no fold gave a value for {self.objective}"), None)
        seconds = {
            "fit_seconds": np.array(evaluation.fit_seconds),
            "predict_seconds": np.array(evaluation.predict_seconds),
        }
        # Rounding lets the earlier trial win a tie that differs only in the order of a sum.
        signed = round(self.oof.task.directions[self.objective] * value, 12)
        return Trial(number, params, evaluation, cv, signed, replace(cv, folds=cv.folds | seconds).metrics())

    def _pruned(self, number: int, params: Params, evaluation: Evaluation) -> Trial:
        """Score a pruned trial. Its metrics have their own names, so that they are not ranked with complete trials'."""
        oof = self.oof.first(len(evaluation.fit_seconds))
        # A single fold has no other to fit a sigmoid on, so the metrics that need one are left out.
        uncalibrated = len(oof.sizes) == 1 and oof.task.name == "binary"
        cv = oof.evaluate(evaluation.scores, self.calibrated or uncalibrated)
        left_out = oof.task.needing_calibration if uncalibrated and not self.calibrated else ()
        metrics = {f"first_folds_{name}": cv.mean(name) for name in cv.folds if name not in left_out}
        return Trial(number, params, evaluation, cv, -math.inf, metrics)


def run_trials(
    sampler: Sampler,
    evaluate: Callable[[list[Params], list[bool]], list[Evaluation]],
    scorer: TrialScorer,
    listener: Listener,
) -> list[Trial]:
    """Run all trials. `evaluate` takes a batch of candidates and, for each, whether its refitted model is wanted.

    If it runs out of time, the trials end with the batch before, provided that one of them could win.
    """
    trials: list[Trial] = []
    for batch in sampler.batches():
        first = len(trials)
        try:
            evaluations = evaluate(batch, [listener.wants_model(first + i) for i in range(len(batch))])
        except OutOfTime:
            if all(trial.failed for trial in trials):
                raise
            break
        for params, evaluation in zip(batch, evaluations, strict=True):
            trial = scorer.trial(len(trials), params, evaluation)
            logger.debug("Trial %d %s: %s", trial.number, params, trial.evaluation.error or trial.signed_objective)
            listener.trial_done(trial, None if trial.failed else evaluation.pipeline)
            trials.append(trial)
        sampler.tell([trial.signed_objective for trial in trials[first:]])
    return trials


def successes(trials: Sequence[Trial]) -> list[Trial]:
    """Return the trials that ran on all folds. Raise `SearchFailed` if there are none."""
    if found := [trial for trial in trials if not (trial.failed or trial.pruned)]:
        return found
    cause, count = Counter(trial.evaluation.error for trial in trials if trial.failed).most_common(1)[0]
    failed = f"All {len(trials)} trials failed, {count} of them" if len(trials) > 1 else "The only trial failed"
    raise SearchFailed(f"{failed} because {str(cause).rstrip('.')}.")


def best(trials: Sequence[Trial]) -> int:
    return int(np.argmax([trial.signed_objective for trial in trials]))
