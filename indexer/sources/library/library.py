"""One `corpus/` folder: whether it is a library, and what its manifest says now."""

import contextlib
import hashlib
import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from indexer.sources.library.manifest import Fault, Manifest, Row, looks_like_manifest, parse_manifest
from kartoteka.stamps import Watched

CORPUS = "corpus"
MANIFEST = "manifest.json"


def folder_of(manifest: Path) -> Path:
    """A manifest lies in its corpus or beside it."""
    return manifest.parent if manifest.parent.name.lower() == CORPUS else manifest.parent / CORPUS


class Library:
    """A folder that has had a manifest stays a library, so losing the manifest exposes nothing.

    Paths here are absolute, with "/" and with links resolved.
    """

    def __init__(self, folder: Path, notes: Path, given: Path | None = None) -> None:
        self.manifest: Manifest | None = None  # None: an ordinary folder
        self.manifest_path: Path | None = None
        self.manifest_files: frozenset[str] = frozenset()
        self.rows: dict[str, Row] = {}
        self.unremembered = False
        self._name, self._notes, self._given = str(folder), notes, given
        self._usual = [folder / MANIFEST, folder.parent / MANIFEST]
        self._locate()

    def _locate(self) -> None:
        self._inodes = self._inodes_now()
        self.folder = Path(os.path.realpath(self._name))
        self.prefix = self.folder.as_posix() + "/"
        self._note = self._notes / hashlib.sha256(os.fsencode(self.folder)).hexdigest()[:32]
        self._watched: dict[Path, Watched] = {}
        self._load()

    def _inodes_now(self) -> tuple[int, int] | None:
        """They change when the folder appears, is replaced, becomes a link or is linked elsewhere."""
        if not os.access(self._name, os.F_OK):
            return None
        try:
            return os.lstat(self._name).st_ino, os.stat(self._name).st_ino
        except OSError:
            return None

    def refresh(self) -> bool:
        """Whether anything changed. It costs a few `stat` calls, so it runs before every query."""
        if self._inodes_now() != self._inodes:
            self._locate()
            return True
        changed = [watched.changed() for watched in self._watched.values()]
        if any(changed):
            self._load()
        return any(changed)

    def private_inodes(self) -> Iterator[int]:
        """Of the hidden files that have other names, be they indexed or not."""
        for folder, _, names in os.walk(self.folder):
            for path in (Path(folder, name) for name in names):
                with contextlib.suppress(OSError):
                    if (status := path.lstat()).st_nlink > 1 and self.hides(path.as_posix()):
                        yield status.st_ino % 2**64

    def forget(self) -> None:
        with contextlib.suppress(OSError):
            self._note.unlink()
        self._load()

    def hides(self, path: str) -> bool:
        """Whether a reader must not know of this path."""
        if self.manifest is None:
            return False
        if path.startswith(self.prefix):
            row = self.rows.get(path)
            return row is None or not row.public
        return path in self.manifest_files

    def _read(self, path: Path) -> bytes | None:
        if path not in self._watched:
            self._watched[path] = Watched(path)
        return self._watched[path].read()

    def _load(self) -> None:
        note = self._read(self._note)
        remembered = None if note is None else Path(os.fsdecode(note)) if note else self._usual[0]
        present = [
            path
            for path in self._usual
            if os.path.isdir(self.folder) and looks_like_manifest(self._read(path) or b"")
        ]
        # A damaged manifest closes the library; another one that happens to lie near must not reopen it.
        still_there = [remembered] if remembered and os.path.lexists(remembered) else []
        chosen = next(filter(None, [self._given, *still_there, *present, remembered]), None)
        self.manifest_path = chosen
        if chosen is None:
            self.manifest, self.manifest_files, self.rows = None, frozenset(), {}
            return
        raw = self._read(chosen)
        missing = Fault(
            None, None, "The manifest is missing or unreadable. Restore it, or run once with --manifest none."
        )
        self.manifest = (
            Manifest((), (missing,), True)
            if raw is None
            else parse_manifest(raw, inner_corpus=os.path.isdir(self.folder / CORPUS))
        )
        self.manifest_files = frozenset(
            Path(os.path.realpath(path)).as_posix() for path in [chosen, *present]
        )
        self.rows = {self._path_of(row): row for row in self.manifest.rows}
        if chosen != remembered and raw is not None:
            self._remember(chosen)

    def _path_of(self, row: Row) -> str:
        """macOS and editors spell accented names in different Unicode forms."""
        if row.file.isascii():
            return self.prefix + row.file
        names = [row.file, unicodedata.normalize("NFC", row.file), unicodedata.normalize("NFD", row.file)]
        with contextlib.suppress(OSError):
            listed = os.listdir((self.folder / row.file).parent)
            names.sort(key=lambda name: name.rpartition("/")[2] not in listed)
        return self.prefix + names[0]

    def _remember(self, manifest: Path) -> None:
        temporary = self._note.with_suffix(f".{os.getpid()}")
        try:
            self._note.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            temporary.write_bytes(os.fsencode(manifest))
            temporary.replace(self._note)
            self.unremembered = False
        except OSError:
            self.unremembered = True
