"""The routes."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response

from ..errors import cause_of
from .bodies import JSON, read_body
from .decision_log import DecisionLog
from .decisions import decide, parameter_warnings
from .follower import Follower, ServedVersion
from .guard import TokenGuard
from .openapi import describe
from .refusals import Refusal
from .settings import ServiceSettings

logger = logging.getLogger(__name__)

VERSION_HEADER = "Model-Version"
_QUICK_BYTES = 2**14  # a smaller body is scored at once, since a thread would cost more than the scoring


class Service(FastAPI):
    """One worker's application. `tell` gets a sentence whenever the operator should know something."""

    def __init__(
        self, settings: ServiceSettings, first: ServedVersion, token: str | None, tell: Callable[[str], None]
    ) -> None:
        self._settings = settings
        self._guarded = token is not None
        self._tell = tell
        self._follower = Follower(settings.name, first, tell)
        self._log = DecisionLog(Path(settings.log)) if settings.log else None
        self._most_bytes = settings.max_body_mb * 2**20
        super().__init__(
            title="creditlab",
            lifespan=self._running,
            telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        )
        self.add_route("/invocations", self._invocations, ["POST"])
        self.add_route("/health", self._health)
        self.add_route("/ping", self._health)
        self.add_route("/status", self._status)
        self.add_route("/version", self._mlflow_version)
        if token is not None:
            self.add_middleware(TokenGuard, token=token)

    def openapi(self) -> dict[str, Any]:
        return describe(self._settings.name, self._follower.served, self._guarded)

    @asynccontextmanager
    async def _running(self, _: FastAPI) -> AsyncIterator[None]:
        with self._follower.following() if self._settings.version is None else nullcontext():
            yield

    async def _health(self, _: Request) -> Response:
        return Response("\n", media_type=JSON)

    async def _mlflow_version(self, _: Request) -> Response:
        return Response(version("mlflow"), media_type=JSON)

    async def _status(self, _: Request) -> Response:
        served = self._follower.served
        status = {
            "name": self._settings.name,
            "label": served.version.label,
            "pinned": self._settings.version is not None,
            "problem": self._follower.problem,
        }
        return _reply(served, status)

    async def _invocations(self, request: Request) -> Response:
        served = self._follower.served
        content_type = request.headers.get("content-type", "")
        try:
            content = await self._content(request)
            if len(content) < _QUICK_BYTES and content_type.startswith(JSON):
                return self._answer(served, content, content_type)
            return await asyncio.to_thread(self._answer, served, content, content_type)
        except Refusal as refusal:
            return _reply(served, refusal.reply, refusal.status)
        except Exception as error:  # The caller gets a reply in the usual form, whatever went wrong.
            logger.debug("A request failed", exc_info=True)
            self._tell(f"A request failed: {cause_of(error)}")
            failure = Refusal("The request could not be scored. The service's output says why.", 500, "INTERNAL_ERROR")
            return _reply(served, failure.reply, failure.status)

    async def _content(self, request: Request) -> bytes:
        """Read a request's body, and refuse it as soon as its declared or actual size passes the limit."""
        self._require_within_limit(int(request.headers.get("content-length", 0)))
        content = bytearray()
        async for part in request.stream():
            content += part
            self._require_within_limit(len(content))
        return bytes(content)

    def _require_within_limit(self, size: int) -> None:
        if size > self._most_bytes:
            limit = self._settings.max_body_mb
            raise Refusal(f"The body is over {limit} MB. Send fewer records, or raise the service's limit.", status=413)

    def _answer(self, served: ServedVersion, content: bytes, content_type: str) -> Response:
        body = read_body(content, content_type, self._most_bytes)
        decisions = decide(served.model, body)
        if self._log:
            try:
                self._log.add(served, body.rows, decisions)
            except OSError as error:
                self._tell(f"A decision could not be logged, so it was not returned: {error}")
                raise Refusal("The decision could not be logged.", 503, "TEMPORARILY_UNAVAILABLE") from None
        reply: dict[str, Any] = {"predictions": decisions}
        if warnings := parameter_warnings(body.params):
            reply["warnings"] = warnings
        return _reply(served, reply)


def _reply(served: ServedVersion, content: dict[str, Any], status: int = 200) -> Response:
    number = served.version.number
    return Response(json.dumps(content | {"model_version": number}), status, {VERSION_HEADER: str(number)}, JSON)
