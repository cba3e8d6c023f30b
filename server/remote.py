"""What a team server and the commands that use it agree on.

A command posts one request of the engine to /commands: `{"request": "FindUsages", "fields": {...}}`. The
answer is lines of JSON: any number of `{"batch": ...}`, then an envelope whose data is `[result, findings,
incomplete]`. The route serves only this program's commands, so its fields may change between releases.
"""

from urllib.parse import urlsplit

from indexer.api import KartotekaError
from server.options import TOKEN_VARIABLE

COMMANDS_PATH = "/commands"
ANSWERS_HEADER = "Kartoteka-Answers"

# A caller has no say in these fields of a request.
SERVER_FIELDS = frozenset(
    {"role", "roots", "remote", "documents_only", "packages_in", "model", "seconds", "patience"}
)


def base_of(url: str) -> str:
    """A server's address without the route, from what `--url` was given."""
    try:
        parts = urlsplit(url.strip())
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or not url.isascii() or not url.strip().isprintable() or " " in url.strip():
        raise KartotekaError(
            "invalid_argument", "--url is not an address. Give one such as https://search.example.org/mcp."
        )
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise KartotekaError(
            "invalid_argument", f"--url takes no name, password or query. The token goes in {TOKEN_VARIABLE}."
        )
    path = parts.path.rstrip("/").removesuffix("/mcp").removesuffix("/sse")
    return f"{parts.scheme}://{parts.netloc}{path}"
