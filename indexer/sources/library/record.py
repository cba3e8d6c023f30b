"""The record that a folder is a library, which outlives its manifest.

It is one file, named by the first 32 hex digits of the SHA-256 of the folder's real path. It holds the
manifest's path, after a "?" if that file has never been seen with rows. An empty or damaged one
means the usual manifest. The name of the record of a library in place ends in "-in-place".
"""

import contextlib
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from kartoteka.system import read_regular_file, replace_file

MANIFEST = "manifest.json"
IN_PLACE = "-in-place"

_DOUBT = "?"
_LARGEST = 2**17


class Sighting(NamedTuple):
    manifest: Path
    certain: bool


def record_name(real_folder: str, ending: str) -> str:
    return hashlib.sha256(os.fsencode(real_folder)).hexdigest()[:32] + ending


def record_names(stores: Sequence[Path]) -> set[str]:
    names: set[str] = set()
    for store in stores:
        with contextlib.suppress(OSError):
            names.update(os.listdir(store))
    return names


class LibraryRecord:
    """It is kept in the first of `stores` that can be written."""

    def __init__(self, folder: Path, stores: Sequence[Path], ending: str = "") -> None:
        name = record_name(os.path.realpath(folder), ending)
        self.paths = [store / name for store in stores]
        self._usual = folder / MANIFEST

    def read(self) -> Sighting | None:
        for path in filter(os.path.lexists, self.paths):
            text = os.fsdecode(read_regular_file(path, _LARGEST) or b"")
            manifest = Path(text.removeprefix(_DOUBT))
            if "\0" in text or not manifest.is_absolute():
                return Sighting(self._usual, certain=True)
            return Sighting(manifest, certain=not text.startswith(_DOUBT))
        return None

    def write(self, sighting: Sighting) -> bool:
        """Whether it is saved whole."""
        content = os.fsencode(("" if sighting.certain else _DOUBT) + str(sighting.manifest))
        for path in self.paths:
            temporary = path.with_suffix(f".{os.getpid()}")
            with contextlib.suppress(OSError):
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                temporary.write_bytes(content)
                replace_file(temporary, path)
                return self.read() == sighting
            # A full disk usually has room for an empty file, and that is a record too.
            with contextlib.suppress(OSError):
                temporary.unlink(missing_ok=True)
                path.touch(exist_ok=False)
        return False

    def erase(self) -> None:
        for path in self.paths:
            with contextlib.suppress(OSError):
                path.unlink()
