"""Making a search's model the champion."""

from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from zipfile import BadZipFile

from ..config import Gates
from ..errors import Refused, UserError
from ..report.descriptions import headline_scores, version_text
from ..scoring.storage import with_output
from ..tracking.history import Entry, check_reason
from ..tracking.logged_models import ModelSource, model_source
from ..tracking.model_files import DATA_FILE, MODEL
from ..tracking.registry import LABEL_TAG, ChampionChanged, Registry, Unusable, Version, load_as_served
from ..tracking.search_runs import tagged
from ..tracking.store import MissingFile
from ..tracking.stored_search import StoredSearch
from ..validation.gates import FAILED, NOT_JUDGED, RELOADS, Gate, reloads
from ..validation.summary import Summary
from .champion import load_version
from .gating import gates_for

_AGAINST_THE_CHAMPION = "against the champion"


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


def promote(
    search: StoredSearch, limits: Gates, threshold: float | None = None, force: bool = False, reason: str = ""
) -> Promotion:
    """Every gate is judged before the registry is touched, so nothing there ever has to be undone."""
    check_reason(reason, required=force)
    _check_threshold(threshold, search.summary)
    registry = Registry(search.store, search.store.name_of(search.run_id))
    attempt = _Attempt(registry, search, limits, threshold, force, reason)
    with registry.locked():
        while True:
            # If another promoter comes first, the gates are judged again, against the new champion.
            with suppress(ChampionChanged):
                return attempt.against(registry.champion())


@dataclass(frozen=True)
class _Attempt:
    registry: Registry
    search: StoredSearch
    limits: Gates
    threshold: float | None  # in place of the search's own
    force: bool
    reason: str

    @property
    def _served_threshold(self) -> float | None:
        return self.threshold or self.search.summary.threshold

    def against(self, champion: Version | None) -> Promotion:
        summary = self.search.summary
        if champion and self._is(champion):
            return Promotion(summary, version=champion.number, already=True)
        gates = self._gates(champion)
        if self._is_refused(gates):
            return Promotion(summary, [*gates, Gate(RELOADS, NOT_JUDGED, "the model was not registered")])
        source = self._source()
        gates.append(
            reloads(load_as_served(self._download(source)), self.search.candidate(), self.threshold, self.limits)
        )
        if self._is_refused(gates):
            return Promotion(summary, gates)
        return Promotion(summary, gates, self._set_champion(source, gates, champion.number if champion else None))

    def _is(self, champion: Version) -> bool:
        if champion.run_id == self.search.run_id:
            with suppress(Unusable):
                output = load_version(self.registry, champion).model.output
                return self.search.summary.task.threshold_of(output) == self._served_threshold
        return False

    def _is_refused(self, gates: list[Gate]) -> bool:
        return not self.force and any(gate.refuses for gate in gates)

    def _gates(self, champion: Version | None) -> list[Gate]:
        if champion is None:
            return gates_for(self.search, None, self.limits)
        try:
            theirs = load_version(self.registry, champion).search
            theirs.candidate()
        except Unusable as error:
            problem = error.problem
        except (UserError, ValueError, BadZipFile):
            problem = f"the run of version {champion.number} has files that are missing or cannot be read"
        else:
            return gates_for(self.search, theirs, self.limits)
        unjudgeable = Gate(_AGAINST_THE_CHAMPION, FAILED, problem, "a champion that can be compared with")
        gates = gates_for(self.search, None, self.limits)
        return [unjudgeable if gate.name == _AGAINST_THE_CHAMPION else gate for gate in gates]

    def _source(self) -> ModelSource:
        artifact = MODEL
        if self.threshold is not None:
            artifact = f"{MODEL}_threshold_{self.threshold}"
            _store_with_threshold(self.search, artifact, self.threshold)
        return model_source(self.search.store, self.search.run_id, artifact)

    def _download(self, source: ModelSource) -> Path:
        folder = self.search.store.download(source.uri)
        if folder is None or not (folder / DATA_FILE).exists():
            raise MissingFile(f"The model is not in {source.uri}. Restore it, or search again with search.fresh=true.")
        return folder

    def _set_champion(self, source: ModelSource, gates: list[Gate], previous: int | None) -> int:
        summary = self.search.summary
        entry = Entry(
            action="promote",
            version=0,  # not known until it is registered
            run_id=summary.run_id,
            label=summary.label,
            previous=previous,
            reason=self.reason,
            forced=self.force,
            threshold=self._served_threshold,
            gates=[asdict(gate) for gate in gates],
        )
        link = f"#/experiments/{source.experiment}/models/{source.model_id}" if source.model_id else ""
        description = version_text(
            summary,
            gates,
            who=entry.who,
            reason=entry.reason,
            forced=entry.forced,
            threshold=entry.threshold,
            link=link,
        )
        tags = {LABEL_TAG: summary.label, **tagged(forced=str(self.force).lower(), **headline_scores(summary))}
        with self.registry.turn():
            self.registry.require_alias_at(previous)
            number = self.registry.register(source, description, tags)
            self.registry.set_champion(replace(entry, version=number))
        return number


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
