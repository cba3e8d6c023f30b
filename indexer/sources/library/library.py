"""One folder that may be a library. It is closed to readers until a valid manifest opens it.

It may be a library if a manifest is named for it, lies in it or beside it, or has left a trace: in our
record, in a backup or in git. While it is being filled it is held closed, since a manifest may yet come.
"""

import contextlib
import functools
import os
import re
import time
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from indexer.sources.library import arrival, traces
from indexer.sources.library.manifest import Fault, Manifest, Row, parse_manifest
from indexer.sources.library.record import MANIFEST, LibraryRecord, Sighting
from indexer.sources.worktree.git import layout_around
from indexer.sources.worktree.sandbox import folder_prefix
from kartoteka.stamps import Watched

CORPUS = "corpus"

# Of the files that are named like a manifest, so many are read. The others are hidden unread.
_MOST_COPIES = 20
_LOST = "The manifest is missing or unreadable. Restore it, or run once with --manifest none."
_MISSING = Manifest(faults=(Fault(None, None, _LOST),), broken=True)


class _Listing(Watched):
    """A folder, whose content is its names."""

    def _content(self) -> bytes | None:
        with contextlib.suppress(OSError):
            return b"/".join(os.listdir(os.fsencode(self.path)))
        return None


class Library:
    """Paths here are absolute, with "/" and with links resolved."""

    def __init__(self, folder: Path, stores: Sequence[Path], given: Path | None = None) -> None:
        """With a manifest `given`, `folder` is the one that holds it."""
        self.manifest: Manifest | None = None  # None: an ordinary folder
        self.manifest_path: Path | None = None
        self.rows: dict[str, Row] = {}
        self.hold: str | None = None  # why it is closed for the moment, with the remedy
        self.held_at = 0.0
        self.unsaved: Sighting | None = None  # what the record should say, if it cannot be written
        self._name, self._stores, self._given = folder, stores, given
        self._filling = arrival.Filling()
        self._parse = functools.lru_cache(maxsize=1)(parse_manifest)
        self._decide()

    @property
    def guarded(self) -> bool:
        return bool(self.manifest or self.hold)

    def refresh(self) -> bool:
        """Whether any answer changed. It costs a few `stat` calls."""
        if self.polled() is not None and not any(map(Watched.changed, self._signs.values())):
            return False
        before = self._answers()
        self._decide()
        return self._answers() != before

    def polled(self) -> Iterable[str] | None:
        """None while it is unsettled, and each `refresh` decides anew."""
        return None if self.hold or self._markers or self.unsaved else self._signs

    def _answers(self) -> object:
        return self.folder, self.manifest, self.rows, self.hold, self.copies, self._bystanders

    def hides(self, path: str) -> bool:
        """Whether a reader must not know of this path."""
        if not self.guarded:
            return False
        if path.startswith(self.prefix):
            return bool(self.hold) or path not in self.rows or not self.rows[path].public
        folder, slash, name = path.rpartition("/")
        return path not in self._bystanders and any(
            folder + slash == place and names.search(name) for place, names in self.copies
        )

    def reasons(self, paths: Sequence[str]) -> list[str | None]:
        """Why each of these paths from the folder is private."""
        rows = [self.rows.get(self.prefix + path) for path in paths]
        if self.hold or (self.manifest and self.manifest.broken):
            return ["the library is closed"] * len(paths)
        return ["no sound row" if not row else None if row.public else f"row {row.number}" for row in rows]

    def private_inodes(self) -> Iterator[int]:
        """Of the hidden files that have other names, be they indexed or not."""
        inside = [Path(folder, name) for folder, _, names in os.walk(self.folder) for name in names]
        for path in [*inside, *(Path(os.path.realpath(sign)) for sign in self._signs)]:
            with contextlib.suppress(OSError):
                if (status := path.lstat()).st_nlink > 1 and self.hides(path.as_posix()):
                    yield status.st_ino % 2**64

    # Each file is watched before it is read, so that no change falls between the two.

    def _watch(self, paths: Iterable[str | Path], kind: type[Watched] = Watched) -> None:
        self._signs |= {path: kind(path) for path in map(str, paths) if path not in self._signs}

    def _read(self, path: Path, kind: type[Watched] = Watched) -> bytes | None:
        self._watch([path], kind)
        return self._signs[str(path)].read()

    def _list(self, folder: Path) -> set[str]:
        return set(os.fsdecode(self._read(folder, _Listing) or b"").split("/")) - {""}

    def _decide(self) -> None:
        self._signs: dict[str, Watched] = {}
        name = self._locate()
        names = self._list(name)
        self.folder = Path(os.path.realpath(name))
        self.prefix = folder_prefix(self.folder)
        self.exists = os.path.isdir(name)
        # Git's markers are read first: once they are gone, the manifest that git was bringing is there.
        layouts = map(layout_around, {str(self.folder), str(name.parent)}) if self.exists else ()
        git_folders = {layout.own for layout in layouts if layout}
        self._watch(git_folders, _Listing)
        self._markers = arrival.git_markers(git_folders)
        self._load(name)
        was_held, self.hold = self.hold, self._hold(names)
        if not was_held:
            self.held_at = time.monotonic()

    def _locate(self) -> Path:
        """A named manifest is for the corpus/ that holds it or lies beside it, else for its own folder."""
        own, beside = self._name, self._name / CORPUS
        if self._given is None or own.name.lower() == CORPUS or LibraryRecord(own, self._stores).read():
            return own
        self._watch([beside], _Listing)
        return beside if os.path.isdir(beside) or LibraryRecord(beside, self._stores).read() else own

    def _load(self, name: Path) -> None:
        record = LibraryRecord(name, self._stores)
        self._watch(record.paths)
        known = self.unsaved or record.read()
        is_corpus = name.name.lower() == CORPUS
        usual = self._usual(name) if is_corpus else []
        drafts = self._read_copies([*usual, *filter(None, [self._given, known and known.manifest])])
        if known and not (known.certain or drafts) and traces.is_web_apps(self._read(known.manifest)):
            record.erase()  # it was caught while being saved
            known = self.unsaved = None
        path = self._given or self._choose(usual, known, drafts)
        self.manifest_path = path or next(filter(traces.is_in_git, usual), None)
        raw = self._read(path) if path else None
        if raw is not None:
            self.manifest = self._parse(raw, inner_corpus=os.path.isdir(self.folder / CORPUS))
        else:
            self.manifest = _MISSING if self.manifest_path else None
        self.rows = {self._path_of(row): row for row in (self.manifest.rows if self.manifest else ())}
        self._bystanders -= {Path(os.path.realpath(path)).as_posix()} if path else set()
        is_meant = is_corpus and (self.exists or self._given or known)
        # A named manifest's own folder is recorded only with a document in it: its corpus/ may yet come.
        if path and (is_meant or any(map(os.path.exists, self.rows))):
            self._remember(record, known, path, raw)

    def _usual(self, corpus: Path) -> list[Path]:
        """Without the folder only a sound manifest counts: it may come first, and names private documents."""
        beside = corpus.parent / MANIFEST
        counts = self.exists or self._parse(self._read(beside) or b"").rows
        return [corpus / MANIFEST, beside] if counts else []

    def _choose(self, usual: list[Path], known: Sighting | None, drafts: list[Path]) -> Path | None:
        # A damaged manifest closes the library; another one that happens to lie near must not reopen it.
        if known and known.certain and os.path.lexists(known.manifest):
            return known.manifest
        for path in usual:
            if not traces.is_web_apps(self._read(path)) and os.path.lexists(path):
                return path
        return known.manifest if known else drafts[0].with_name(MANIFEST) if drafts else None

    def _read_copies(self, manifests: list[Path]) -> list[Path]:
        """Sorts what is named like a manifest, and returns the files that show a library."""
        places = {Path(os.path.realpath(path.parent), path.name) for path in manifests}
        places |= {Path(os.path.realpath(path)) for path in manifests}
        self.copies: list[tuple[str, re.Pattern[str]]] = []  # a folder, and the names that are hidden in it
        self._bystanders: set[str] = set()
        drafts = []
        for place in sorted(places):
            pattern = traces.copy_names(place)
            self.copies.append((folder_prefix(place.parent), pattern))
            names = sorted(filter(pattern.search, self._list(place.parent)), key=lambda n: (len(n), n))
            for path in map(place.with_name, names[:_MOST_COPIES]):
                if traces.object_keys(raw := self._read(path)):
                    self._bystanders.add(path.as_posix())
                elif traces.is_draft(path.name, raw, place.name):
                    drafts.append(path)
        return drafts

    def _remember(self, record: LibraryRecord, known: Sighting | None, path: Path, raw: bytes | None) -> None:
        seen = known
        if raw is not None or not (known or self._given):
            certain = traces.has_rows(raw or b"") or self.manifest == Manifest()
            seen = Sighting(path, certain or bool(known and known.certain))
        self.unsaved = None if seen is None or seen == record.read() or record.write(seen) else seen

    def _hold(self, names: set[str]) -> str | None:
        for marker, made in self._markers.items():
            # An open library has only its public pages to lose, to versions that a new manifest withdraws.
            public = (path for path, row in self.rows.items() if row.public)
            if (
                marker.name == arrival.GIT_LOCK and arrival.changed_since(public, made)
                if self.manifest
                else arrival.may_have_changed_since(self.folder, made)
            ):
                return arrival.git_hold(marker)
        if not self.manifest and self._filling.goes_on(self.folder, names):
            return arrival.FILLING
        return None

    def _path_of(self, row: Row) -> str:
        """macOS and editors spell accented names in different Unicode forms."""
        if row.file.isascii():
            return self.prefix + row.file
        names = [row.file, unicodedata.normalize("NFC", row.file), unicodedata.normalize("NFD", row.file)]
        with contextlib.suppress(OSError):
            listed = os.listdir((self.folder / row.file).parent)
            names.sort(key=lambda name: name.rpartition("/")[2] not in listed)
        return self.prefix + names[0]
