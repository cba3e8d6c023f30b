"""Adding and revoking tokens. A broken file is never overwritten."""

import secrets
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from filelock import FileLock, Timeout

from indexer.api import KartotekaError, Role
from indexer.api.settings import check_root_globs
from server.private_file import make_private_folder, write_private
from server.tokens.file import TIME_FORMAT, TokenRecord, digest, dump_tokens, is_name, read_tokens

PREFIX = "kartoteka_"  # the log masks whatever starts with it

_RANDOM_BYTES = 32
_LOCK_SECONDS = 10
_MOST_DAYS = 36_500


def add_token(
    path: Path,
    name: str,
    role: Role,
    toolsets: frozenset[str],
    roots: Sequence[str] = (),
    days: float | None = None,
) -> str:
    """Returns the token's value, which is stored nowhere."""
    name = unicodedata.normalize("NFC", name)
    if not is_name(name):
        raise KartotekaError(
            "invalid_argument",
            f"{name!r} cannot name a token. Use up to 64 letters, digits and . _ - + @, such as ann-laptop.",
        )
    if roots and "ops" in toolsets:
        raise KartotekaError(
            "invalid_argument", "Commands can read every root, so --roots does not go with the ops toolset."
        )
    if days is not None and not 0 < days <= _MOST_DAYS:
        raise KartotekaError(
            "invalid_argument",
            f"--expires is {days:g}. Give a number of days up to {_MOST_DAYS:,}, such as 90.",
        )
    globs, now = check_root_globs(roots) if roots else None, datetime.now(UTC)
    expires = None if days is None else now + timedelta(days)
    value = PREFIX + secrets.token_hex(_RANDOM_BYTES)
    with _edited(path) as tokens:
        if _named(tokens, name):
            raise KartotekaError(
                "invalid_argument", f"There is already a token {name}. Revoke it, or choose another name."
            )
        tokens.append(
            TokenRecord(name, role, toolsets, digest(value.encode()), f"{now:{TIME_FORMAT}}", globs, expires)
        )
    return value


def revoke_token(path: Path, name: str) -> None:
    read_tokens(path)  # a mistyped path leaves no folder or lock behind
    with _edited(path) as tokens:
        if not (token := _named(tokens, unicodedata.normalize("NFC", name))):
            raise KartotekaError(
                "not_found", f"{path} has no token of that name. See the names with `kartoteka token list`."
            )
        tokens.remove(token)


def _named(tokens: list[TokenRecord], name: str) -> TokenRecord | None:
    return next((token for token in tokens if token.name.casefold() == name.casefold()), None)


@contextmanager
def _edited(path: Path) -> Iterator[list[TokenRecord]]:
    """The lock keeps a simultaneous `add` from writing a revoked token back."""
    try:
        make_private_folder(path.parent)
        with FileLock(f"{path}.lock", timeout=_LOCK_SECONDS, mode=0o600):
            # An empty file is what `touch` or `mktemp` leaves, and has nothing to lose.
            tokens = read_tokens(path) if path.exists() and path.stat().st_size else []
            yield tokens
            write_private(path, dump_tokens(tokens))
    except Timeout:
        raise KartotekaError(
            "unavailable", f"Another command is changing {path}. Try again when it has finished."
        ) from None
    except OSError as error:
        raise KartotekaError(
            "unavailable",
            f"Cannot write the tokens file {path}: {error.strerror}. "
            "Correct --tokens, or run this as the user who owns its folder.",
        ) from None
