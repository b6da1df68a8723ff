"""Moving the alias `champion`, forwards and back."""

import tempfile
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from ..config import Gates
from ..errors import Refused, UserError, require_choice
from ..tracking.model_files import DATA_FILE, MODEL
from ..tracking.registry import Entry, Registry, load_as_served
from ..tracking.store import Store
from ..tracking.stored_search import StoredSearch
from ..validation.comparison import compare
from ..validation.gates import FAILED, NOT_JUDGED, Gate, judge, reloads
from ..validation.summary import Summary

_LONGEST_REASON = 1_000  # the history lives in registry tags, which hold 5,000 characters


@dataclass(frozen=True)
class Promotion:
    summary: Summary
    gates: list[Gate] = field(default_factory=list)
    version: int | None = None  # None where it was refused
    already: bool = False

    def raise_if_refused(self) -> None:
        if self.version is None:
            failed = "; ".join(f"{gate.name} ({gate.figure})" for gate in self.gates if gate.result == FAILED)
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
        if len(found := [one for one in searches if one.id.startswith(run) and one.status == "FINISHED"]) != 1:
            raise UserError(
                f"'{run}' does not name one finished search of '{name}'. The table of `compare -o` has their ids."
            )
        return StoredSearch(store, found[0].id)
    summaries = compare(store, name, by, split).summaries
    if model:
        require_choice(
            "model among the finished searches", model, dict.fromkeys(n for s in summaries for n in (s.family, s.label))
        )
    return StoredSearch(store, next(s for s in summaries if model in (None, s.family, s.label)).run_id)


def promote(
    candidate: StoredSearch, limits: Gates, threshold: float | None = None, force: bool = False, reason: str = ""
) -> Promotion:
    store, summary = candidate.store, candidate.summary
    _check_reason(reason, required=force)
    if threshold is not None and summary.threshold is None:
        raise UserError(f"A {summary.task.name} model has no threshold. Remove --threshold.")
    if threshold is not None and not 0 < threshold < 1:
        raise UserError(f"--threshold {threshold} is not possible: it must be a probability between 0 and 1.")
    artifact = MODEL if threshold is None else f"{MODEL}_threshold_{threshold}"

    registry = Registry(store, summary.name)
    with store.lock("registry", summary.name):
        champion = registry.champion()
        if champion and (champion.run_id, champion.artifact) == (summary.run_id, artifact):
            return Promotion(summary, version=champion.number, already=True)
        gates = judge(candidate, StoredSearch(store, champion.run_id) if champion else None, limits)
        if not force and any(gate.result == FAILED for gate in gates):
            return Promotion(summary, [*gates, Gate("reloads alike", NOT_JUDGED, "the model was not registered")])
        if threshold is not None:
            _store_with_threshold(candidate, artifact, threshold)
        version, promoted = registry.register(summary.run_id, artifact, summary.label), False
        try:
            with tempfile.TemporaryDirectory() as folder:
                gates.append(
                    reloads(load_as_served(registry.download(version, Path(folder))), candidate, threshold, limits)
                )
            if force or gates[-1].result != FAILED:
                previous, cut = champion.number if champion else None, threshold or summary.threshold
                registry.set_champion(
                    Entry(
                        "promote",
                        version.number,
                        summary.run_id,
                        summary.label,
                        previous,
                        reason,
                        force,
                        cut,
                        [asdict(g) for g in gates],
                    )
                )
                promoted = True
        finally:
            if not promoted:
                registry.withdraw(version)
    return Promotion(summary, gates, version.number if promoted else None)


def rollback(store: Store, name: str, reason: str = "") -> Entry:
    _check_reason(reason, required=False)
    registry = Registry(store, name)
    with store.lock("registry", name):
        champion = registry.require_champion()
        standing: list[Entry] = []
        for entry in registry.history():
            standing = [*standing, entry] if entry.action == "promote" else standing[:-1]
        if len(standing) < 2:
            raise UserError(
                f"'{name}' had no champion before version {champion.number}. Promote another model instead."
            )
        before = standing[-2]
        entry = Entry(
            "rollback", before.version, before.run_id, before.label, champion.number, reason, threshold=before.threshold
        )
        registry.set_champion(entry)
    return entry


def _check_reason(reason: str, required: bool) -> None:
    if required and not reason.strip():
        raise UserError("--force needs --reason TEXT, which is kept in the history.")
    if len(reason) > _LONGEST_REASON:
        raise UserError(f"The reason has {len(reason):,} characters, and {_LONGEST_REASON:,} is the limit. Shorten it.")


def _store_with_threshold(candidate: StoredSearch, artifact: str, threshold: float) -> None:
    """A copy beside the search's own model, with the same scoring code."""
    model = candidate.model()
    files = {path.name: path.read_bytes() for path in candidate.store.file_of(candidate.run_id, MODEL).iterdir()}
    files[DATA_FILE] = replace(model, output=model.output | {"threshold": threshold}).to_bytes()
    candidate.store.put_files(candidate.run_id, {f"{artifact}/{name}": content for name, content in files.items()})
