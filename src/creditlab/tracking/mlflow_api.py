"""MLflow's names, imported with telemetry off. Otherwise its import makes a client and writes an id to disk."""

from .environment import mlflow_environment

with mlflow_environment():
    from mlflow import MlflowClient
    from mlflow.entities import Metric, Param, RunTag
    from mlflow.exceptions import MlflowException
    from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

__all__ = ["Metric", "MlflowClient", "MlflowException", "Param", "RunTag", "get_artifact_repository"]
