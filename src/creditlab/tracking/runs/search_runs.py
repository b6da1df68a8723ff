"""A search's parent run and its trials' runs, written so that any step is safe to repeat."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, count
from typing import Any, Self

from ..formats.model_folder import model_tags
from ..store.client import Run, Store, now
from ..store.mlflow_api import DatasetInput
from .launcher import adopt_launcher_run
from .logged_models import log_winner

FORMAT_VERSION = "1"
_PARENT = "mlflow.parentRunId"
_WINNER_MARK = " ★"
_LONGEST_NAME = 48  # characters; a longer trial name leaves out its hyperparameters


def tagged(**tags: object) -> dict[str, str]:
    """Return tags with the prefix `creditlab.`."""
    return {f"creditlab.{name}": str(value) for name, value in tags.items()}


@dataclass(frozen=True)
class WantedSearch:
    """The search that a command wants to start or continue."""

    experiment: str
    label: str
    family: str
    trials: int
    fresh: bool  # start again, whatever is stored
    tags: Mapping[str, str]  # for a new parent run
    data: DatasetInput


@dataclass(frozen=True)
class RunContent:
    params: Mapping[str, Any] = field(default_factory=dict)
    metrics: Mapping[str, float] = field(default_factory=dict)
    tags: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)  # by their paths among the artifacts


def searches_with(store: Store, experiment: str, fingerprints: Sequence[str]) -> list[Run]:
    """Return the searches that have any of these fingerprints, newest first."""
    runs = [run for mark in fingerprints for run in store.runs(experiment, role="search", fingerprint=mark)]
    return sorted(runs, key=lambda run: -run.started)


@dataclass
class SearchRuns:
    store: Store
    wanted: WantedSearch
    parent: str
    lineage: str  # the first parent's id, which an extended search keeps
    finished: bool = False
    trials: dict[int, Run] = field(default_factory=dict)  # those logged before
    superseded: list[Run] = field(default_factory=list)
    _written: dict[int, tuple[str, str]] = field(default_factory=dict)  # each trial's run and name

    @cached_property
    def name(self) -> str:
        """The search's name, which is that of its parent run."""
        return self.store.run_name(self.parent)

    @classmethod
    def open(cls, store: Store, wanted: WantedSearch, same: Sequence[Run]) -> Self:
        """Return the runs to write to. `same` are the stored searches with this one's fingerprint, newest first.

        Of those, the newest that did not fail and planned no more trials is the one to continue:
        - With none, a new parent is begun.
        - If it planned as many trials, it is the parent: finished, or resumed.
        - If it planned fewer, it is extended. A finished parent may be promoted, and its parameters cannot change,
          so a new parent takes over its lineage and its trials, and supersedes it at the end.

        The caller holds this search's lock, so whatever is still marked as running was killed.
        """
        usable = [run for run in same if not run.tag("error") and int(run.tag("trials")) <= wanted.trials]
        latest = usable[0] if usable and not wanted.fresh else None
        for run in same:
            if run is not latest:
                mark_killed(store, wanted.experiment, run)
        if latest is None:
            parent = _begin(store, wanted, _unused_name(store, wanted), lineage="")
            return cls(store, wanted, parent, parent)

        lineage = _lineage_of(latest)
        if int(latest.tag("trials")) < wanted.trials:
            parent = _begin(store, wanted, latest.name, lineage)
            if latest.status == "RUNNING":
                store.end_run(latest.id, "KILLED")
        elif latest.status == "FINISHED":
            return cls(store, wanted, latest.id, lineage, finished=True)
        else:
            parent = latest.id
            store.client.update_run(parent, "RUNNING")
            store.log_data(parent, wanted.data)
        superseded = [run for run in usable if run.id != parent and _lineage_of(run) == lineage]
        runs = cls(store, wanted, parent, lineage, superseded=superseded)
        runs._take_over_trials()
        return runs

    def _take_over_trials(self) -> None:
        for run in self.store.runs(self.wanted.experiment, role="trial", lineage=self.lineage):
            self.trials[int(run.tag("trial"))] = run
            self._written[int(run.tag("trial"))] = run.id, run.name
            if run.tags.get(_PARENT) != self.parent:
                self.store.client.set_tag(run.id, _PARENT, self.parent)

    def has(self, number: int) -> bool:
        """Return whether this trial is already completely logged."""
        return number in self.trials and self.trials[number].status in ("FINISHED", "FAILED")

    def log_trial(self, number: int, settings: str, seconds: float, content: RunContent) -> None:
        """Log a trial as a run that lasted `seconds` and ends now. `settings` become part of its name."""
        duration = round(1000 * seconds)
        if number in self.trials:
            run = self.trials[number].id
            started = self.trials[number].started
        else:
            started = now() - duration
            name = _trial_name(self.name, number, settings)
            run = self.store.start_run(self.wanted.experiment, name, self._trial_tags(number, content), started)
            self._written[number] = run, name
        self.store.log_data(run, self.wanted.data)
        self.store.log(run, content.params, content.metrics)
        if content.files:
            self.store.put_files(run, content.files)
        self.store.end_run(run, "FAILED" if "creditlab.error" in content.tags else "FINISHED", started + duration)

    def _trial_tags(self, number: int, content: RunContent) -> dict[str, str]:
        own = tagged(
            role="trial", model=self.wanted.family, trial=number, lineage=self.lineage, format_version=FORMAT_VERSION
        )
        return {**own, **content.tags, **model_tags(content.files), _PARENT: self.parent}

    def write(self, content: RunContent) -> None:
        """Add to the parent run. A parameter that it has already stays, since MLflow lets none change."""
        logged = self.store.client.get_run(self.parent).data.params
        params = {name: value for name, value in content.params.items() if name not in logged}
        if content.files:
            self.store.put_files(self.parent, content.files)
        self.store.log(self.parent, params, content.metrics, content.tags)

    def finish(self, content: RunContent, winner: int) -> None:
        # The metrics are logged with the model, which gives them to the run too.
        self.write(replace(content, metrics={}, tags={**content.tags, **model_tags(content.files)}))
        log_winner(self.store, self.parent, self.wanted.data, content.params, content.metrics, content.files)
        self._mark(winner)
        for run in self.superseded:
            name = {"mlflow.runName": f"{run.name} (first {run.tag('trials')} trials)"}
            self.store.log(run.id, {}, {}, tagged(role="superseded", superseded_by=self.parent) | name)
        self.store.end_run(self.parent)

    def _mark(self, winner: int) -> None:
        """Put the star in the name of the winning trial only. An extended search may have a new winner."""
        for number, (run, name) in self._written.items():
            wanted = name.replace(_WINNER_MARK, "")
            if number == winner:
                wanted = re.sub(rf" #{number}\b|$", rf"\g<0>{_WINNER_MARK}", wanted, count=1)
            if wanted != name:
                self.store.client.update_run(run, name=wanted[:250])

    def fail(self, cause: str, files: Mapping[str, bytes]) -> None:
        self.write(RunContent(tags=tagged(error=cause), files=files))
        self.store.end_run(self.parent, "FAILED")

    def interrupt(self) -> None:
        self.store.end_run(self.parent, "KILLED")


def mark_killed(store: Store, experiment: str, parent: Run) -> None:
    """End a search that a dead process left marked as running, with the trial that it was writing."""
    if parent.status != "RUNNING":
        return
    for run in [*store.runs(experiment, role="trial", lineage=_lineage_of(parent)), parent]:
        if run.status == "RUNNING":
            store.end_run(run.id, "KILLED")


def _lineage_of(parent: Run) -> str:
    return parent.tag("lineage") or parent.id


def _trial_name(search: str, number: int, settings: str) -> str:
    name = f"{search} #{number}"
    longer = f"{name} {settings}".strip()
    return longer if len(longer) <= _LONGEST_NAME else name


def _unused_name(store: Store, wanted: WantedSearch) -> str:
    taken = {run.name for run in store.runs(wanted.experiment, role="search")}
    numbered = (f"{wanted.label} ({number})" for number in count(2))
    return next(name for name in chain([wanted.label], numbered) if name not in taken)


def _begin(store: Store, wanted: WantedSearch, name: str, lineage: str) -> str:
    tags = tagged(
        role="search",
        model=wanted.family,
        label=wanted.label,
        trials=wanted.trials,
        lineage=lineage,
        format_version=FORMAT_VERSION,
    )
    tags |= wanted.tags
    launched = adopt_launcher_run(store, wanted.experiment, name, tags)
    run = launched or store.start_run(wanted.experiment, name, tags)
    store.log_data(run, wanted.data)
    return run
