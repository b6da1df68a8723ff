"""A search's parent run and its trials, found again or begun, and written so that any step can be repeated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from .launcher import adopt_launcher_run
from .store import Run, Store

FORMAT_VERSION = "1"
_PARENT = "mlflow.parentRunId"


def tagged(**tags: object) -> dict[str, str]:
    return {f"creditlab.{name}": str(value) for name, value in tags.items()}


@dataclass(frozen=True)
class WantedSearch:
    """What a command asks the store for."""

    experiment: str
    label: str
    family: str
    trials: int
    fresh: bool  # begin anew, whatever is stored
    tags: Mapping[str, str]  # for a new parent run


@dataclass(frozen=True)
class RunContent:
    params: Mapping[str, Any] = field(default_factory=dict)
    metrics: Mapping[str, float] = field(default_factory=dict)
    tags: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)  # by their paths among the artifacts


def searches_with(store: Store, experiment: str, fingerprints: Sequence[str]) -> list[Run]:
    """Newest first."""
    runs = [run for mark in fingerprints for run in store.runs(experiment, role="search", fingerprint=mark)]
    return sorted(runs, key=lambda run: -run.started)


@dataclass
class SearchRuns:
    store: Store
    experiment: str
    parent: str
    lineage: str  # the first parent's id, which an extended search keeps
    family: str
    finished: bool = False
    trials: dict[int, Run] = field(default_factory=dict)  # those logged before
    superseded: list[str] = field(default_factory=list)

    @classmethod
    def open(cls, store: Store, wanted: WantedSearch, same: Sequence[Run]) -> Self:
        """The runs to write to. `same` are the stored searches with this one's fingerprint, newest first.

        Of those, the newest that did not fail and planned no more trials is the one to go on from:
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
            parent = _begin(store, wanted, lineage="")
            return cls(store, wanted.experiment, parent, parent, wanted.family)

        lineage = _lineage_of(latest)
        if int(latest.tag("trials")) < wanted.trials:
            parent = _begin(store, wanted, lineage)
            if latest.status == "RUNNING":
                store.end_run(latest.id, "KILLED")
        elif latest.status == "FINISHED":
            return cls(store, wanted.experiment, latest.id, lineage, wanted.family, finished=True)
        else:
            parent = latest.id
            store.client.update_run(parent, "RUNNING")
        superseded = [run.id for run in usable if run.id != parent and _lineage_of(run) == lineage]
        runs = cls(store, wanted.experiment, parent, lineage, wanted.family, superseded=superseded)
        runs._take_over_trials()
        return runs

    def _take_over_trials(self) -> None:
        for run in self.store.runs(self.experiment, role="trial", lineage=self.lineage):
            self.trials[int(run.tag("trial"))] = run
            if run.tags[_PARENT] != self.parent:
                self.store.client.set_tag(run.id, _PARENT, self.parent)

    def has(self, number: int) -> bool:
        return number in self.trials and self.trials[number].status in ("FINISHED", "FAILED")

    def log_trial(self, number: int, name: str, content: RunContent) -> None:
        if number in self.trials:
            run = self.trials[number].id
        else:
            own = tagged(
                role="trial", model=self.family, trial=number, lineage=self.lineage, format_version=FORMAT_VERSION
            )
            run = self.store.start_run(self.experiment, name, {**own, **content.tags, _PARENT: self.parent})
        self.store.log(run, content.params, content.metrics)
        if content.files:
            self.store.put_files(run, content.files)
        self.store.end_run(run, "FAILED" if "creditlab.error" in content.tags else "FINISHED")

    def write(self, content: RunContent) -> None:
        """Add to the parent run. A parameter that it has already stays, since MLflow lets none change."""
        logged = self.store.client.get_run(self.parent).data.params
        params = {name: value for name, value in content.params.items() if name not in logged}
        self.store.put_files(self.parent, content.files)
        self.store.log(self.parent, params, content.metrics, content.tags)

    def finish(self, content: RunContent) -> None:
        self.write(content)
        for run in self.superseded:
            self.store.log(run, {}, {}, tagged(role="superseded", superseded_by=self.parent))
        self.store.end_run(self.parent)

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


def _begin(store: Store, wanted: WantedSearch, lineage: str) -> str:
    tags = tagged(
        role="search",
        model=wanted.family,
        label=wanted.label,
        trials=wanted.trials,
        lineage=lineage,
        format_version=FORMAT_VERSION,
    )
    tags |= wanted.tags
    launched = adopt_launcher_run(store, wanted.experiment, wanted.label, tags)
    return launched or store.start_run(wanted.experiment, wanted.label, tags)
