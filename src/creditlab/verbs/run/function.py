"""Running searches."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ...composition import Composer, Override, make_job
from ...config import Job
from ...errors import UserError
from ...execution import make_executor
from ...invocation import command_line
from ...search.deadline import Deadline
from ...tracking.store.location import work_folder
from ..common.arguments import Rows, Settings, builtin_value, overrides_of, training_data

if TYPE_CHECKING:
    from .result import MultirunResult, RunResult


def run(
    frame: Rows | None = None,
    target: str | None = None,
    *,
    name: str | None = None,
    model: str | Sequence[str] | None = "all",
    test: Rows | None = None,
    like: str | None = None,
    settings: Settings = None,
    config_dir: str | Path | None = None,
    progress: bool | None = None,
) -> "RunResult":
    """Search for the best model, log every trial to MLflow, and rank the searches of this call.

    An interrupt shows the ranking of the searches that had finished. The same call continues from there.

    Args:
        frame: The training data, as a data frame or a file's path. It is None where `settings` names the data.
        target: The column to predict.
        name: The data's name, under which its searches and champion are stored. By default it is the file's name.
        model: A family, a list of families, or "all". With None, `settings` or the configuration decides.
        test: The test set, in place of a random split.
        like: A name or a run id. The settings of its champion or search are used, with its model unless you name one.
        settings: Any keys of `creditlab run`, as in `{"search.trials": 10}` or `{"search": {"trials": 10}}`.
        config_dir: A folder of your configuration files, in addition to ./conf.
        progress: Whether to show progress. By default it is shown in a notebook or a terminal.
    """
    rows, keys = training_data(frame, test, target, name)
    if rows is not None and name is None and like is None and "data.name" not in dict(overrides_of(settings)):
        raise UserError("A data frame has no name to store its searches under. Give one, as in name='loans'.")
    own_data: list[Override] = [] if frame is None and target is None else [("data", "file")]
    composer, overrides = Composer(config_dir), [*own_data, *keys, *overrides_of(settings)]
    if like is None:
        job = _job(composer, model, overrides)
    elif isinstance(model, str | None):
        from .like import job_like

        job = job_like(composer, like, [("model", model)] * (model not in (None, "all")) + overrides, rows is not None)
    else:
        raise UserError("like takes one model, and not a list. Name one, or leave it out.")
    files = {key: value for key, value in keys if key in ("data.path", "data.test")}
    recorded = files | builtin_value(settings or {}) or None
    source = "None" if rows is None else "frame"
    call = f"creditlab.run({source}, {target!r}, name={name!r}, model={model!r}, settings={recorded!r}"
    call += f", like={like!r})" if like else ")"
    return _run_jobs([job], [{}], command_line() or call, rows, progress)[0]


def run_multiple(jobs: list[Job], swept: list[dict[str, Any]]) -> "MultirunResult":
    """Run the jobs of `creditlab run --multirun`, which share their workers and their time limit.

    `swept` has each job's values of the swept keys.
    """
    results = _run_jobs(jobs, swept, command_line() or "", None, None)
    from .result import MultirunResult

    return MultirunResult.from_results(results, swept)


def _run_jobs(
    jobs: list[Job], swept: list[dict[str, Any]], command: str, frame: pd.DataFrame | None, show: bool | None
) -> "list[RunResult]":
    first = jobs[0].searches[0]
    deadline = Deadline(first.search.time_limit)
    with make_executor(first.executor, first.workers, work_folder() / "folds") as executor:
        # The workers start up while this process does its own slow imports.
        from .head_start import with_head_start
        from .preparation import prepare_job, refuse_pointless
        from .progress import Progress

        prepared = [(job, prepare_job(job, frame)) for job in jobs]
        for _, searches in prepared:
            refuse_pointless(searches)
        for finding in prepared[0][1][0][1].findings:
            if finding.blocks:
                warnings.warn(f"[{finding.code}] {finding.message}", stacklevel=3)
        progress = Progress.create(show)
        with with_head_start(executor, [setup for setup, _ in prepared[0][1]]) as started:
            from .job import run_prepared
            from .result import RunResult
            from .sweep import label_endings

            results: list[RunResult] = []
            endings = label_endings(jobs, swept, [setup for _, searches in prepared for setup, _ in searches])
            for (job, searches), ending in zip(prepared, endings, strict=True):
                if results and deadline.passed:
                    break
                done = run_prepared(job, searches, started, command, progress, deadline, ending)
                results.append(RunResult.from_job(job, done))
        progress.finish()
    return results


def _job(composer: Composer, model: str | Sequence[str] | None, overrides: list[Override]) -> Job:
    if model is None:
        return make_job(composer, overrides)
    families = [model] if isinstance(model, str) else list(dict.fromkeys(model))
    if not families:
        raise UserError("model is an empty list. Name a family, or leave it out.")
    if len(families) == 1:
        return make_job(composer, [("model", families[0]), *overrides])
    label = dict(overrides).get("label")
    searches = []
    for family in families:
        own_label = [("label", f"{label} {family}")] if label else []
        job = make_job(composer, [("model", family), *overrides, *own_label])
        if job.several:
            raise UserError(f"model={family!r} runs several searches, so it cannot be in a list. Give it alone.")
        searches += job.searches
    return Job(searches, several=True)
