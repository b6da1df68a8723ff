"""Trials tracked a second, with workers that have nothing to do. The part is a tracking address; by default, SQLite."""

import os
import time

from creditlab.execution.serial import SerialExecutor
from creditlab.search.checkpoint import Checkpoint
from creditlab.search.search import Search
from creditlab.search.trials import Listener
from creditlab.tracking.runs.search_runs import SearchRuns, WantedSearch
from creditlab.tracking.store.client import open_store
from creditlab.tracking.store.provenance import training_data
from creditlab.verbs.run.progress import Progress
from creditlab.verbs.run.recorder import Recorder

from .common import empty_folder, setup_of, show, timed


def main(uri: str = "") -> None:
    os.environ["MLFLOW_TRACKING_URI"] = uri
    setup = setup_of("model=svm", "data=german", "space=svm_german", "search=grid", "search.trials=96")
    found = Search(setup, SerialExecutor(), Checkpoint(), Listener()).run()
    with empty_folder(), open_store(create=True) as store:
        experiment = store.experiment_for("writer benchmark", "class")
        data = training_data(setup.dataset)
        runs = SearchRuns.open(store, WantedSearch(experiment, "svm", "svm", 96, fresh=True, tags={}, data=data), [])

        def write() -> None:
            with Recorder(setup, runs, Progress()) as recorder:
                for trial in found.trials:
                    recorder.trial_done(trial, found.pipeline)
                recorder.wait()

        before = time.process_time()
        seconds = timed(write)[0] / len(found.trials)
        on_processor = (time.process_time() - before) / len(found.trials)
        runs.interrupt()
    work = sum(
        10 * (trial.metrics["cv_fit_seconds"] + trial.metrics["cv_predict_seconds"]) for trial in found.trials
    ) / len(found.trials)
    row = {
        "ms to track a trial": 1000 * seconds,
        "of those, on a core": 1000 * on_processor,
        "trials a second": 1 / seconds,
        "ms to compute one": 1000 * work,
    }
    show([row])
