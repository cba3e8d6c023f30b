"""A team server as the engine of a command that is run with --url."""

import json
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from typing import Any, TypeVar
from urllib.error import HTTPError

from indexer.api import Cancellation, KartotekaError, Role
from indexer.api.engine import Progress, Reply
from indexer.api.requests import Request, StreamLines
from indexer.api.results import FileLines
from server.options import TOKEN_VARIABLE
from server.remote import COMMANDS_PATH, SERVER_FIELDS, base_of

R = TypeVar("R")

_SILENCE_SECONDS = 150  # more than a call may wait for its turn and then run


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """The token would go along to the new address."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


class TeamServer:
    """An `Engine`. The server decides the role, the roots and the limits, by the token."""

    def __init__(self, url: str, token: str) -> None:
        self.base, self._token = base_of(url), token.strip()
        if not (self._token.isascii() and self._token.isprintable()):
            raise KartotekaError(
                "invalid_argument", f"{TOKEN_VARIABLE} is no token. Set it to the one you got."
            )

    def ask(self, request: Request[R], cancellation: Cancellation, progress: Progress | None) -> Reply[R]:
        *_, reply = self._replies(request)
        return reply

    def stream(
        self, request: StreamLines, cancellation: Cancellation, progress: Progress | None
    ) -> Iterator[Reply[FileLines | None]]:
        return self._replies(request)

    def _replies(self, request: Request[Any]) -> Iterator[Reply[Any]]:
        fields = {name: value for name, value in vars(request).items() if name not in SERVER_FIELDS}
        body = json.dumps({"request": type(request).__name__, "fields": fields}).encode()
        headers = {"Content-Type": "application/json"}
        headers |= {"Authorization": f"Bearer {self._token}"} if self._token else {}
        post = urllib.request.Request(self.base + COMMANDS_PATH, body, headers)
        cause = "its answer ended early, so the output is incomplete. Run the command again"
        try:
            with urllib.request.build_opener(_NoRedirects).open(post, timeout=_SILENCE_SECONDS) as response:
                for message in map(json.loads, response):
                    if "batch" in message:
                        yield Reply(message["batch"], {}, None)
                    elif error := message["error"]:
                        raise KartotekaError(error["code"], error["message"])
                    else:
                        yield Reply(*message["data"])
                        return
        except HTTPError as error:
            raise self._refused(error) from None
        except (ValueError, LookupError, TypeError):
            cause = "what it sent is no answer of Kartoteka's. Check --url"
        except (OSError, HTTPException) as error:
            cause = f"{getattr(error, 'reason', error)}. Check --url, and that the server runs there"
        raise KartotekaError("unavailable", f"Cannot ask {self.base}: {cause}.")

    def _refused(self, error: HTTPError) -> KartotekaError:
        said = f"HTTP {error.code}. Check --url."
        with suppress(ValueError, LookupError, TypeError, OSError, HTTPException):
            said = json.loads(error.read(2**16))["error"]["message"]
        if error.code == 401 and not self._token:
            said = f"It needs a token. Put yours in the variable {TOKEN_VARIABLE}."
        elif error.code == 404:
            said = "It has no route for commands. Check --url, or have the server upgraded."
        elif location := error.headers.get("Location"):
            said = f"It points to {location}. If you trust that address, give it as --url."
        return KartotekaError("forbidden" if error.code == 401 else "unavailable", f"{self.base}: {said}")

    def attach(self, own_files: Sequence[Path], *, parse_ahead: bool, rebuild: bool) -> None:
        """The server keeps its own index, so this and the next three have nothing to do."""

    def embed_ahead(self, model: str, role: Role) -> None:
        pass

    def save(self) -> None:
        pass

    def close(self) -> None:
        pass
