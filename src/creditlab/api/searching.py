"""Running searches."""

import warnings
from collections.abc import Sequence

from ..composition import Composer, Override, make_job
from ..config import Job
from ..errors import UserError
from ..execution import make_executor
from ..search.deadline import Deadline
from ..tracking.store.location import work_folder
from ..verbs.run.job import prepare_job, run_prepared
from .comparing import Ranking
from .inputs import Rows, Settings, data_keys, flattened
from .progress import shown_progress


def run(
    frame: Rows | None,
    target: str,
    *,
    name: str,
    model: str | Sequence[str] = "all",
    test: Rows | None = None,
    settings: Settings = None,
    progress: bool | None = None,
) -> Ranking:
    """Search on a data frame or a file, and rank this call's searches.

    - `model`: a family, a list of them, or "all".
    - `test`: the test rows, in place of a split.
    - `settings`: any keys of `creditlab run`, as in `{"search.trials": 10}`.
    - `progress`: whether to show it. By default it shows in a notebook or a terminal.

    An interrupt shows the ranking of the searches that had finished, and is raised again.
    """
    rows, keys = data_keys(frame, test)
    overrides = [("data.name", name), ("data.target", target), *keys, *flattened(settings)]
    job = _job([model] if isinstance(model, str) else list(dict.fromkeys(model)), overrides)
    first = job.searches[0]
    deadline = Deadline(first.search.time_limit)
    recorded = dict(keys) | dict(settings or {}) if keys else settings
    source = "None" if rows is None else "frame"
    command = f"creditlab.run({source}, {target!r}, name={name!r}, model={model!r}, settings={recorded!r})"
    ready = prepare_job(job, rows)
    for finding in ready[0][1].findings:
        if finding.blocks:
            warnings.warn(f"[{finding.code}] {finding.message}", stacklevel=2)
    with (
        make_executor(first.executor, first.workers, work_folder() / "folds") as executor,
        shown_progress(progress) as shown,
    ):
        results = run_prepared(job, ready, executor, command, shown, deadline)
    comparison = results.comparisons()[0]
    return Ranking.of(comparison, results.cutoffs[comparison.leader.run_id])


def _job(families: list[str], overrides: list[Override]) -> Job:
    if not families:
        raise UserError("model is an empty list. Name a family, or leave it out.")
    composer = Composer()
    if len(families) == 1:
        return make_job(composer, [("data", "file"), ("model", families[0]), *overrides])
    label = dict(overrides).get("label")
    searches = []
    for family in families:
        # Of two searches with one label, only the later would be ranked.
        own_label = [("label", f"{label} {family}")] if label else []
        job = make_job(composer, [("data", "file"), ("model", family), *overrides, *own_label])
        if job.several:
            raise UserError(f"model={family!r} runs several searches, so it cannot stand in a list. Give it alone.")
        searches += job.searches
    return Job(searches, several=True)
