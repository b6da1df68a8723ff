"""MLflow's names, imported with telemetry off. Otherwise its import makes a client and writes an id to disk."""

from collections.abc import Callable
from typing import Any

from .environment import mlflow_environment

with mlflow_environment():
    from mlflow import MlflowClient
    from mlflow.entities import Dataset, DatasetInput, InputTag, LoggedModelOutput, Metric, Param, RunTag, ViewType
    from mlflow.exceptions import MlflowException
    from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

__all__ = [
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
    "get_artifact_repository",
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
