"""One `corpus/` folder: whether it is a library, and what its manifest says now."""

import contextlib
import hashlib
import os
import unicodedata
from pathlib import Path

from indexer.files.stamps import Watched
from indexer.library.manifest import Fault, Manifest, Row, looks_like_manifest, parse_manifest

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
        self.folder = Path(os.path.realpath(folder))
        self.prefix = self.folder.as_posix() + "/"
        self.manifest: Manifest | None = None  # None: an ordinary folder
        self.manifest_path: Path | None = None
        self.manifest_files: frozenset[str] = frozenset()
        self.rows: dict[str, Row] = {}
        self.unremembered = False
        self._given = given
        self._note = notes / hashlib.sha256(os.fsencode(self.folder)).hexdigest()[:32]
        self._usual = [folder / MANIFEST, folder.parent / MANIFEST]
        self._watched = {path: Watched(path) for path in [*self._usual, self._note]}
        self._load()

    def refresh(self) -> bool:
        """Whether anything changed. It costs a few `stat` calls, so it runs before every query."""
        changed = [watched.changed() for watched in self._watched.values()]
        if any(changed):
            self._load()
        return any(changed)

    def reload(self) -> bool:
        """Looks again, for a folder that may have appeared beside its manifest. True if it is a library."""
        self._load()
        return self.manifest is not None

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
            if self.folder.is_dir() and looks_like_manifest(self._read(path) or b"")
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
            else parse_manifest(raw, inner_corpus=(self.folder / CORPUS).is_dir())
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
