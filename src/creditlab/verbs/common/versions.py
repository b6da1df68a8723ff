"""The steps that turn a search's model and a policy into the registered champion."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from ...config import Gates
from ...report.mlflow_descriptions import changed_model_text, headline_scores, version_text
from ...report.policy import policy_text
from ...scoring import StoredModel
from ...scoring.policy import Policy
from ...scoring.storage import with_output
from ...tracking.formats.model_folder import DATA_FILE, MODEL, model_files
from ...tracking.registry.history import Entry
from ...tracking.registry.proposals import Proposals, Terms
from ...tracking.registry.versions import LABEL_TAG, Registry, load_as_served
from ...tracking.runs.logged_models import ChangedCopy, ModelSource, log_changed_copy, winner_source
from ...tracking.runs.search_runs import tagged
from ...tracking.runs.stored_search import StoredSearch
from ...tracking.store.client import MissingFile
from ...tracking.store.experiment_pages import logged_model_page
from ...validation.gates import NOT_JUDGED, Gate, GateCode, reloads

POLICY_FILE = "policy.json"  # for people to read; scoring takes the policy from the model's own file
RELOAD_SKIPPED = Gate(GateCode.RELOAD, NOT_JUDGED, "skipped, because an earlier gate did not pass")


def store_for_registry(search: StoredSearch, model: StoredModel) -> ModelSource:
    """Return where the registry can read `model`: the search's own logged model, or a changed copy of it."""
    store = search.store
    threshold = search.summary.task.threshold_of(model.output)
    if model.policy != Policy():
        # The copy gets the current scoring code, because the code stored by an older release may not apply policies.
        files = {name.removeprefix(f"{MODEL}/"): content for name, content in model_files(model).items()}
        readable = model.policy.to_dict() | {"threshold": threshold}
        files[POLICY_FILE] = json.dumps(readable, indent=2, ensure_ascii=False).encode()
        # Named by its policy and its code, so that it never replaces what an earlier version serves.
        artifact = f"{MODEL}_policy_{hashlib.sha256(files[POLICY_FILE] + files['MLmodel']).hexdigest()[:16]}"
    elif threshold != search.summary.threshold:
        files = {path.name: path.read_bytes() for path in store.file_of(search.run_id, MODEL).iterdir()}
        files[DATA_FILE] = with_output(files[DATA_FILE], threshold=threshold)
        artifact = f"{MODEL}_threshold_{threshold}"
    else:
        return winner_source(store, search.run_id)
    policy = policy_text(model.policy, threshold)
    change = "own policy" if threshold == search.summary.threshold else "own cut-off"
    copy = ChangedCopy(
        artifact,
        files,
        params={"threshold": threshold, "policy": policy or "none"},
        name=f"{search.summary.label[:200]} ({'recalibrated' if model.policy.recalibration else change})",
        description=changed_model_text(search.summary, model, policy),
    )
    return log_changed_copy(store, search.run_id, copy)


def reload_gate(search: StoredSearch, model: StoredModel, source: ModelSource | Path, limits: Gates) -> Gate:
    """Check that the model that MLflow loads from `source` gives the stored predictions, under `model`'s policy."""
    evaluated = search.evaluated_model()
    test = evaluated.examples
    if model.output["task"] == "binary":
        policy = model.policy
        stored = {str(name): values.to_numpy() for name, values in test.predicted.items() if name != "decision"}
        expected = policy.apply(model.output, test.predictions["rank"], stored)
        if not (policy.points_scale or policy.recalibration):
            # Probabilities that were calculated again would repeat any fault in the model's calibration.
            expected["probability"] = stored["probability"]
        test = replace(test, frame=model.with_rule_columns(test.frame))
        if model.gives_decisions:
            expected["decision"] = model.decide(model.inspect(test.frame), expected["probability"])
        test = replace(test, predicted=pd.DataFrame(expected))
    folder = source if isinstance(source, Path) else _download(search, source)
    return reloads(load_as_served(folder), replace(evaluated, held_out=test), limits)


def unstored_reload_gate(search: StoredSearch, model: StoredModel, limits: Gates) -> Gate:
    """Judge the same gate on a temporary copy, so that the store is not changed."""
    with TemporaryDirectory(prefix="creditlab-", ignore_cleanup_errors=True) as scratch:
        for name, content in model_files(model).items():
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_bytes(content)
        return reload_gate(search, model, Path(scratch, MODEL), limits)


def _download(search: StoredSearch, source: ModelSource) -> Path:
    folder = search.store.download(source.uri)
    if folder is None or not (folder / DATA_FILE).exists():
        raise MissingFile(f"The model is not in {source.uri}. Restore it, or search again with search.fresh=true.")
    return folder


def register_champion(
    registry: Registry,
    search: StoredSearch,
    model: StoredModel,
    source: ModelSource,
    entry: Entry,
    gates: list[Gate],
    proposed: Terms | None = None,
) -> int:
    """Register a new version, make it the champion, and return its number, which replaces the one in `entry`.

    If it is `proposed`, it becomes the challenger instead. Raises `ChampionChanged` if another promotion came first.
    """
    summary, entry = search.summary, replace(entry, action="propose") if proposed else entry
    link = logged_model_page(source.experiment, source.model_id) if source.model_id else ""
    description = version_text(summary, model, entry, gates, link)
    tags = {LABEL_TAG: summary.label, **tagged(forced=str(entry.forced).lower(), **headline_scores(summary))}
    with registry.turn():
        registry.require_alias_at(entry.previous)
        number = registry.register(source, description, tags)
        if proposed:
            Proposals(registry).propose(replace(entry, version=number), proposed)
        else:
            registry.set_champion(replace(entry, version=number))
    return number
