"""A search's parent run and its trials, found again or begun, and written so that any step can be repeated."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from .launcher import adopt_launcher_run
from .store import Run, Store

FORMAT_VERSION = "1"
_PARENT = "mlflow.parentRunId"


def tagged(**tags: object) -> dict[str, str]:
    return {f"creditlab.{name}": str(value) for name, value in tags.items()}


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
    def open(
        cls, store: Store, experiment: str, label: str, family: str, tags: Mapping[str, str], planned: int, fresh: bool
    ) -> Self:
        """`tags` holds the fingerprint of everything that fixes the numbers, except how many trials are planned."""
        same = store.runs(experiment, role="search", fingerprint=tags["creditlab.fingerprint"])
        usable = [run for run in same if not fresh and not run.tag("error") and int(run.tag("trials")) <= planned]
        for run in same:
            # The caller holds this search's lock, so whatever still runs was killed.
            if run.status == "RUNNING" and run not in usable[:1]:
                _abandon(store, experiment, run)
        if usable and usable[0].status == "FINISHED" and int(usable[0].tag("trials")) == planned:
            return cls(store, experiment, usable[0].id, usable[0].tag("lineage") or usable[0].id, family, finished=True)

        lineage = usable[0].tag("lineage") or usable[0].id if usable else ""
        if usable and int(usable[0].tag("trials")) == planned:
            parent = usable[0].id
            store.client.update_run(parent, "RUNNING")
        else:
            # A finished parent may be promoted, and its parameters cannot change, so more trials get a new one.
            own = tagged(
                role="search", model=family, label=label, trials=planned, lineage=lineage, format_version=FORMAT_VERSION
            )
            own |= tags
            parent = adopt_launcher_run(store, experiment, label, own) or store.start_run(experiment, label, own)
        earlier = [run for run in usable if run.id != parent and lineage in (run.id, run.tag("lineage"))]
        runs = cls(store, experiment, parent, lineage or parent, family, superseded=[run.id for run in earlier])
        for run in earlier:
            if run.status == "RUNNING":
                store.end_run(run.id, "KILLED")
        for run in store.runs(experiment, role="trial", lineage=lineage) if lineage else ():
            runs.trials[int(run.tag("trial"))] = run
            if run.tags[_PARENT] != parent:
                store.client.set_tag(run.id, _PARENT, parent)
        return runs

    def has(self, number: int) -> bool:
        return number in self.trials and self.trials[number].status in ("FINISHED", "FAILED")

    def log_trial(
        self,
        number: int,
        name: str,
        params: Mapping[str, Any],
        metrics: Mapping[str, float],
        tags: Mapping[str, str],
        files: Mapping[str, bytes],
    ) -> None:
        own = tagged(role="trial", model=self.family, trial=number, lineage=self.lineage, format_version=FORMAT_VERSION)
        begun = self.trials.get(number)
        run = begun.id if begun else self.store.start_run(self.experiment, name, {**own, **tags, _PARENT: self.parent})
        self.store.log(run, params, metrics)
        if files:
            self.store.put_files(run, files)
        self.store.end_run(run, "FAILED" if "creditlab.error" in tags else "FINISHED")

    def finish(
        self,
        params: Mapping[str, Any],
        metrics: Mapping[str, float],
        tags: Mapping[str, str],
        files: Mapping[str, bytes],
    ) -> None:
        self.store.put_files(self.parent, files)
        self.store.log(self.parent, params, metrics, tags)
        for run in self.superseded:
            self.store.log(run, {}, {}, tagged(role="superseded", superseded_by=self.parent))
        self.store.end_run(self.parent)

    def fail(self, cause: str) -> None:
        self.store.log(self.parent, {}, {}, tagged(error=cause))
        self.store.end_run(self.parent, "FAILED")

    def interrupt(self) -> None:
        self.store.end_run(self.parent, "KILLED")


def _abandon(store: Store, experiment: str, parent: Run) -> None:
    for run in [*store.runs(experiment, role="trial", lineage=parent.tag("lineage") or parent.id), parent]:
        if run.status == "RUNNING":
            store.end_run(run.id, "KILLED")
