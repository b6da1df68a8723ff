"""The servers, which run until they are interrupted."""

from pathlib import Path

from ..verbs.ui.function import open_ui


def serve(
    name: str,
    *,
    host: str = "127.0.0.1",
    port: int = 5001,
    version: int | None = None,
    workers: int = 1,
    log: str | Path | None = None,
    max_body_mb: int = 16,
) -> None:
    """Serve the champion, or else `version`, over REST until interrupted."""
    from .. import serving  # the web framework is slow to import, and nothing else needs it

    log_path = str(log) if log else None
    serving.serve(
        serving.Settings(name, host, port, version=version, workers=workers, log=log_path, max_body_mb=max_body_mb)
    )


def ui(name: str | None = None, *, host: str = "127.0.0.1", port: int = 5000) -> None:
    """Run MLflow's UI on this store until interrupted. It prints the address of the searches of `name`."""
    open_ui(name, host, port)
