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

from ..data.later.reading import ReadingKeys
from ..errors import UserError, cause_of
from ..scoring.columns import BadInput
from .bodies import JSON, read_body, reading_keys
from .decimal_marks import model_for
from .decision_log import DecisionLog, log_lines
from .decisions import decide, parameter_warnings
from .follower import Follower, ServedVersion
from .guard import TokenGuard
from .openapi import describe
from .refusals import Refusal, invalid
from .settings import ServiceSettings
from .shadow import Shadow

logger = logging.getLogger(__name__)

VERSION_HEADER = "Model-Version"
_QUICK_BYTES = 2**14  # a smaller body is scored at once, since a thread would cost more than the scoring
_NO_KEYS = ReadingKeys()
_LEFT = "The caller left before its reply."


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
        self._shadow = Shadow(settings.name, Path(settings.log), tell) if settings.log and settings.shadow else None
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
        following = self._follower.following() if self._settings.version is None else nullcontext()
        with following, self._shadow.running() if self._shadow else nullcontext():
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
        try:
            reply, lines = await self._scored(served, request)
            # Nothing is awaited between the log and the reply, so a stop cannot come between them.
            self._write_log(lines)
            if self._shadow:
                self._shadow.offer(lines)
            return reply
        except Refusal as refusal:
            return _refused(served, refusal)
        except UserError as error:
            return _refused(served, Refusal(str(error)))
        except BadInput as error:
            return _refused(served, invalid(str(error)))
        except asyncio.CancelledError:  # The server would print a traceback for each request that a stop cuts off.
            return _refused(served, Refusal("The service is stopping.", 503, "TEMPORARILY_UNAVAILABLE"))
        except Exception as error:  # The caller gets a reply in the usual form, whatever went wrong.
            logger.debug("A request failed", exc_info=True)
            self._tell(f"A request failed: {cause_of(error)}")
            failure = Refusal("The request could not be scored. The service's output says why.", 500, "INTERNAL_ERROR")
            return _refused(served, failure)

    async def _scored(self, served: ServedVersion, request: Request) -> tuple[Response, bytes]:
        content_type = request.headers.get("content-type", "")
        content = await self._content(request)
        keys = reading_keys(request.query_params) if request.scope["query_string"] else _NO_KEYS
        if len(content) < _QUICK_BYTES and content_type.startswith(JSON):
            return self._answer(served, content, content_type, keys)
        answer = await asyncio.to_thread(self._answer, served, content, content_type, keys)
        if self._log and await request.is_disconnected():
            raise Refusal(_LEFT)
        return answer

    async def _content(self, request: Request) -> bytes:
        """Read a request's body, and refuse it as soon as its declared or actual size passes the limit."""
        self._require_within_limit(int(request.headers.get("content-length", 0)))
        content = bytearray()
        while (message := await request.receive())["type"] == "http.request":
            content += message.get("body", b"")
            self._require_within_limit(len(content))
            if not message.get("more_body"):
                return bytes(content)
        raise Refusal(_LEFT)

    def _require_within_limit(self, size: int) -> None:
        if size > self._most_bytes:
            limit = self._settings.max_body_mb
            raise Refusal(f"The body is over {limit} MB. Send fewer records, or raise the service's limit.", status=413)

    def _answer(
        self, served: ServedVersion, content: bytes, content_type: str, keys: ReadingKeys
    ) -> tuple[Response, bytes]:
        """Return the reply, and the lines that must be in the log before it is sent."""
        body = read_body(content, content_type, served.model, keys, self._most_bytes)
        model = model_for(served, body, keys.decimal)
        decisions, flagged = decide(model, body)
        reply: dict[str, Any] = {"predictions": decisions}
        if warnings := [*dict.fromkeys(body.notes), *flagged, *parameter_warnings(body.params)]:
            reply["warnings"] = warnings
        lines = log_lines(served, model, body.rows, decisions) if self._log else b""
        return _reply(served, reply), lines

    def _write_log(self, lines: bytes) -> None:
        try:
            if self._log:
                self._log.add(lines)
        except OSError as error:
            self._tell(f"A decision could not be logged, so it was not returned: {error}")
            raise Refusal("The decision could not be logged.", 503, "TEMPORARILY_UNAVAILABLE") from None


def _refused(served: ServedVersion, refusal: Refusal) -> Response:
    return _reply(served, refusal.reply, refusal.status)


def _reply(served: ServedVersion, content: dict[str, Any], status: int = 200) -> Response:
    number = served.version.number
    return Response(json.dumps(content | {"model_version": number}), status, {VERSION_HEADER: str(number)}, JSON)
