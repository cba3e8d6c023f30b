"""The tokens file. Every later release must read this format.

    {"version": 1, "tokens": [
      {"name": "ann", "role": "reader", "toolsets": ["code", "docs"],
       "sha256": "<of the token's whole text, in hex>", "created": "2026-05-15T10:30:00Z"}]}

In version 2 a token may also have `"roots": ["org/*"]` and `"expires": "2027-01-01T00:00:00Z"`. A file is
written so only if a token needs that, and a release that reads only version 1 then refuses it.

`created` is optional. Any fault makes the whole file invalid, an unknown field too: it may be
a restriction that the writer expects to hold.
"""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from indexer.api import KartotekaError, Role
from indexer.api.settings import check_root_globs, decode
from server.settings import TOOLSETS

VERSION = 2

# A name goes into the log unquoted.
_NAME = re.compile(r"\w[\w.@+-]{0,63}")
_DIGEST = re.compile(r"[0-9a-fA-F]{64}")
_REQUIRED = ("name", "role", "toolsets", "sha256")
_LIMITS = ("roots", "expires")
TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"


@dataclass(frozen=True)
class TokenRecord:
    name: str
    role: Role
    toolsets: frozenset[str]
    sha256: str
    created: str = ""
    roots: tuple[str, ...] | None = None  # globs for the names of those that it may see
    expires: datetime | None = None

    @property
    def has_expired(self) -> bool:
        return self.expires is not None and datetime.now(UTC) >= self.expires

    def described(self) -> dict[str, object]:
        """All but the hash."""
        toolsets = [name for name in TOOLSETS if name in self.toolsets]
        limits = {
            "roots": self.roots and list(self.roots),
            "expires": self.expires and f"{self.expires:{TIME_FORMAT}}",
        }
        row = {"name": self.name, "role": self.role, "toolsets": toolsets, "created": self.created}
        return row | {name: value for name, value in limits.items() if value}


def digest(value: bytes) -> str:
    """A token is 256 random bits, so a slow or salted hash would add nothing."""
    return hashlib.sha256(value).hexdigest()


def is_name(text: str) -> bool:
    return _NAME.fullmatch(text) is not None


def dump_tokens(tokens: list[TokenRecord]) -> bytes:
    rows = [token.described() | {"sha256": token.sha256} for token in tokens]
    version = VERSION if any(row.keys() & _LIMITS for row in rows) else 1
    return (json.dumps({"version": version, "tokens": rows}, indent=2, ensure_ascii=False) + "\n").encode()


def read_tokens(path: Path) -> list[TokenRecord]:
    try:
        return _parse(path.read_bytes())
    except FileNotFoundError:
        raise KartotekaError(
            "not_found",
            f"There is no tokens file {path}. Correct --tokens, or create it with "
            f"`kartoteka token add NAME --role reader --tokens {path}`.",
        ) from None
    except OSError as error:
        raise KartotekaError(
            "unavailable",
            f"Cannot read the tokens file {path}: {error.strerror}. "
            "Correct --tokens, or run this as the user who owns the file.",
        ) from None
    except (ValueError, RecursionError) as error:
        raise KartotekaError(
            "invalid_argument",
            f"The tokens file {path} is not valid: {error}. Mend it, or delete it and add the tokens anew.",
        ) from None


def _parse(content: bytes) -> list[TokenRecord]:
    text = decode(content)
    if text is None or not text.strip():
        raise ValueError("it is not text" if text is None else "it is empty")
    document = json.loads(text, object_pairs_hook=_without_repeats)
    if not isinstance(document, dict) or type(document.get("version")) is not int:
        raise ValueError('it is not a JSON object with a whole number as "version"')
    if not 1 <= document["version"] <= VERSION:
        raise KartotekaError(
            "invalid_argument",
            f"The tokens file has version {document['version']}, and this release reads up to {VERSION}. "
            "Upgrade Kartoteka.",
        )
    if document.keys() != {"version", "tokens"} or not isinstance(document["tokens"], list):
        raise ValueError('it must hold "version" and a list "tokens", and nothing else')
    tokens = [_token(number, row) for number, row in enumerate(document["tokens"], 1)]
    if document["version"] == 1 and any(row.keys() & _LIMITS for row in document["tokens"]):
        raise ValueError('a token has "roots" or "expires", and these need "version": 2')
    _without_repeats([(token.name.casefold(), None) for token in tokens])
    if len({token.sha256 for token in tokens}) < len(tokens):
        raise ValueError("two tokens have the same sha256")
    return tokens


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    fields: dict[str, object] = {}
    for key, value in pairs:
        if key in fields:
            raise ValueError(f"{key[:64]!r} appears twice")
        fields[key] = value
    return fields


def _token(number: int, row: object) -> TokenRecord:
    """A fault never quotes a value, which may be a token pasted in the wrong place."""
    if not isinstance(row, dict) or row.keys() - {"created", *_LIMITS} != set(_REQUIRED):
        optional = ", ".join(("created", *_LIMITS))
        raise ValueError(f"token {number} must have {', '.join(_REQUIRED)} and at most {optional} besides")
    name, role, toolsets, sha256 = (row[key] for key in _REQUIRED)
    created, roots, expires = row.get("created", ""), _globs(row.get("roots")), _time(row.get("expires"))
    checks = {
        "a name of letters, digits and . _ - + @": isinstance(name, str) and is_name(name),
        'the role "reader" or "editor"': role in ("reader", "editor"),
        f"a list of toolsets out of {', '.join(TOOLSETS)}": isinstance(toolsets, list)
        and all(each in TOOLSETS for each in toolsets),
        "a sha256 of 64 hexadecimal digits": isinstance(sha256, str) and _DIGEST.fullmatch(sha256),
        "text as created": isinstance(created, str) and created.isprintable(),
        'a list of globs as roots, such as ["org/*"]': roots or "roots" not in row,
        "a time with its zone as expires, such as 2027-01-31T00:00:00Z": expires or "expires" not in row,
    }
    for need, met in checks.items():
        if not met:
            raise ValueError(f"token {number} needs {need}")
    if "ops" in toolsets and role != "editor":
        raise ValueError(f"token {number} has the ops toolset, which is for the editor role only")
    if "ops" in toolsets and roots:
        raise ValueError(f"token {number} has the ops toolset, which cannot be limited to roots")
    return TokenRecord(name, role, frozenset(toolsets), sha256.lower(), created, roots, expires)


def _globs(value: object) -> tuple[str, ...] | None:
    with suppress(KartotekaError):
        if isinstance(value, list) and all(isinstance(each, str) for each in value):
            return check_root_globs(value)
    return None


def _time(value: object) -> datetime | None:
    with suppress(ValueError, OverflowError):
        if isinstance(value, str) and (time := datetime.fromisoformat(value)).tzinfo:
            return time.astimezone(UTC)
    return None
