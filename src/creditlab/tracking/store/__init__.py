"""The MLflow store: where it is, how it is opened, and its UI."""
