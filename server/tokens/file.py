"""The tokens file. Every later release must read this format.

    {"version": 1, "tokens": [
      {"name": "ann", "role": "reader", "toolsets": ["code", "docs"],
       "sha256": "<of the token's whole text, in hex>", "created": "2026-05-15T10:30:00Z"}]}

`created` is optional. Any fault makes the whole file invalid, an unknown field too: it may be
a restriction that the writer expects to hold.
"""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path

from indexer.api import KartotekaError, Role
from indexer.api.settings import decode
from server.settings import TOOLSETS

VERSION = 1

# A name goes into the log unquoted.
_NAME = re.compile(r"\w[\w.@+-]{0,63}")
_DIGEST = re.compile(r"[0-9a-fA-F]{64}")
_REQUIRED = ("name", "role", "toolsets", "sha256")


@dataclass(frozen=True)
class TokenRecord:
    name: str
    role: Role
    toolsets: frozenset[str]
    sha256: str
    created: str = ""

    def described(self) -> dict[str, object]:
        """All but the hash."""
        toolsets = [name for name in TOOLSETS if name in self.toolsets]
        return {"name": self.name, "role": self.role, "toolsets": toolsets, "created": self.created}


def digest(value: bytes) -> str:
    """A token is 256 random bits, so a slow or salted hash would add nothing."""
    return hashlib.sha256(value).hexdigest()


def is_name(text: str) -> bool:
    return _NAME.fullmatch(text) is not None


def dump_tokens(tokens: list[TokenRecord]) -> bytes:
    rows = [token.described() | {"sha256": token.sha256} for token in tokens]
    return (json.dumps({"version": VERSION, "tokens": rows}, indent=2, ensure_ascii=False) + "\n").encode()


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
    if document["version"] != VERSION:
        raise KartotekaError(
            "invalid_argument",
            f"The tokens file has version {document['version']}, and this release reads version {VERSION}. "
            "Upgrade Kartoteka.",
        )
    if document.keys() != {"version", "tokens"} or not isinstance(document["tokens"], list):
        raise ValueError('it must hold "version" and a list "tokens", and nothing else')
    tokens = [_token(number, row) for number, row in enumerate(document["tokens"], 1)]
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
    if not isinstance(row, dict) or row.keys() - {"created"} != set(_REQUIRED):
        raise ValueError(f"token {number} must have {', '.join(_REQUIRED)} and at most created besides")
    name, role, toolsets, sha256 = (row[key] for key in _REQUIRED)
    created = row.get("created", "")
    checks = {
        "a name of letters, digits and . _ - + @": isinstance(name, str) and is_name(name),
        'the role "reader" or "editor"': role in ("reader", "editor"),
        f"a list of toolsets out of {', '.join(TOOLSETS)}": isinstance(toolsets, list)
        and all(each in TOOLSETS for each in toolsets),
        "a sha256 of 64 hexadecimal digits": isinstance(sha256, str) and _DIGEST.fullmatch(sha256),
        "text as created": isinstance(created, str) and created.isprintable(),
    }
    for need, met in checks.items():
        if not met:
            raise ValueError(f"token {number} needs {need}")
    if "ops" in toolsets and role != "editor":
        raise ValueError(f"token {number} has the ops toolset, which is for the editor role only")
    return TokenRecord(name, role, frozenset(toolsets), sha256.lower(), created)
