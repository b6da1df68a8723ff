"""The search loop: ask, cross-validate, judge, tell."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..errors import SearchFailed
from ..models.family import Params
from ..scoring.pipeline import Pipeline
from ..validation.out_of_fold import CvResult, OutOfFold
from .samplers import Sampler
from .validator import Evaluation


@dataclass(frozen=True)
class Trial:
    number: int
    params: Params
    evaluation: Evaluation
    cv_result: CvResult | None
    signed_objective: float = math.nan  # the objective, turned so that higher is better
    metrics: dict[str, float] = field(default_factory=dict)

    @property
    def cv(self) -> CvResult:
        assert self.cv_result is not None
        return self.cv_result


class Listener:
    """Hears how a search goes. This one does nothing with it."""

    def stage(self, doing: str) -> None: ...

    def wants_model(self, number: int) -> bool:
        return False

    def trial_done(self, trial: Trial, pipeline: Pipeline | None) -> None: ...


@dataclass(frozen=True)
class TrialScorer:
    oof: OutOfFold
    objective: str
    calibrated: bool = False

    def trial(self, number: int, params: Params, evaluation: Evaluation) -> Trial:
        evaluation = replace(evaluation, pipeline=None)
        if evaluation.error:
            return Trial(number, params, evaluation, None)
        cv_result = self.oof.evaluate(evaluation.scores, self.calibrated)
        if math.isnan(value := cv_result.mean(self.objective)):
            return self.trial(number, params, Evaluation(error=f"no fold gave a figure for {self.objective}"))
        seconds = {name: np.array(getattr(evaluation, name)) for name in ("fit_seconds", "predict_seconds")}
        metrics = replace(cv_result, folds=cv_result.folds | seconds).metrics()
        # Rounding lets the earlier trial win a tie that differs only in the order of a sum.
        return Trial(
            number, params, evaluation, cv_result, round(self.oof.task.directions[self.objective] * value, 12), metrics
        )


def run_trials(
    sampler: Sampler,
    evaluate: Callable[[list[Params], list[bool]], list[Evaluation]],
    scorer: TrialScorer,
    listener: Listener,
) -> list[Trial]:
    trials: list[Trial] = []
    for batch in sampler.batches():
        first = len(trials)
        evaluations = evaluate(batch, [listener.wants_model(first + i) for i in range(len(batch))])
        for params, evaluation in zip(batch, evaluations, strict=True):
            trials.append(scorer.trial(len(trials), params, evaluation))
            listener.trial_done(trials[-1], evaluation.pipeline if trials[-1].cv_result else None)
        sampler.tell([trial.signed_objective for trial in trials[first:]])
    return trials


def successes(trials: Sequence[Trial]) -> list[Trial]:
    if found := [trial for trial in trials if trial.cv_result]:
        return found
    cause, count = Counter(trial.evaluation.error for trial in trials).most_common(1)[0]
    raise SearchFailed(f"All {len(trials)} trials failed, {count} of them because {str(cause).rstrip('.')}.")


def best(trials: Sequence[Trial]) -> int:
    return int(np.argmax([trial.signed_objective for trial in trials]))
