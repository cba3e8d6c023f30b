"""The facts of a snapshot's files, and the files that the index files under a key."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from heapq import merge
from typing import Any, TypeVar

import numpy as np

from indexer.analysis.code import packing
from indexer.analysis.code.facts import table
from indexer.analysis.code.facts.table import Table
from indexer.analysis.code.facts.terms import own_name
from indexer.deadline import Deadline
from indexer.search.exact.matcher import Matcher, Query
from indexer.search.exact.search import Search
from indexer.search.symbols.words import SourceSearch
from indexer.sources.worktree.tiers import FileKey
from indexer.store.segment import Segment
from indexer.store.snapshot import File, SegmentView, Snapshot
from indexer.text.globs import Globs

T = TypeVar("T")

_TYPES = (table.CLASS, table.INTERFACE)


class Declaration:
    """There is one object for each, so they compare by identity."""

    __slots__ = ("bases", "is_type", "kind", "offset", "parameters", "path", "signature", "source", "term")

    def __init__(self, source: "Source", path: str, row: list[str]) -> None:
        self.source, self.path, self.offset = source, path, int(row[2])
        _, self.kind, _, self.signature, self.term, *rest = row
        self.is_type = self.kind in _TYPES
        self.bases, self.parameters = ([], rest) if self.kind == table.FUNCTION else (rest, [])

    def __repr__(self) -> str:
        return f"{self.source.file.path}#{self.path}"

    @property
    def name(self) -> str:
        return own_name(self.path)

    @property
    def owner_path(self) -> str:
        return self.path.rpartition(".")[0]

    @property
    def most(self) -> str:
        """Of its arguments. Empty if there is no limit."""
        return self.signature.partition(" ")[0].partition("-")[2]

    def takes(self, count: int) -> bool:
        fewest, _, most = self.signature.partition(" ")[0].partition("-")
        return int(fewest or 0) <= count and (not most or count <= int(most))


class Source:
    """A file that has facts."""

    def __init__(self, file: File, facts: Table) -> None:
        self.file, self.table = file, facts
        self.language, *self.namespaces = facts.head()
        self.folder = file.key[1].rpartition("/")[0]  # with its root's prefix, as `Snapshot.file` takes it
        self._declared: dict[str, tuple[Declaration, ...]] = {}

    def declared(self, path: str) -> tuple[Declaration, ...]:
        """Several where there are overloads, or a variable is assigned again."""
        if (found := self._declared.get(path)) is None:
            made = [
                Declaration(self, path, row) for row in self.table.starting(f"{table.DECLARATION}{path}\t")
            ]
            if len(made) > 1:
                made.sort(key=lambda each: each.offset)
            found = self._declared.setdefault(path, tuple(made))
        return found

    def type_at(self, path: str) -> Declaration | None:
        """The one that stands for all the declarations of a path, where they have members."""
        found = self.declared(path)
        if len(found) < 2:
            return found[0] if found else None
        return next((each for each in found if each.is_type), found[0])

    def at(self, offset: int, likely_path: str = "") -> Declaration | None:
        """The declaration whose name starts here."""
        for paths in ([likely_path], self.table.paths_with(f"\t{offset}\t")):
            for each in (each for path in paths for each in self.declared(path)):
                if each.offset == offset and each.kind != table.IMPORT:
                    return each
        return None

    def members_named(self, name: str) -> list[Declaration]:
        paths = dict.fromkeys(self.table.paths_with(f".{name}\t"))
        return [each for path in paths if path.endswith(f".{name}") for each in self.declared(path)]

    def extensions_of(self, name: str) -> list[Declaration]:
        """Each may have a path of its own, which ends in its offset."""
        rows = self.table.starting(f"{table.DECLARATION}+{name}@")
        paths = [f"+{name}", *(row[0][1:] for row in rows if row[1] == table.EXTENSION)]
        return [each for path in paths for each in self.declared(path)]

    def members_of(self, path: str) -> list[Declaration]:
        paths = dict.fromkeys(row[0][1:] for row in self.table.starting(f"{table.DECLARATION}{path}."))
        return [each for own in paths for each in self.declared(own) if each.owner_path == path]

    def listed(self, key: str) -> list[str]:
        return [field for row in self.table.rows(key) for field in row]


class Sources:
    """It also holds what resolvers have concluded, since that names its declarations."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.conclusions: dict[Hashable, Any] = {}
        self._sources: dict[File, Source | None] = {}

    def __len__(self) -> int:
        return len(self._sources) + len(self.conclusions)

    def kept(self, key: Hashable, conclude: Callable[[], T]) -> T:
        """For a conclusion that never asks for itself."""
        if key not in self.conclusions:
            self.conclusions.setdefault(key, conclude())
        found: T = self.conclusions[key]
        return found

    def of(self, file: File | None) -> Source | None:
        if file is None:
            return None
        if file not in self._sources:
            if chunks := file.view.segment.chunks.get("code"):
                buffer, start, end = chunks.structures.place(file.number)
            else:
                buffer = self.snapshot.structures("code", [file])[0]
                start, end = 0, len(buffer)
            start = packing.outline_end(buffer, start) if start < end else end
            self._sources.setdefault(file, Source(file, Table(buffer, start, end)) if start < end else None)
        return self._sources[file]

    def at(self, path: str) -> Source | None:
        return self.of(self.snapshot.file(path))

    def filed(self, key: str, word: str) -> list[Source]:
        """Those under a key, in the fixed order, and maybe more. Each holds the word."""
        return list(filter(None, map(self.of, self.files([key], word))))

    def files(
        self, keys: list[str], word: str, globs: Globs | None = None, start: FileKey | None = None
    ) -> Iterator[File]:
        found = (self._view_files(view, keys, word, globs, start) for view in self.snapshot.views)
        return merge(*filter(None, found), key=lambda file: file.key)

    def _view_files(
        self, view: SegmentView, keys: list[str], word: str, globs: Globs | None, start: FileKey | None
    ) -> Iterable[File]:
        if (chunks := view.segment.chunks.get("code")) is None:
            return self._holding(view, word, globs, start)
        found = [numbers for key in keys if len(numbers := chunks.files_defining(key))]
        if not found:
            return []
        numbers = np.concatenate(found)
        numbers = numbers[view.visible[numbers]]
        if start:
            numbers = numbers[numbers >= view.first_from(start)]
        if globs:
            numbers = numbers[view.chosen(globs, numbers)]
        return (File(view, number) for number in sorted(set(numbers.tolist())))

    def _holding(
        self, view: SegmentView, word: str, globs: Globs | None, start: FileKey | None
    ) -> list[File]:
        """Before a view has its symbols, any file with the word may be meant."""
        search = SourceSearch(
            Search(
                self.snapshot,
                Matcher(
                    Query(word.lstrip("/") or ".", literal=True, whole_word=word.isidentifier()),
                    Deadline.current(),
                ),
                globs,
            )
        )
        files = [hit.file for hit in search.view_hits(view, start and (start, 0), one_per_file=True)]
        self.snapshot.structures("code", files)  # in one trip to the workers
        return files

    def paths_named(self, name: str) -> list[str]:
        """Of the visible files with this name before its last dot, and of packages' files in such folders."""
        endings = (f"/{name}.", f"/{name}/__init__.", f"/{name}/index.")
        found = {
            view.origin.prefix + view.files.paths[number]
            for view in self.snapshot.views
            for ending in endings
            for number in _holding_in_path(view.segment, ending)
            if view.visible[number]
        }
        return sorted(found)


def _joined_paths(segment: Segment) -> str:
    return "/" + "\0/".join(segment.files.paths)


def _holding_in_path(segment: Segment, ending: str) -> Iterator[int]:
    """The files whose path ends so, but for its extension."""
    paths, number, counted = segment.derived(_joined_paths), 0, 0
    while (place := paths.find(ending, counted)) >= 0:
        number, counted = number + paths.count("\0", counted, place), place + 1
        if f"/{segment.files.paths[number]}".rpartition(".")[0].endswith(ending[:-1]):
            yield number
