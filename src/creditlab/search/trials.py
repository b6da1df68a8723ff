"""The search loop: ask, cross-validate, judge, tell."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..errors import SearchFailed
from ..models.family import Params
from ..scoring.pipeline import Pipeline
from ..validation.out_of_fold import Judgement, OutOfFold
from .samplers import Sampler
from .validator import Evaluation


@dataclass(frozen=True)
class Trial:
    number: int
    params: Params
    evaluation: Evaluation
    judgement: Judgement | None
    merit: float = math.nan  # the objective, turned so that higher is better
    metrics: dict[str, float] = field(default_factory=dict)

    @property
    def judged(self) -> Judgement:
        assert self.judgement is not None
        return self.judgement


class Listener:
    """Hears how a search goes. This one does nothing with it."""

    def stage(self, doing: str) -> None: ...

    def wants_model(self, number: int) -> bool:
        return False

    def trial_done(self, trial: Trial, pipeline: Pipeline | None) -> None: ...


@dataclass(frozen=True)
class Judge:
    oof: OutOfFold
    objective: str
    calibrated: bool = False

    def trial(self, number: int, params: Params, evaluation: Evaluation) -> Trial:
        evaluation = replace(evaluation, pipeline=None)
        if evaluation.error:
            return Trial(number, params, evaluation, None)
        judgement = self.oof.judge(evaluation.scores, self.calibrated)
        if math.isnan(value := judgement.mean(self.objective)):
            return self.trial(number, params, Evaluation(error=f"no fold gave a figure for {self.objective}"))
        seconds = {name: np.array(getattr(evaluation, name)) for name in ("fit_seconds", "predict_seconds")}
        metrics = replace(judgement, folds=judgement.folds | seconds).metrics()
        # Rounding lets the earlier trial win a tie that differs only in the order of a sum.
        return Trial(
            number, params, evaluation, judgement, round(self.oof.task.directions[self.objective] * value, 12), metrics
        )


def run_trials(
    sampler: Sampler, evaluate: Callable[[list[Params], list[bool]], list[Evaluation]], judge: Judge, listener: Listener
) -> list[Trial]:
    trials: list[Trial] = []
    for batch in sampler.batches():
        first = len(trials)
        evaluations = evaluate(batch, [listener.wants_model(first + i) for i in range(len(batch))])
        for params, evaluation in zip(batch, evaluations, strict=True):
            trials.append(judge.trial(len(trials), params, evaluation))
            listener.trial_done(trials[-1], evaluation.pipeline if trials[-1].judgement else None)
        sampler.tell([trial.merit for trial in trials[first:]])
    return trials


def successes(trials: Sequence[Trial]) -> list[Trial]:
    if found := [trial for trial in trials if trial.judgement]:
        return found
    cause, count = Counter(trial.evaluation.error for trial in trials).most_common(1)[0]
    raise SearchFailed(f"All {len(trials)} trials failed, {count} of them because {str(cause).rstrip('.')}.")


def best(trials: Sequence[Trial]) -> int:
    return int(np.argmax([trial.merit for trial in trials]))
