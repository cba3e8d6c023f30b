"""What a reader could not see at a base commit, by the manifests and rules of that commit. Any doubt hides.

Paths here are absolute, with "/". Today's rules apply as well, and are not repeated here.
"""

import posixpath
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from indexer.sources.git.past import LINK, Past, folders_above
from indexer.sources.library import traces
from indexer.sources.library.access import Access
from indexer.sources.library.drafts import (
    HEAD_BYTES,
    draft_reason,
    may_have_front_matter,
    may_hide_front_matter,
)
from indexer.sources.library.in_place import InPlaceLibrary, reason_for
from indexer.sources.library.leftovers import is_rules_or_copy
from indexer.sources.library.library import CORPUS
from indexer.sources.library.manifest import parse_manifest
from indexer.sources.library.record import MANIFEST
from indexer.sources.library.rules import MAX_BYTES, RULES, parse_rules
from kartoteka.stamps import MAX_CONTROL_FILE

Hides = Callable[[str], bool]
"""Of a path from a library's folder."""

_COPY_NAMES = traces.copy_names(Path(MANIFEST))
_MOST_LINK_STEPS = 40


def _closed(_path: str) -> bool:
    return True


def was_draft(path: str, text: bytes | None) -> bool:
    """For a file of a library in place. Without a text it is binary or too large."""
    if text is None:
        return may_hide_front_matter(path, "too_large")
    return may_have_front_matter(path, text[:HEAD_BYTES]) and bool(draft_reason(path, text))


class PastAccess:
    def __init__(self, past: Past, access: Access) -> None:
        self._past, self._is_recorded = past, access.recorded()
        libraries = access.libraries
        self._in_place_now = {each.prefix for each in libraries if isinstance(each, InPlaceLibrary)}
        self._manifests_now = {
            each.prefix: each.manifest_path.as_posix()
            for each in libraries
            if each.manifest_path and not isinstance(each, InPlaceLibrary)
        }
        self._libraries, self._rules = cache(self._libraries_at), cache(self._rules_at)
        self._linked = list(self._link_targets())

    def hides(self, path: str) -> bool:
        """Whatever its content."""
        if self._is_manifest(path):
            return True
        spellings = [link + path[len(to) :] for link, to in self._linked if f"{path}/".startswith(f"{to}/")]
        if any(posixpath.basename(each) in (RULES, MANIFEST) for each in spellings):
            return True
        return any(
            hides(spelled[len(folder) :])
            for spelled in (path, *spellings)
            for folder in folders_above(spelled)
            for hides in self._libraries(folder)
        )

    def has_drafts(self, path: str) -> bool:
        """Whether front matter has a say there."""
        return any(folder in self._in_place_now or self._rules(folder) for folder in folders_above(path))

    def _libraries_at(self, folder: str) -> list[Hides]:
        found = [*filter(None, [self._rules(folder)]), *self._manifests_of(folder)]
        if found or folder in self._in_place_now or folder in self._manifests_now:
            return found
        # Its rules were not in git, and have gone with the folder.
        return [_closed] if self._is_recorded(folder) else []

    def _content(self, path: str, limit: int = MAX_CONTROL_FILE) -> bytes:
        """Empty, which closes a library, if it is a link or cannot be read."""
        return (self._past.blobs[path].mode != LINK and self._past.read(path, limit)) or b""

    def _files_in(self, folder: str, is_wanted: Callable[[str], object]) -> list[str]:
        paths = (folder + name for name in sorted(filter(is_wanted, self._past.names_in(folder))))
        return [path for path in paths if path in self._past.blobs]

    def _rules_at(self, folder: str) -> Hides | None:
        if (file := folder + RULES) in self._past.blobs:
            rules = parse_rules(self._content(file, MAX_BYTES))
            return _closed if rules.broken else lambda path: bool(reason_for(path, *rules.verdicts([path])))
        copies = (
            self._content(each).replace(b"\0", b"") for each in self._files_in(folder, is_rules_or_copy)
        )
        # Rules that git never had are new or untracked, and today's are all that there is to go by.
        is_lost = folder in self._in_place_now and self._past.had_earlier(file)
        return _closed if is_lost or any(b'"private"' in copy for copy in copies) else None

    def _manifests_of(self, folder: str) -> list[Hides]:
        above, name = posixpath.split(folder[:-1])
        places = [folder, posixpath.join(above, "")] if name.lower() == CORPUS else []
        today = list(filter(None, [self._manifests_now.get(folder)]))
        files = [
            each for each in {*(place + MANIFEST for place in places), *today} if each in self._past.blobs
        ]
        if found := [raw for raw in map(self._content, files) if not traces.is_web_apps(raw)]:
            return [self._listing(folder, raw) for raw in found]
        copies = (each for place in places for each in self._files_in(place, _COPY_NAMES.search))
        drafts = (traces.is_draft(posixpath.basename(each), self._content(each), MANIFEST) for each in copies)
        return [_closed] if any(drafts) or any(map(self._past.had_earlier, today)) else []

    def _listing(self, folder: str, raw: bytes) -> Hides:
        rows = parse_manifest(raw, inner_corpus=CORPUS in self._past.names_in(folder)).rows
        public = {unicodedata.normalize("NFC", row.file) for row in rows if row.public}
        return lambda path: unicodedata.normalize("NFC", path) not in public

    def _is_manifest(self, path: str) -> bool:
        """Or a copy of one. They name private documents."""
        folder, name = posixpath.split(path)
        if path not in self._past.blobs or not _COPY_NAMES.search(name):
            return False
        raw = self._content(path)
        is_beside = CORPUS in map(str.lower, self._past.names_in(posixpath.join(folder, "")))
        return (is_beside and not traces.object_keys(raw)) or bool(parse_manifest(raw).rows)

    def _link_targets(self) -> Iterator[tuple[str, str]]:
        """A library's folder or rules may be a link, and what it leads to is then as guarded."""
        for link in self._past.links:
            if posixpath.basename(link).lower() in (CORPUS, RULES, MANIFEST):
                target = link
                for _ in range(_MOST_LINK_STEPS):
                    if target not in self._past.links:
                        break
                    written = (self._past.read(target, MAX_BYTES) or b".").decode(errors="surrogateescape")
                    target = posixpath.normpath(posixpath.join(posixpath.dirname(target), written))
                yield link, target
