"""One family's search, from columns to an honest figure for its winner."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..data.splits import Plan
from ..errors import SearchFailed, TrialFailed
from ..execution import Executor
from ..models.family import Params
from ..prepare.fold import Fold
from ..validation.selection_bias import optimism
from .checkpoint import Checkpoint
from .forward_selection import Selector, Step, score_step, select_inside
from .result import SearchResult, TrialScores
from .samplers import Sampler, key_of
from .setup import Setup
from .trials import Listener, Trial, TrialScorer, best, run_trials, successes
from .validator import Validator, retry


class Search:
    def __init__(self, setup: Setup, executor: Executor, checkpoint: Checkpoint, listener: Listener) -> None:
        self.setup, self.executor, self.checkpoint, self.listener = setup, executor, checkpoint, listener
        self.rows = executor.share(setup.dataset.train)
        self.validator, self.scorer = self._on("search", setup.search_plan)

    def _on(self, name: str, plan: Plan) -> tuple[Validator, TrialScorer]:
        setup, timeout = self.setup, self.setup.config.search.trial_timeout
        validator = Validator(
            name, setup.family, self.rows, plan, setup.recipe, self.executor, self.checkpoint, timeout
        )
        return validator, TrialScorer(setup.out_of_fold(plan), setup.objective, setup.family.calibrated)

    def run(self) -> SearchResult:
        setup, config, selector = self.setup, self.setup.config, self.setup.selector
        steps = self.select_columns(selector) if selector else []
        columns = selector.best_terms(steps) if selector else config.selection.columns or None

        self.listener.stage("searching")
        sampler = Sampler(setup.space, config.search, config.seed, self.validator.share_key)
        trials = run_trials(sampler, partial(self.validator.evaluate, terms=[columns]), self.scorer, self.listener)
        trial_scores = successes(trials)
        chosen = trial_scores[best(trial_scores)]
        if selector:
            trial_scores = self._with_columns_chosen_inside(selector, trial_scores)

        self.listener.stage("validating the winner on whole folds" if setup.sampled else "fitting the winner")
        validator, scorer = self._on("final", setup.final_plan) if setup.sampled else (self.validator, self.scorer)
        [evaluation] = validator.evaluate([chosen.params], [True], [columns], winner=True)
        winner = scorer.trial(chosen.number, chosen.params, evaluation)
        if evaluation.pipeline is None or winner.cv_result is None:
            raise SearchFailed(f"The best trial could not be fitted again, because {winner.evaluation.error}.")

        self.listener.stage("correcting for the choice of a winner")
        return SearchResult(
            trials,
            winner,
            evaluation.pipeline,
            setup.final_plan.rows,
            **self._corrected(trial_scores, chosen, winner, scorer),
            class_counts=self.validator.descriptions[:-1],
            columns=columns,
            column_steps=steps,
            notes=self._notes(),
        )

    def select_columns(self, selector: Selector) -> list[Step]:
        def step(params: Params, chosen: list[str], options: list[str]) -> Any:
            self.listener.stage(f"choosing column {len(chosen) + 1}")
            work = partial(self.validator.on_folds, "choosing columns", score_step, selector, params, chosen, options)
            return self.checkpoint.remember(f"step|{key_of(params)}|{chosen}", work)

        try:
            return selector.paths(self.validator.descriptions[-1]["terms"], step)
        except TrialFailed as error:
            raise SearchFailed(f"Columns could not be chosen, because {error}.") from None

    def _with_columns_chosen_inside(self, selector: Selector, trials: list[Trial]) -> list[Trial]:
        """The trials again, each fold with columns that were chosen without its validation rows."""
        self.listener.stage("choosing columns again inside each fold")
        setup, terms = self.setup, self.validator.descriptions[-1]["terms"]

        def select(fold: Fold) -> list[str]:
            inside = fold.train, setup.dataset.structure.take(fold.train), setup.recipe
            arguments = selector, self.rows, *inside, terms, setup.config.selection.inner_folds
            return retry(lambda: self.executor.call(select_inside, *arguments), "choosing columns")

        by_fold = self.checkpoint.remember("inside", lambda: self.executor.each(select, setup.search_plan.folds))
        evaluations = self.validator.evaluate([trial.params for trial in trials], [False] * len(trials), by_fold)
        return successes([self.scorer.trial(t.number, t.params, e) for t, e in zip(trials, evaluations, strict=True)])

    def _corrected(self, trial_scores: list[Trial], chosen: Trial, winner: Trial, final: TrialScorer) -> dict[str, Any]:
        setup, top = self.setup, best(trial_scores)
        seed, names = setup.config.seed, setup.dataset.task.directions
        bias = optimism(
            self.scorer.oof, lambda i: trial_scores[i].cv.predictions, len(trial_scores), top, setup.objective, seed
        )
        fair = trial_scores[top].cv
        if setup.sampled:
            optimism_of = {name: chosen.cv.mean(name) - fair.mean(name) + bias.amount(name) for name in names}
            fair, pool = winner.cv, TrialScores(winner.evaluation.scores[None], 0, optimism_of)
            bias = optimism(final.oof, lambda _: winner.cv.predictions, 1, 0, setup.objective, seed)
        else:
            optimism_of = {name: bias.amount(name) for name in names}
            own = next((i for i, trial in enumerate(trial_scores) if trial.number == chosen.number), top)
            pool = TrialScores(np.array([trial.evaluation.scores for trial in trial_scores]), own)
        fair = replace(fair, folds={name: fair.folds[name] - optimism_of[name] for name in names})
        corrected = {name: bias.estimate(name, fair.mean(name)) for name in names}
        return {"corrected": corrected, "corrected_folds": fair.folds, "trial_scores": pool}

    def _notes(self) -> list[str]:
        setup, notes = self.setup, []
        rows, search, final = len(setup.dataset.train.y), setup.search_plan, setup.final_plan
        if len(search.rows) < rows:
            notes.append(
                f"Trials were fitted on a sample of {len(search.rows):,} of the {rows:,} training rows (search.sample)."
            )
        if len(search.validated) < len(final.validated):
            notes.append(
                f"Trials were scored on {len(search.validated):,} validation rows (search.validation_sample), "
                "the winner on all."
            )
        if len(final.rows) < rows:
            notes.append(
                f"The final model was fitted on a sample of {len(final.rows):,} rows "
                "(search.final_sample=null uses all)."
            )
        return notes
