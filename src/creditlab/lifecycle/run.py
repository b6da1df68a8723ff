"""Running a job: each search begun, resumed or found finished, and tracked."""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field

import pandas as pd
from filelock import Timeout

from ..config import Job
from ..errors import CreditlabError, SearchFailed, UserError, cause_of
from ..execution import Executor
from ..models import ENSEMBLE, suits
from ..search.blend import Blend, Member
from ..search.checkpoint import Checkpoint
from ..search.search import Search
from ..search.setup import Setup, set_up
from ..tracking.location import redact, work_folder
from ..tracking.search_runs import SearchRuns, tagged
from ..tracking.settings import fingerprint
from ..tracking.store import STORE_ERRORS, Store, open_store
from ..tracking.stored_search import StoredSearch
from ..validation.summary import Summary
from .conclude import conclude
from .examine import Examined, examine
from .progress import Progress
from .recorder import Recorder


@dataclass
class Results:
    summaries: list[Summary] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)  # causes by label


def run_prepared(
    job: Job, ready: list[tuple[Setup, Examined]], executor: Executor, command: str, progress: Progress
) -> Results:
    results = Results()
    with open_store(create=True) as store:
        runners = [_Runner(store, executor, setup, examined, redact(command), progress) for setup, examined in ready]
        for examined in {one.dataset.split_id: one for _, one in ready}.values():
            progress.data_read(examined.profile, examined.findings)
        for runner in runners:
            try:
                results.summaries.append(runner.run(results.summaries if job.several else None))
            except Exception as error:
                if not (job.several and _is_this_searchs_own(error)):
                    raise
                results.failures[runner.setup.label] = cause_of(error)
                progress.say(f"{runner.setup.label} failed: {cause_of(error)}")
    if not results.summaries:
        raise SearchFailed(f"Every search failed. The first: {next(iter(results.failures.values()))}")
    return results


def prepare_job(job: Job, frame: pd.DataFrame | None = None) -> list[tuple[Setup, Examined]]:
    """Read and check everything first, so that a mistake leaves no run behind."""
    read: dict[str, Examined] = {}
    ready = []
    for config in job.searches:
        if (key := repr([config.data, config.seed, config.folds, config.test_size, config.threshold])) not in read:
            read[key] = examine(config, frame)
        if not job.skips_unsuited or suits(str(config.model.name), read[key].dataset.task.name):
            ready.append((set_up(config, read[key].dataset, lenient=job.skips_unsuited), read[key]))
    return ready


def _is_this_searchs_own(error: Exception) -> bool:
    """Trouble with the store, the disk or the cluster would stop the next search too, and this one can go on later."""
    return isinstance(error, SearchFailed) or not isinstance(error, (CreditlabError, *STORE_ERRORS))


class _Runner:
    def __init__(
        self, store: Store, executor: Executor, setup: Setup, examined: Examined, command: str, progress: Progress
    ) -> None:
        self.store, self.executor, self.setup, self.examined = store, executor, setup, examined
        self.command, self.progress = command, progress
        table = setup.dataset.table
        self.experiment = store.experiment_for(table.name, " with ".join(table.target.names))

    def run(self, earlier: Sequence[Summary] | None) -> Summary:
        """`earlier` are the searches that this command ran before, if it runs several."""
        setup, family = self.setup, str(self.setup.config.model.name)
        members = self._members(earlier) if family == ENSEMBLE else []
        mark = fingerprint(setup, [member.run_id for member in members])
        lock = self.store.lock(self.store.uri if self.store.file is None else "", self.experiment, mark)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            self.progress.say(f"{setup.label}: the same search is running in another process. Waiting for it.")
            lock.acquire()
        try:
            tags = tagged(fingerprint=mark, split=setup.dataset.split_id, data_hash=setup.dataset.data_hash)
            runs = SearchRuns.open(
                self.store, self.experiment, setup.label, family, tags, setup.trials, setup.config.search.fresh
            )
            if runs.finished:
                self.progress.say(
                    f"{setup.label}: this search is already finished. Add search.fresh=true to run it again."
                )
                return StoredSearch(self.store, runs.parent).summary
            if runs.trials:
                self.progress.say(f"{setup.label}: going on from {sum(map(runs.has, runs.trials))} finished trials.")
            return self._track(runs, members)
        finally:
            lock.release()

    def _track(self, runs: SearchRuns, members: list[StoredSearch]) -> Summary:
        setup, summary = self.setup, None
        self.progress.search_begun(setup.label, setup.objective, setup.trials)
        try:
            summary = self._search(runs, members)
        except BaseException as error:
            with suppress(*STORE_ERRORS):
                if isinstance(error, Exception) and _is_this_searchs_own(error):
                    runs.fail(cause_of(error))
                else:
                    runs.interrupt()
            raise
        finally:
            self.executor.release()
            self.progress.search_ended(summary)
        return summary

    def _search(self, runs: SearchRuns, members: list[StoredSearch]) -> Summary:
        setup, saved = self.setup, work_folder() / "searches" / f"{runs.lineage}.db"
        with Recorder(setup, runs, self.progress) as recorder, closing(Checkpoint(saved)) as checkpoint:
            try:
                if members:
                    found = Blend(setup, [_member(search) for search in members], recorder).run()
                else:
                    found = Search(setup, self.executor, checkpoint, recorder).run()
            except SearchFailed:
                recorder.wait()
                raise
            self.progress.stage("writing to the store")
            recorder.wait()
            model = recorder.stored(found.winner, found.pipeline)
        ended = conclude(setup, self.examined, found, model, runs.parent, self.command)
        runs.finish(
            ended.params, ended.metrics, tagged(winning_trial=found.winner.number, command=self.command), ended.files
        )
        return ended.summary

    def _members(self, earlier: Sequence[Summary] | None) -> list[StoredSearch]:
        """This command's searches on the same split; for a blend asked for alone, the latest of each label."""
        split = self.setup.dataset.split_id
        if earlier is None:
            runs = [
                run for run in self.store.runs(self.experiment, role="search", split=split) if run.status == "FINISHED"
            ]
            found = {run.tag("label"): (run.tag("model"), run.id) for run in reversed(runs)}
        else:
            found = {
                summary.label: (summary.family, summary.run_id) for summary in earlier if summary.split_id == split
            }
        members = [
            StoredSearch(self.store, run)
            for _, (family, run) in sorted(found.items())
            if family not in (ENSEMBLE, "baseline")
        ]
        if len(members) < 2:
            problem = f"A blend needs two finished searches on this data and split, and there are {len(members)}."
            raise UserError(f"{problem} Run model=all instead.") if earlier is None else SearchFailed(problem)
        return members


def _member(search: StoredSearch) -> Member:
    summary, seconds = search.summary, search.summary.figures.test
    return Member(
        summary.label,
        summary.objective,
        search.model().pipeline,
        search.trial_scores(),
        seconds["fit_seconds"],
        seconds["predict_seconds"],
    )
