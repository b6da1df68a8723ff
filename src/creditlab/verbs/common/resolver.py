"""Deciding which model a verb means. Every verb asks here.

`model` and `run` always mean a search's own model, with the cut-off that the search chose. A policy belongs to a
registered version, so it applies only to the champion, or to a `version` that is named.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from ...errors import UserError, require_choice, unknown
from ...invocation import option
from ...scoring import StoredModel
from ...tracking.registry.champion import Champion, load_version
from ...tracking.registry.versions import Registry, Unusable, Version
from ...tracking.runs.stored_search import StoredSearch
from ...tracking.store.client import Store
from ...validation.ranking.comparison import rank
from ...validation.ranking.rows import RankingRow, matching_rows, rows_of
from .ranking import finished_by_split, latest_summaries


@dataclass(frozen=True)
class ResolvedModel:
    """The model that a verb works on: a registered version with its policy, or a search's own model."""

    model: StoredModel
    source: Champion | StoredSearch
    champion: Version | None  # the present champion, whichever model this is

    @property
    def search(self) -> StoredSearch:
        """The search that made the model. It raises `Unusable` for a version whose run is gone."""
        return self.source.search if isinstance(self.source, Champion) else self.source

    @property
    def version(self) -> int | None:
        return self.source.version.number if isinstance(self.source, Champion) else None

    @property
    def label(self) -> str:
        return self.source.label if isinstance(self.source, Champion) else self.source.summary.label

    @property
    def is_champions_search(self) -> bool:
        """Whether this is the champion's search without the champion's policy."""
        return self.version is None and self.champion is not None and self.champion.run_id == self.search.run_id

    @property
    def description(self) -> str:
        """Which model this is and whose policy applies, for the verb's output."""
        if self.version is not None:
            is_champion = self.champion is not None and self.champion.number == self.version
            return f"version {self.version} ({self.label}){', the champion' if is_champion else ''}"
        said = f"the search {self.label} (run {self.search.run_id[:8]})"
        if self.model.output["task"] != "binary":
            return said
        if self.champion and self.is_champions_search:
            return f"{said}, with its own cut-off and not the policy of version {self.champion.number}"
        return f"{said}, with its own cut-off"


def resolve_model(
    store: Store,
    name: str,
    *,
    model: str | None = None,
    run: str | None = None,
    version: int | None = None,
    or_leader: bool = False,
) -> ResolvedModel:
    """Return the search or version that is named, and otherwise the champion.

    With `or_leader`, the best search stands in where there is no champion.
    """
    if sum(one is not None for one in (model, run, version)) > 1:
        raise UserError(f"Give only one of {option('model')}, {option('run')} and {option('version')}.")
    registry = Registry(store, name)
    champion = registry.champion()
    if version is None and (model or run or (or_leader and champion is None)):
        search = find_search(store, name, model, run)
        return ResolvedModel(search.model(), search, champion)
    if version is None:
        champion = champion or registry.require_champion()
        registered: Version | None = champion
    else:
        registered = registry.version(version) if champion or registry.history() else None
    if registered is None:
        store.existing_experiment(name)
        raise UserError(f"'{name}' has no version {version}. Its history lists the versions.")
    loaded = load_version(registry, registered)
    return ResolvedModel(loaded.model, loaded, champion)


def readable_champion(name: str, resolved: ResolvedModel) -> Champion | None:
    """Return the present champion, whichever model was resolved."""
    if isinstance(resolved.source, Champion) and resolved.source.version == resolved.champion:
        return resolved.source
    if resolved.champion:
        with suppress(Unusable):
            return load_version(Registry(resolved.search.store, name), resolved.champion)
    return None


def find_search(
    store: Store,
    name: str,
    model: str | None = None,
    run: str | None = None,
    by: str | None = None,
    split: str | None = None,
) -> StoredSearch:
    """Return the search with this run id or label, the best search of this family, or else the best of all.

    A model that the latest split lacks is looked for in earlier splits, so that a side experiment hides nothing.
    """
    if model and run:
        raise UserError(f"Give only one of {option('model')} and {option('run')}.")
    experiment = store.existing_experiment(name)
    if run:
        return _find_by_run(store, experiment, name, run)
    splits = finished_by_split(store.runs(experiment, role="search"), name)
    if split:
        require_choice("split", split, splits)
        splits = {split: splits[split]}
    known: list[RankingRow] = []
    for runs in splits.values():
        rows = rank(latest_summaries(store, runs), by).rows
        if search := _first_match(store, rows, model):
            return search
        known += rows
    raise _unknown_model(model, known)


def find_latest(store: Store, name: str, family: str, model: str | None) -> StoredSearch:
    """Return the search of one family with this label, or else the family's latest search on any split."""
    runs = store.runs(store.existing_experiment(name), role="search", model=family)
    summaries = latest_summaries(store, [run for run in runs if run.status == "FINISHED"])
    if not summaries:
        raise UserError(f"'{name}' has no finished {family}. Run model={family} first.")
    rows = rows_of(summaries)
    if search := _first_match(store, rows, model):
        return search
    raise _unknown_model(model, rows)


def _first_match(store: Store, rows: Sequence[RankingRow], model: str | None) -> StoredSearch | None:
    found = matching_rows(rows, model) if model else rows
    if searches := [row.summary for row in found if row.summary]:
        return StoredSearch(store, searches[0].run_id)
    if any(row.benchmark for row in found):
        raise UserError(f"'{model}' is a benchmark, which can only be compared with. Name one of the models.")
    return None


def _unknown_model(model: str | None, rows: Sequence[RankingRow]) -> UserError:
    names = [name for row in rows if row.summary for name in (row.family, row.label)]
    return unknown("model among the finished searches", model, names)


def _find_by_run(store: Store, experiment: str, name: str, run: str) -> StoredSearch:
    searches = [*store.runs(experiment, role="search"), *store.runs(experiment, role="superseded")]
    found = [one for one in searches if one.id.startswith(run) and one.status == "FINISHED"]
    if len(found) != 1:
        raise UserError(f"'{run}' does not name one finished search of '{name}'. The table of compare has their ids.")
    return StoredSearch(store, found[0].id)
