"""Writing trials to the store while the workers continue. Threads of one process do all the writing.

Trials may reach a server in any order. Whatever depends on their order is decided as the search reports them.
"""

import threading
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Self

from ...data.sources.credentials import redact
from ...display.formats import metric_name, params_text
from ...display.pictures.plots import trial_png
from ...report.mlflow_descriptions import trial_text
from ...scoring import StoredModel
from ...scoring.pipeline import Pipeline
from ...search.setup import Setup
from ...search.stored_model import ModelMaker
from ...search.study import seconds_of
from ...search.trials import Listener, Trial, TrialScorer
from ...tracking.formats.model_folder import model_files
from ...tracking.runs.search_runs import RunContent, SearchRuns, tagged
from ...validation.cross_validation.out_of_fold import OutOfFold
from .progress import Progress

_MOST_WAITING = 256
_UNUSED = "unused"


class Recorder(Listener):
    """Listens to a search, and writes each finished trial as a run."""

    def __init__(self, setup: Setup, runs: SearchRuns, progress: Progress) -> None:
        self._setup = setup
        self._runs = runs
        self._progress = progress
        self._oof = OutOfFold.from_dataset(setup.dataset, setup.search_plan)
        self._models = ModelMaker(setup.dataset, setup.recipe)
        self._varied = setup.space.varied
        self._first_folds = 0  # how many folds a pruned trial has, once there is one
        self._without_first_folds: list[tuple[Trial, Future[None]]] = []  # each with its writing
        self._writers = ThreadPoolExecutor(runs.store.writers, thread_name_prefix="creditlab-writer")
        self._reporting = threading.Lock()
        self._waiting: deque[Future[None]] = deque()

    def stored(self, trial: Trial, pipeline: Pipeline) -> StoredModel:
        return self._models.make(pipeline, trial.cv.output)

    def stage(self, doing: str) -> None:
        self._progress.stage(doing)

    def wants_model(self, number: int) -> bool:
        return self._setup.config.tracking.models == "all" and not self._runs.has(number)

    def trial_done(self, trial: Trial, pipeline: Pipeline | None) -> None:
        wanted = pipeline if self.wants_model(trial.number) else None
        written = self._writers.submit(self._write, trial, wanted)
        self._waiting.append(written)
        self._share_first_folds(trial, written)
        while self._waiting and (self._waiting[0].done() or len(self._waiting) > _MOST_WAITING):
            self._waiting.popleft().result()

    def wait(self) -> None:
        """Wait until every finished trial is written, and raise any error of the writer."""
        while self._waiting:
            self._waiting.popleft().result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._writers.shutdown(cancel_futures=True)

    def _write(self, trial: Trial, pipeline: Pipeline | None) -> None:
        if not self._runs.has(trial.number):
            varied = params_text({key: value for key, value in trial.params.items() if key in self._varied})
            # MLflow's charts draw a missing value above the highest one.
            params = {one.name: _UNUSED for one in self._setup.space.dimensions} | trial.params
            # They open on the metric that was logged first.
            metrics = dict(sorted(trial.metrics.items(), key=lambda item: item[0] != f"cv_{self._setup.objective}"))
            description = trial_text(trial, self._setup.objective)
            content = RunContent(params, metrics, _tags(trial), self._files(trial, pipeline), description)
            self._runs.log_trial(trial.number, varied, seconds_of(trial, self._setup), content)
        with self._reporting:
            self._progress.trial_done(trial.signed_objective, trial.metrics.get(f"cv_{self._setup.objective}"))

    def _share_first_folds(self, trial: Trial, written: Future[None]) -> None:
        """Once a trial is pruned, give the complete ones its metric too, so that one axis can show them all."""
        if trial.pruned:
            self._first_folds = len(trial.evaluation.fit_seconds)
        elif not trial.failed:
            self._without_first_folds.append((trial, written))
        while self._first_folds and self._without_first_folds:
            complete = self._without_first_folds.pop()
            self._waiting.append(self._writers.submit(self._add_first_folds, *complete, self._first_folds))

    def _add_first_folds(self, trial: Trial, written: Future[None], folds: int) -> None:
        written.result()  # it was submitted earlier, so a thread has it
        self._runs.add_trial_metrics(trial.number, self._as_if_pruned(trial, folds))

    def _as_if_pruned(self, trial: Trial, folds: int) -> dict[str, float]:
        setup, whole = self._setup, trial.evaluation
        scores = whole.scores[: sum(self._oof.sizes[:folds])]
        begun = replace(whole, scores=scores, fit_seconds=whole.fit_seconds[:folds], pruned=True)
        scorer = TrialScorer(self._oof, setup.objective, setup.family.calibrated)
        name = f"first_folds_{setup.objective}"
        return {name: scorer.trial(trial.number, trial.params, begun).metrics[name]}

    def _files(self, trial: Trial, pipeline: Pipeline | None) -> dict[str, bytes]:
        if trial.failed:
            return traceback_file(trial.evaluation.traceback)
        files = self._picture(trial)
        if pipeline:
            files |= model_files(self.stored(trial, pipeline))
        return files

    def _picture(self, trial: Trial) -> dict[str, bytes]:
        task = self._setup.dataset.task
        oof = self._oof.first(len(trial.evaluation.fit_seconds)) if trial.pruned else self._oof
        chart = task.trial_chart(oof.y, trial.cv.predictions, oof.metadata)
        where = "first folds" if trial.pruned else "cross-validation"
        caption = f"{metric_name(task.headline)} {trial.cv.mean(task.headline):.3f} ({where})"
        return {f"{chart.name}.png": trial_png(chart, caption)}


def traceback_file(text: str) -> dict[str, bytes]:
    return {"traceback.txt": redact(text).encode()} if text else {}


def _tags(trial: Trial) -> dict[str, str]:
    evaluation = trial.evaluation
    if evaluation.error:
        return tagged(error=evaluation.error[:2_000])
    tags = tagged(converged=str(evaluation.converged).lower())
    if trial.pruned:
        tags |= tagged(pruned=f"after {len(evaluation.fit_seconds)} folds")
    if evaluation.warnings:
        tags |= tagged(warnings=" ".join(evaluation.warnings)[:4_000])
    return tags
