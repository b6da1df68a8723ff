"""Serving the champion over REST."""

from pathlib import Path

from ... import serving


def serve(
    name: str,
    *,
    host: str = "127.0.0.1",
    port: int = 5001,
    version: int | None = None,
    workers: int = 1,
    log: str | Path | None = None,
    max_body_mb: int = 16,
    shadow: bool = False,
) -> None:
    """Serve the champion over REST until interrupted, following promotions and rollbacks.

    Args:
        name: The data's name.
        host: The address to listen on. The default is this machine only.
        port: The port to listen on.
        version: A registered version to serve instead of following the champion.
        workers: The number of processes.
        log: A .jsonl file to which each decision is appended.
        max_body_mb: The size of the largest request that is accepted, in megabytes.
        shadow: Whether to also score each request with the challenger, for the log only.
    """
    log_path = str(log) if log else None
    serving.serve(
        serving.ServiceSettings(
            name, host, port, version=version, workers=workers, log=log_path, max_body_mb=max_body_mb, shadow=shadow
        )
    )
