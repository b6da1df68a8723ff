"""Running a stored search again, in a store of its own, to see whether it gives the same numbers."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from ...config import Config, DataConfig, Job
from ...config.repetition import Repetition
from ...data.dataset import Dataset
from ...data.sources.credentials import MASK
from ...errors import UserError
from ...execution import make_executor
from ...search.method import is_current
from ...tracking.runs.origin import Origin, find_search, members_of
from ...tracking.runs.repeat_runs import log_repeat
from ...tracking.runs.settings import versions_json
from ...tracking.runs.stored_code import with_stored_files
from ...tracking.runs.stored_numbers import stored_numbers
from ...tracking.runs.stored_search import StoredSearch
from ...tracking.store.client import open_store
from ...tracking.store.location import store_in
from ...validation.reproducibility import compare_numbers
from ...validation.summary import SearchSummary
from ..run.job import run_prepared
from ..run.preparation import prepare_job
from ..run.progress import Progress
from .result import RepeatResult
from .text import libraries_note, method_note, reproducibility_text


@dataclass(frozen=True)
class _Original:
    """A stored search, with the configuration that repeats it here and now."""

    summary: SearchSummary
    origin: Origin
    config: Config
    numbers: dict[str, Any]


def rerun(asked: Repetition, progress: Progress, frame: pd.DataFrame | None = None) -> RepeatResult:
    """Repeat a search, on `frame` in place of its stored source. The store gains only a record of the result."""
    with TemporaryDirectory(prefix="creditlab-repeat-", ignore_cleanup_errors=True) as scratch:
        with open_store() as store:
            search = find_search(store, asked.run)
            searches = [*members_of(store, Origin.from_search(search).run), search]
            originals = [_original(one, asked, Path(scratch), has_frame=frame is not None) for one in searches]
        result = _repeated(originals, asked, Path(scratch), progress, frame)
    if not result.same_data:
        return result
    with open_store() as store:
        if store.read_only:
            return result
        recorded = log_repeat(StoredSearch(store, search.run_id), result.same, result.verdict, result.differences)
    return replace(result, run_id=recorded)


def _original(search: StoredSearch, asked: Repetition, scratch: Path, has_frame: bool) -> _Original:
    origin = Origin.from_search(search)
    config = with_stored_files(origin.config, search, scratch)
    data = config.data if has_frame else _data_today(origin, asked.data)
    if has_frame:
        data = replace(data, **{key: asked.data[key] for key in ("test", "rejects") if key in asked.data})
    config = replace(
        config,
        data=replace(data, name=search.summary.name),
        executor=asked.executor,
        workers=asked.workers,
    )
    return _Original(search.summary, origin, config, stored_numbers(search))


def _data_today(origin: Origin, given: dict[str, Any]) -> DataConfig:
    data = origin.config.data
    if given.get("path"):
        data = replace(data, builtin=None, url=None, query=None)
    elif given.get("query"):
        data = replace(data, builtin=None, path=None)
    files = {key: _found(origin, key) for key in ("path", "test", "rejects") if getattr(data, key) and key not in given}
    data = replace(data, **given | files)  # type: ignore[arg-type]
    if not (data.builtin or data.path or data.query):
        raise UserError("That search was given a data frame. Name a file that holds the same rows: data.path=FILE")
    if data.url and MASK in data.url:
        raise UserError("The store keeps no password. Give the database's address again: data.url=URL")
    return data


def _found(origin: Origin, key: str) -> str:
    """Find a stored path from the working folder, or else from the folder in which the search ran."""
    stored = getattr(origin.config.data, key)
    path = Path(stored).expanduser()
    for place in (path, (origin.folder or Path()) / path):
        if place.exists():
            return str(place)
    raise UserError(f"The search read '{stored}', which is not there. Say where it is now: data.{key}=FILE")


def _repeated(
    originals: list[_Original], asked: Repetition, scratch: Path, progress: Progress, frame: pd.DataFrame | None
) -> RepeatResult:
    """Run and compare the searches. `originals` lists a blend's members first, and the search itself last."""
    *members, wanted = originals
    families = [original.summary.family for original in originals]
    notes = _notes(wanted.origin, members, families)
    job = Job([original.config for original in originals])
    ready = prepare_job(job, frame)
    for original, (setup, _) in zip(originals, ready, strict=True):
        if problem := _other_data(original, setup.dataset):
            return RepeatResult(f"{problem} Nothing was searched.", None, notes)
    progress.say(f"Repeating {wanted.summary.label}, run {wanted.summary.run_id}.")
    progress.say(f"The features and outcomes have the stored hash, {wanted.origin.run.tag('data_hash')[:16]}.")
    with store_in(scratch), make_executor(asked.executor, asked.workers, scratch / "folds") as executor:
        results = run_prepared(job, ready, executor, wanted.summary.command, progress)
        with open_store() as store:
            numbers = [stored_numbers(StoredSearch(store, summary.run_id)) for summary in results.summaries]
    stored = _with_members(members, [original.numbers for original in originals])
    same_method = is_current(wanted.origin.method, families)
    found = compare_numbers(stored, _with_members(members, numbers), same_method)
    return RepeatResult(reproducibility_text(found, same_method), found, notes)


def _with_members(members: list[_Original], numbers: list[dict[str, Any]]) -> dict[str, Any]:
    *of_members, own = numbers
    return own | {"members": {one.summary.label: theirs for one, theirs in zip(members, of_members, strict=True)}}


def _other_data(original: _Original, dataset: Dataset) -> str:
    """Say how today's data differs from the search's. The text is empty if it does not."""
    run = original.origin.run
    if dataset.data_hash != run.tag("data_hash"):
        return (
            f"The data differs from the search's: its hash is {dataset.data_hash[:16]}, and was "
            f"{run.tag('data_hash')[:16]}. It has {len(dataset.table.y):,} rows, and had "
            f"{original.summary.profile['rows']:,}."
        )
    if run.tag("split") not in (dataset.split_id, dataset.split_id_with_columns) and original.origin.method > 1:
        return (
            "The data differs from the search's: the features and outcomes are the same, but the weights, the "
            f"times or the customers give the split {dataset.split_id}, which was {run.tag('split')}."
        )
    return ""


def _notes(origin: Origin, members: list[_Original], families: list[str]) -> list[str]:
    notes = [method_note(origin.method, families), libraries_note(origin.versions, json.loads(versions_json()))]
    if members and not origin.run.tag("members"):
        notes.append("The blend's run does not name its members, so they are taken to be the searches before it.")
    if origin.config.search.trial_timeout:
        notes.append("The search has a search.trial_timeout, so which trials finish depends on the machine's speed.")
    return list(filter(None, notes))
