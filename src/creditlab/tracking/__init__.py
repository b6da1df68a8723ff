"""Runs, logged models and the registry. Only this package imports MLflow, and first through `mlflow_api`."""
