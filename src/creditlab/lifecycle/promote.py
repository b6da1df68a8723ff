"""Making a search's model the champion."""

import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ..config import Gates
from ..errors import Refused, UserError, require_choice
from ..scoring.storage import with_output
from ..tracking.model_files import DATA_FILE, MODEL
from ..tracking.registry import Entry, Registry, check_reason, load_as_served
from ..tracking.store import Store
from ..tracking.stored_search import StoredSearch
from ..validation.gates import NOT_JUDGED, RELOADS, Gate, reloads
from ..validation.summary import Summary
from .compare import compare
from .gating import gates_for


@dataclass(frozen=True)
class Promotion:
    summary: Summary
    gates: list[Gate] = field(default_factory=list)
    version: int | None = None  # None where it was refused
    already: bool = False

    def raise_if_refused(self) -> None:
        if self.version is None:
            failed = "; ".join(f"{gate.name} ({gate.figure})" for gate in self.gates if gate.refuses)
            raise Refused(
                f"Promotion refused, and nothing was changed. Failed: {failed}. To override: --force --reason TEXT"
            )


def choose(
    store: Store,
    name: str,
    model: str | None = None,
    run: str | None = None,
    by: str | None = None,
    split: str | None = None,
) -> StoredSearch:
    if run:
        experiment = store.existing_experiment(name)
        searches = [*store.runs(experiment, role="search"), *store.runs(experiment, role="superseded")]
        found = [one for one in searches if one.id.startswith(run) and one.status == "FINISHED"]
        if len(found) != 1:
            raise UserError(
                f"'{run}' does not name one finished search of '{name}'. The table of `compare -o` has their ids."
            )
        return StoredSearch(store, found[0].id)
    summaries = compare(store, name, by, split).summaries
    if model:
        require_choice(
            "model among the finished searches", model, dict.fromkeys(n for s in summaries for n in (s.family, s.label))
        )
        summaries = [summary for summary in summaries if model in (summary.family, summary.label)]
    return StoredSearch(store, summaries[0].run_id)


def promote(
    search: StoredSearch, limits: Gates, threshold: float | None = None, force: bool = False, reason: str = ""
) -> Promotion:
    store, summary = search.store, search.summary
    check_reason(reason, required=force)
    _check_threshold(threshold, summary)
    artifact = MODEL if threshold is None else f"{MODEL}_threshold_{threshold}"

    registry = Registry(store, summary.name)
    with store.lock("registry", summary.name):
        champion = registry.champion()
        if champion and (champion.run_id, champion.artifact) == (summary.run_id, artifact):
            return Promotion(summary, version=champion.number, already=True)
        gates = gates_for(search, StoredSearch(store, champion.run_id) if champion else None, limits)
        if not force and any(gate.refuses for gate in gates):
            return Promotion(summary, [*gates, Gate(RELOADS, NOT_JUDGED, "the model was not registered")])
        if threshold is not None:
            _store_with_threshold(search, artifact, threshold)
        version = registry.register(summary.run_id, artifact, summary.label)
        promoted = False
        try:
            with tempfile.TemporaryDirectory() as folder:
                served = load_as_served(registry.download(version, Path(folder)))
                gates.append(reloads(served, search.candidate(), threshold, limits))
            if force or not gates[-1].refuses:
                entry = Entry(
                    action="promote",
                    version=version.number,
                    run_id=summary.run_id,
                    label=summary.label,
                    previous=champion.number if champion else None,
                    reason=reason,
                    forced=force,
                    threshold=threshold or summary.threshold,
                    gates=[asdict(gate) for gate in gates],
                )
                registry.set_champion(entry)
                promoted = True
        finally:
            if not promoted:
                registry.withdraw(version)
    return Promotion(summary, gates, version.number if promoted else None)


def _check_threshold(threshold: float | None, summary: Summary) -> None:
    if threshold is not None and summary.threshold is None:
        raise UserError(f"A {summary.task.name} model has no threshold. Remove --threshold.")
    if threshold is not None and not 0 < threshold < 1:
        raise UserError(f"--threshold {threshold} is not possible: it must be a probability between 0 and 1.")


def _store_with_threshold(candidate: StoredSearch, artifact: str, threshold: float) -> None:
    """A copy beside the search's own model, with the same scoring code."""
    files = {path.name: path.read_bytes() for path in candidate.store.file_of(candidate.run_id, MODEL).iterdir()}
    files[DATA_FILE] = with_output(files[DATA_FILE], threshold=threshold)
    candidate.store.put_files(candidate.run_id, {f"{artifact}/{name}": content for name, content in files.items()})
