"""MLflow's scoring server, in this process."""

from pathlib import Path

from .registry import load_as_served


def serve(folder: Path, host: str, port: int) -> None:
    import uvicorn
    from mlflow.pyfunc import scoring_server

    uvicorn.run(scoring_server.init(load_as_served(folder)), host=host, port=port, log_level="warning")
