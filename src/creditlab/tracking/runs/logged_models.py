"""A search's winner as a LoggedModel, which MLflow's Models tab ranks and versions link to."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..formats.model_folder import MODEL
from ..store.client import Store, as_metrics, as_params
from ..store.mlflow_api import DatasetInput, LoggedModelOutput

_VERSIONS_TAG = "mlflow.modelVersions"
_INHERITED = ("mlflow.user", "mlflow.source.", "creditlab.model", "creditlab.split", "creditlab.version")


@dataclass(frozen=True)
class ModelSource:
    """What a version is registered from."""

    uri: str
    run_id: str
    experiment: str
    model_id: str | None  # the search's logged model, if it has one
    is_logged_model: bool  # or else it is among the run's files


def log_winner(
    store: Store,
    run_id: str,
    data: DatasetInput,
    params: Mapping[str, Any],
    metrics: Mapping[str, float],
    files: Mapping[str, bytes],
) -> None:
    """Log a search's winner from the `files` of its run. This is safe to repeat after a kill."""
    run = store.client.get_run(run_id)
    model = _model_of(store, run) or store.client.create_logged_model(
        run.info.experiment_id,
        name=re.sub(r"""[/:.%"']""", "_", run.info.run_name),
        source_run_id=run_id,
        tags={name: value for name, value in run.data.tags.items() if name.startswith(_INHERITED)},
        params=as_params(params),
    )
    folder = f"{MODEL}/"
    store.put_model_files(model, {name.removeprefix(folder): files[name] for name in files if name.startswith(folder)})
    links = {"model_id": model.model_id, "dataset_name": data.dataset.name, "dataset_digest": data.dataset.digest}
    store.client.log_batch(run_id, as_metrics(metrics, **links))
    if not (run.outputs and run.outputs.model_outputs):
        store.client.log_outputs(run_id, [LoggedModelOutput(model.model_id, 0)])
    store.client.finalize_logged_model(model.model_id, "READY")


def _model_of(store: Store, run: Any) -> Any:
    found = store.client.search_logged_models([run.info.experiment_id], f"source_run_id = '{run.info.run_id}'")
    return next((model for model in found if "creditlab.split" in model.tags), None)


def model_source(store: Store, run_id: str, artifact: str) -> ModelSource:
    """Return the source of a model to register. The logged model is preferred, since it outlives its run."""
    run = store.client.get_run(run_id)
    model = _model_of(store, run)
    is_logged_model = model is not None and artifact == MODEL
    return ModelSource(
        uri=model.artifact_location if is_logged_model else f"{run.info.artifact_uri}/{artifact}",
        run_id=run_id,
        experiment=run.info.experiment_id,
        model_id=model.model_id if model else None,
        is_logged_model=is_logged_model,
    )


def link_version(store: Store, model_id: str, name: str, number: int) -> None:
    """Add a registered version to the list on a logged model's page."""
    model = store.client.get_logged_model(model_id)
    versions = json.loads(model.tags.get(_VERSIONS_TAG, "[]"))
    if (name, number) not in [(version["name"], int(version["version"])) for version in versions]:
        versions.append({"name": name, "version": number})
        store.client.set_logged_model_tags(model_id, {_VERSIONS_TAG: json.dumps(versions)})
