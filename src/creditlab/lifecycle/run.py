"""Running a job: one search, or several in turn."""

import logging
from dataclasses import dataclass, field, replace

import pandas as pd

from ..config import Job
from ..errors import SearchFailed, cause_of
from ..execution import Executor
from ..models import suits
from ..search.setup import Setup, set_up
from ..tracking.location import redact
from ..tracking.store import Store, open_store
from ..tracking.stored_search import StoredSearch
from ..validation.comparison import Comparison
from ..validation.policy.study import Cutoff
from ..validation.summary import Summary
from .compare import compare_searches
from .examine import Examined, examine
from .overview import update_overview
from .progress import Progress
from .scored_rows import cutoff_of
from .tracked_search import TrackedSearch, is_this_searchs_own

logger = logging.getLogger(__name__)


@dataclass
class Results:
    summaries: list[Summary] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)  # causes by label
    compared: list[Comparison] = field(default_factory=list)
    cutoffs: dict[str, Cutoff | None] = field(default_factory=dict)  # of each comparison's leader, by its run

    def comparisons(self) -> list[Comparison]:
        """One for each split that the job searched on."""
        return self.compared


def prepare_job(job: Job, frame: pd.DataFrame | None = None) -> list[tuple[Setup, Examined]]:
    """Read and check everything first, so that a mistake leaves no run behind."""
    read: dict[str, Examined] = {}
    ready = []
    for config in job.searches:
        key = repr([config.data, config.seed, config.folds, config.test_size, config.threshold])
        if key not in read:
            read[key] = examine(config, frame)
        examined = read[key]
        if not job.skips_unsuited or suits(str(config.model.name), examined.dataset.task.name):
            ready.append((set_up(config, examined.dataset, lenient=job.skips_unsuited), examined))
    return ready


def run_prepared(
    job: Job, ready: list[tuple[Setup, Examined]], executor: Executor, command: str, progress: Progress
) -> Results:
    results = Results()
    with open_store(create=True) as store:
        searches = [
            TrackedSearch(store, executor, setup, examined, redact(command), progress) for setup, examined in ready
        ]
        for examined in {(one.dataset.data_hash, one.dataset.split_id): one for _, one in ready}.values():
            progress.data_read(examined.profile, examined.findings)
        for search in searches:
            try:
                results.summaries.append(search.run(results.summaries if job.several else None))
            except Exception as error:
                if not (job.several and is_this_searchs_own(error)):
                    raise
                logger.info("%s failed", search.setup.label, exc_info=True)
                results.failures[search.setup.label] = cause_of(error)
                progress.say(f"{search.setup.label} failed: {cause_of(error)}")
        results.compared = _compare(store, results)
        for comparison in results.compared:
            leader = StoredSearch(store, comparison.leader.run_id)
            results.cutoffs[leader.run_id] = cutoff_of(leader, leader.model())
        for name in {setup.dataset.table.name for setup, _ in ready}:
            update_overview(store, name)
    if not results.summaries:
        raise SearchFailed(f"Every search failed. The first: {next(iter(results.failures.values()))}")
    return results


def _compare(store: Store, results: Results) -> list[Comparison]:
    by_split: dict[str, list[Summary]] = {}
    for summary in results.summaries:
        by_split.setdefault(summary.split_id, []).append(summary)
    return [replace(compare_searches(store, same), failures=results.failures) for same in by_split.values()]
