"""MLflow's public names, imported with telemetry off. Otherwise its import makes a client and writes an id to disk."""

from collections.abc import Callable
from typing import Any

from .environment import mlflow_environment

with mlflow_environment():
    from mlflow import MlflowClient
    from mlflow import __version__ as MLFLOW_VERSION
    from mlflow.artifacts import download_artifacts, list_artifacts
    from mlflow.entities import Dataset, DatasetInput, InputTag, LoggedModelOutput, Metric, Param, RunTag, ViewType
    from mlflow.exceptions import MlflowException

__all__ = [
    "MLFLOW_VERSION",
    "Dataset",
    "DatasetInput",
    "InputTag",
    "LoggedModelOutput",
    "Metric",
    "MlflowClient",
    "MlflowException",
    "Param",
    "RunTag",
    "ViewType",
    "download_artifacts",
    "list_artifacts",
    "unless_missing",
]


def unless_missing(get: Callable[..., Any], *arguments: Any) -> Any:
    """Return `get(*arguments)`, or None if MLflow says that the thing does not exist."""
    try:
        return get(*arguments)
    except MlflowException as error:
        if error.error_code != "RESOURCE_DOES_NOT_EXIST":
            raise
        return None
