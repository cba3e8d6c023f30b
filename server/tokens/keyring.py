"""The tokens as a running server sees them: always those that the file holds now."""

import os
import time
from pathlib import Path

from indexer.errors import KartotekaError
from server.log import log
from server.tokens.file import Token, digest, read_tokens

# Two writes within one tick of the file system's clock (2 s at worst) can leave the same stamp.
_SETTLED_SECONDS = 2.0


class Keyring:
    """Raises if the file is unusable at first; a fault that comes later lets no one in."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._tokens = _by_digest(path)
        self._stamp: tuple[int, ...] | None = None
        self._stamped_at = 0.0
        self._settled = False
        self._fault: str | None = None

    def __len__(self) -> int:
        return len(self._tokens)

    def find(self, value: bytes) -> Token | None:
        """The look-up is by hash, so its timing tells nothing about a token."""
        self._refresh()
        return self._tokens.get(digest(value))

    def _refresh(self) -> None:
        if (stamp := _stamp(self._path)) != self._stamp:
            self._stamp, self._stamped_at = stamp, time.monotonic()
        elif self._settled:
            return
        settled = time.monotonic() - self._stamped_at > _SETTLED_SECONDS
        try:
            self._tokens, fault = _by_digest(self._path), None
        except KartotekaError as error:
            self._tokens, fault = {}, error.message
        if fault and fault != self._fault:
            log.error("Every request is refused. %s", fault)
        elif self._fault and not fault:
            log.info("The tokens file is valid again.")
        # A failure to read may pass while the stamp stays the same.
        self._fault, self._settled = fault, settled and not fault


def _by_digest(path: Path) -> dict[str, Token]:
    return {token.sha256: token for token in read_tokens(path)}


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
