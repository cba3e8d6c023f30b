"""A folder that `kartoteka.json` makes a library. It is closed to readers unless that file is valid.

It stays one while the file has left a trace: in our record, in a backup or in git.
"""

import contextlib
import os
import time
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from indexer.sources.library import arrival, history
from indexer.sources.library.leftovers import is_leftover, is_rules_or_copy
from indexer.sources.library.manifest import Row
from indexer.sources.library.record import IN_PLACE, LibraryRecord, Sighting
from indexer.sources.library.rules import MAX_BYTES, RULES, Rules, closed, parse_rules
from indexer.sources.worktree.git import layout_around
from indexer.sources.worktree.sandbox import folder_prefix
from kartoteka.stamps import Watched
from kartoteka.system import read_regular_file

_MISSING = closed("the file is missing. Restore it.")
_UNREADABLE = closed(f"the file cannot be read, or is over {MAX_BYTES >> 20} MB. Check its permissions.")


class InPlaceLibrary:
    """Paths here are absolute, with "/" and with links resolved."""

    def __init__(self, folder: Path, stores: Sequence[Path], *, named: bool = False) -> None:
        self.folder, self.manifest_path = folder, folder / RULES
        self.prefix = folder_prefix(folder)
        self.manifest: Rules | None = None  # None: an ordinary folder
        self.held_at = 0.0
        self.unsaved = False  # whether the record is yet to be written
        self._named = named
        self._record = LibraryRecord(folder, stores, IN_PLACE)
        self._markers: list[Path] = []  # of the git command that it is held for
        self._decide()

    @property
    def exists(self) -> bool:
        return os.path.isdir(self.folder)

    @property
    def rows(self) -> dict[str, Row]:
        """macOS and editors spell accented names in different Unicode forms, so each has its key."""
        return {
            self.prefix + file: row
            for row in (self.manifest.rows if self.manifest else ())
            for file in (
                row.file,
                unicodedata.normalize("NFC", row.file),
                unicodedata.normalize("NFD", row.file),
            )
        }

    @property
    def guarded(self) -> bool:
        return bool(self.manifest or self._markers)

    @property
    def hold(self) -> str | None:
        """Why it is closed for the moment, with the remedy."""
        return next(map(arrival.git_hold, self._markers), None)

    def refresh(self) -> bool:
        """Whether any answer changed. For an open library it costs one `stat`."""
        before = self.manifest, self._markers, self.source
        # The markers are read first: once they are gone, the rules that git was bringing are there.
        self._markers = [marker for marker in self._markers if os.path.lexists(marker)]
        if self._markers != before[1] or self.unsaved or any(map(Watched.changed, self._signs)):
            self._decide()
        return (self.manifest, self._markers, self.source) != before

    def polled(self) -> Iterable[str] | None:
        return None if self._markers or self.unsaved else [each.path for each in self._signs]

    def hold_for(self, markers: dict[Path, float], changed: Iterable[str | Path]) -> bool:
        """Closes it until git has finished, if git may have written any of these. True if that is news."""
        # Between the commits of a series, the rules that are there belong to the pages that are there.
        relevant = {
            marker: made
            for marker, made in markers.items()
            if marker.name == arrival.GIT_LOCK or not self.manifest
        }
        if self._markers or not relevant or not arrival.changed_since(changed, min(relevant.values())):
            return False
        self._markers, self.held_at = list(relevant), time.monotonic()
        return True

    def reasons(self, paths: Sequence[str]) -> list[str | None]:
        """Why each of these paths from the folder is private, front matter aside."""
        if self._markers or (self.manifest and self.manifest.broken):
            return ["the library is closed"] * len(paths)
        if not self.manifest:
            return [None] * len(paths)
        return list(map(reason_for, paths, self.manifest.verdicts(paths)))

    def hides(self, path: str) -> bool:
        inside = path.startswith(self.prefix)
        return path == self.source or (inside and bool(self.reasons([path.removeprefix(self.prefix)])[0]))

    def forget(self) -> None:
        self._record.erase()

    def _decide(self) -> None:
        # Each file is watched before it is read, so that no change falls between the two.
        self._signs = [Watched(self.manifest_path)]
        self.source = Path(os.path.realpath(self.manifest_path)).as_posix()  # it may be a link
        layout = layout_around(str(self.folder))
        markers = arrival.git_markers([layout.own] if layout else [])
        if (raw := self._signs[0].read()) is not None or os.path.lexists(self.manifest_path):
            self.manifest = _UNREADABLE if raw is None or len(raw) > MAX_BYTES else parse_rules(raw)
            self._remember()
        else:
            places = [*self._record.paths, self.folder, *([Path(layout.own)] if layout else [])]
            self._signs += map(Watched, places)
            if self.unsaved:
                self._remember()
            is_known = self._named or self.unsaved or self._record.read() or self.trace()
            self.manifest = _MISSING if is_known else None
        if self.manifest:
            # Rules that publish a page may come before the text that they are meant for.
            self.hold_for(markers, [self.manifest_path])

    def _remember(self) -> None:
        self.unsaved = not (self._record.read() or self._record.write(Sighting(self.manifest_path, True)))

    def trace(self) -> str | None:
        """What shows a library here, our record aside."""
        if os.path.lexists(self.manifest_path):
            return f"{RULES} is there"
        with contextlib.suppress(OSError):
            for name in filter(is_rules_or_copy, os.listdir(self.folder)):
                if b'"private"' in (read_regular_file(self.folder / name, MAX_BYTES) or b"").replace(
                    b"\0", b""
                ):
                    return f"{name} is there"
        layout = layout_around(str(self.folder))
        return f"git has {RULES}" if layout and self.folder in history.tracked(layout) else None


def reason_for(path: str, verdict: str | None) -> str | None:
    if is_rules_or_copy(path):
        return "it holds the library's rules"
    if verdict is None and is_leftover(path):
        return "a backup, or an editor's own file"
    return verdict or None
