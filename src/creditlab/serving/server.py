"""Running the service, in this process or in several."""

import asyncio
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import uvicorn

from ..tracking.store.ui_server import require_free
from .app import Service
from .follower import load_served
from .settings import ServiceSettings, exposure_warning, read_token

_SETTINGS_VARIABLE = "_CREDITLAB_SERVICE"  # uvicorn starts a worker from a function's name, with no arguments
_WORKER_PATIENCE_SECONDS = 60  # uvicorn's own 5 would kill a worker that starts on a busy machine
_STOP_SECONDS = 5  # for requests under way; without a limit, a stalled client would keep the service up for ever


def serve(settings: ServiceSettings) -> None:
    """Serve until stopped. Every mistake in `settings` is found before any worker starts."""
    token = read_token()
    if warning := exposure_warning(settings.host, token):
        _tell(warning)
    require_free(settings.host, settings.port)
    first = load_served(settings.name, settings.version)
    service = Service(settings, first, token, _tell)
    address = f"{settings.address}/invocations"
    print(f"Serving version {first.version.number} of {settings.name} at {address}. Ctrl-C stops it.", flush=True)
    options: dict[str, Any] = {
        "host": settings.host,
        "port": settings.port,
        "log_level": "warning",
        "timeout_graceful_shutdown": _STOP_SECONDS,
    }
    if settings.workers == 1:
        run_alone: Callable[..., None] = _run_in_thread if _is_loop_running() else uvicorn.run
        run_alone(service, workers=1, **options)
        return
    os.environ[_SETTINGS_VARIABLE] = settings.to_json()
    try:
        uvicorn.run(
            f"{__name__}:{worker_service.__name__}",
            factory=True,
            workers=settings.workers,
            timeout_worker_healthcheck=_WORKER_PATIENCE_SECONDS,
            **options,
        )
    finally:
        del os.environ[_SETTINGS_VARIABLE]


def _is_loop_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _run_in_thread(service: Service, **options: Any) -> None:
    """Run the server in another thread, since a notebook's own thread already has an event loop."""
    server = uvicorn.Server(uvicorn.Config(service, **options))
    with ThreadPoolExecutor(1) as thread, suppress(KeyboardInterrupt):
        try:
            thread.submit(server.run).result()
        finally:
            server.should_exit = True


def worker_service() -> Service:
    settings = ServiceSettings.from_json(os.environ[_SETTINGS_VARIABLE])
    return Service(settings, load_served(settings.name, settings.version), read_token(), _tell)


def _tell(sentence: str) -> None:
    with suppress(OSError):  # a closed terminal must not stop the service from following
        print(f"creditlab: {sentence}", file=sys.stderr, flush=True)
