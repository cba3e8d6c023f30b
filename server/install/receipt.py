"""What taking an entry out of a config cannot tell: the spaces and the empty section that were there before.

A receipt is kept only where that would make a difference, and is used only while the rest of the file is as
it was. It holds a digest of the file without the entry, and the stretch that differed from that.
"""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from server.install.splice import shared_ends


class Receipt:
    def __init__(self, data_dir: Path, config: Path) -> None:
        self._path = data_dir / "installs" / f"{_digest(os.fsencode(config))[:16]}.json"

    def record(self, without_entry: bytes, earlier: bytes | None) -> None:
        """A failure costs only the layout, so it does not fail the install."""
        with suppress(OSError):
            self._path.unlink(missing_ok=True)
            if earlier is not None and earlier != (without_entry or None):
                head, tail = shared_ends(without_entry, earlier)
                stretch = earlier[head : len(earlier) - tail].hex()
                self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
                self._path.write_text(json.dumps([_digest(without_entry), head, tail, stretch]), "ascii")

    def restored(self, without_entry: bytes) -> bytes | None:
        with suppress(OSError, ValueError, TypeError):
            digest, head, tail, stretch = json.loads(self._path.read_bytes())
            if digest == _digest(without_entry):
                return (
                    without_entry[:head] + bytes.fromhex(stretch) + without_entry[len(without_entry) - tail :]
                )
        return None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
