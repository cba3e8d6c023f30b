"""The tokens as a running server sees them: always those that the file holds now."""

from pathlib import Path

from indexer.api import KartotekaError
from kartoteka.stamps import Watched
from server.log import log
from server.tokens.file import TokenRecord, digest, read_tokens


class Keyring:
    """Raises if the file is unusable at first; a fault that comes later lets no one in."""

    def __init__(self, path: Path) -> None:
        self._path, self._watched = path, Watched(path)
        self.tokens = self._read()
        self._fault: str | None = None

    def find(self, value: bytes) -> TokenRecord | None:
        """The look-up is by hash, so its timing tells nothing about a token."""
        # A failure to read may pass while the file stays the same.
        if self._watched.changed() or self._fault:
            self._refresh()
        return self.tokens.get(digest(value))

    def _read(self) -> dict[str, TokenRecord]:
        return {token.sha256: token for token in read_tokens(self._path)}

    def _refresh(self) -> None:
        try:
            self.tokens, fault = self._read(), None
        except KartotekaError as error:
            self.tokens, fault = {}, error.message
        if fault and fault != self._fault:
            log.error("Every request is refused. %s", fault)
        elif self._fault and not fault:
            log.info("The tokens file is valid again.")
        self._fault = fault
