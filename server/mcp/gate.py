"""What every HTTP request passes before it reaches MCP: Host, Origin, token and size."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import replace

from fastmcp.server.dependencies import get_http_request
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.types import INVALID_REQUEST
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from server.call import Caller
from server.listening import Listener, host_name, is_loopback
from server.log import log
from server.mcp.messages import error_reply
from server.remote import ANSWERS_HEADER

MAX_REQUEST_BYTES = 4 * 1024 * 1024  # the SDK holds a body of undeclared length to the same limit
HEALTH_PATH = "/health"

_CALLER = "kartoteka.caller"
_LOG_EVERY_SECONDS = 1.0

Route = Callable[[Scope, Caller], Awaitable[ASGIApp]]
"""The app for a request and its caller."""


class Refusal(Exception):
    """Its message goes to the client and the log, so it repeats nothing from the request."""

    def __init__(self, status: int, message: str) -> None:
        self.status, self.message = status, message

    def response(self) -> Response:
        challenge = {"WWW-Authenticate": 'Bearer realm="kartoteka"'} if self.status == 401 else None
        return JSONResponse(error_reply(INVALID_REQUEST, self.message), self.status, challenge)


def current_caller() -> Caller:
    """The caller of the HTTP request that carried the message now being handled."""
    caller: Caller = get_http_request().scope[_CALLER]
    return caller


class Gate:
    def __init__(self, listener: Listener, default: Caller, route: Route) -> None:
        """Without tokens everyone is `default`; with them, its toolsets are the most that a token gets."""
        self._listener, self._default, self._route = listener, default, route
        self._logged_at: dict[int, float] = {}
        self.stopping = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            app = await self._admit(scope)
        except Refusal as refusal:
            self._log(refusal, scope)
            app = refusal.response()
        await app(scope, receive, send)

    async def _admit(self, scope: Scope) -> ASGIApp:
        headers = dict(scope["headers"])
        self._check_names(headers, scope["server"][0])
        if self.stopping:
            raise Refusal(503, "The server is stopping. Try again in a moment.")
        if scope["path"] == HEALTH_PATH:
            return JSONResponse({"status": "ok"})
        caller = self._identify(scope, headers.get(b"authorization", b""))
        if (shape := headers.get(ANSWERS_HEADER.lower().encode())) is not None:
            if shape.lower() not in (b"full", b"compact"):
                raise Refusal(400, f"The header {ANSWERS_HEADER} is not known. Send full or compact.")
            caller = replace(caller, compact=shape.lower() == b"compact")
        scope[_CALLER] = caller
        if int(headers.get(b"content-length", 0)) > MAX_REQUEST_BYTES:
            raise Refusal(413, f"The request is too large. Send at most {MAX_REQUEST_BYTES >> 20} MB.")
        return await self._route(scope, caller)

    def _check_names(self, headers: dict[bytes, bytes], own_address: str) -> None:
        """A web page that points its own name at this address still sends that name."""

        def known(authority: bytes) -> bool:
            name = host_name(authority.decode("latin-1"))
            return name is not None and (
                name in self._listener.names or name == own_address or is_loopback(name)
            )

        if not known(headers.get(b"host", b"")):
            raise Refusal(421, "The server does not answer to this Host. Start it with --allow-host NAME.")
        if b"origin" in headers and not known(headers[b"origin"].partition(b"://")[2]):
            raise Refusal(403, "This Origin may not use the server. Start it with --allow-host NAME.")

    def _identify(self, scope: Scope, authorization: bytes) -> Caller:
        if self._listener.keyring is None:
            return self._default
        scheme, _, value = authorization.partition(b" ")
        if scheme.lower() != b"bearer":
            raise Refusal(401, "A token is required. Send the header `Authorization: Bearer TOKEN`.")
        if not (token := self._listener.keyring.find(value.strip())):
            raise Refusal(401, "The token is unknown or revoked. Ask the server's owner for a new one.")
        if token.has_expired:
            raise Refusal(401, "The token has expired. Ask the server's owner for a new one.")
        # The SDK lets only the client that opened a session use it.
        owner = f"{token.sha256} {token.role}"
        scope["user"] = AuthenticatedUser(AccessToken(token="", client_id=owner, scopes=[]))
        return Caller(token.role, token.toolsets & self._default.toolsets, token.name, token.roots)

    def _log(self, refusal: Refusal, scope: Scope) -> None:
        """Rarely enough that a stranger's requests don't rotate the record of calls away at once."""
        if (now := time.monotonic()) >= self._logged_at.get(refusal.status, 0) + _LOG_EVERY_SECONDS:
            self._logged_at[refusal.status] = now
            client = scope["client"][0] if scope.get("client") else "unknown"
            log.warning("refused status=%d client=%s %s", refusal.status, client, refusal.message)
