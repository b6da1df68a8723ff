"""Running searches."""

import warnings
from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..composition import Composer, make_job
from ..execution import make_executor
from ..lifecycle.progress import Progress
from ..lifecycle.run import prepare_job, run_prepared
from ..tracking.location import work_folder
from .comparing import Ranking, ranking_of
from .inputs import flattened


def run(
    frame: pd.DataFrame, target: str, *, name: str, model: str = "all", settings: Mapping[str, Any] | None = None
) -> Ranking:
    """Search on a data frame. `settings` holds any keys of `creditlab run`, as in `{"search.trials": 10}`."""
    overrides = [
        ("data", "file"),
        ("model", model),
        ("data.name", name),
        ("data.target", target),
        *flattened(settings or {}),
    ]
    job = make_job(Composer(), overrides)
    command = f"creditlab.run(frame, {target!r}, name={name!r}, model={model!r}, settings={settings!r})"
    ready = prepare_job(job, frame)
    for finding in ready[0][1].findings:
        if finding.blocks:
            warnings.warn(f"[{finding.code}] {finding.message}", stacklevel=2)
    with make_executor(job.searches[0].executor, job.searches[0].workers, work_folder() / "folds") as executor:
        results = run_prepared(job, ready, executor, command, Progress())
    return ranking_of(results.comparisons()[0])
