"""Turning away requests that lack the token, before their bodies are read."""

import hmac
import os
from typing import Any

from fastapi.responses import JSONResponse

from .refusals import Refusal

OPEN_ROUTES = ("/health", "/ping")  # a load balancer has no token


class TokenGuard:
    """ASGI middleware, so that it covers the framework's own routes too."""

    def __init__(self, app: Any, token: str) -> None:
        self._app = app
        self._token = os.fsencode(token)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] != "http" or scope["path"] in OPEN_ROUTES or self._has_token(dict(scope["headers"])):
            await self._app(scope, receive, send)
            return
        refusal = Refusal("Send the token in the header 'Authorization: Bearer TOKEN'.", 401, "UNAUTHENTICATED")
        await JSONResponse(refusal.reply, refusal.status, {"WWW-Authenticate": "Bearer"})(scope, receive, send)

    def _has_token(self, headers: dict[bytes, bytes]) -> bool:
        scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
        return scheme.lower() == b"bearer" and hmac.compare_digest(given.strip(), self._token)
