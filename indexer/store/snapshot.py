"""What a query sees: the index at one moment, through one role's mask.

Everything a query learns comes through `SegmentView.visible`, so that no tool can forget the role.
"""

import sys
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from heapq import merge
from itertools import compress
from typing import NamedTuple

import numpy as np

from indexer.analysis.documents.rendition import MARK, Rendition, rendition_in
from indexer.analysis.model import ChunkKind
from indexer.sources.library.manifest import Row
from indexer.sources.worktree.sandbox import shown
from indexer.sources.worktree.tiers import GENERATED, SOURCE, TESTS, FileKey
from indexer.store.arrays import Array, Mask
from indexer.store.derived import Immutable
from indexer.store.files import SKIPS
from indexer.store.segment import Segment
from indexer.text.formats import HEAD_BYTES, Format, format_of
from indexer.text.globs import Globs

_SMALL_BYTES = 2 * 1024 * 1024
_CACHED_GLOBS = 16


@dataclass(frozen=True, eq=False)
class Origin:
    """The folder that a view's files come from, as one role knows it."""

    prefix: str = ""  # "name/" when several roots are served
    external: bool = False  # a library outside the root: its files have no path
    rows: Mapping[str, Row] = field(default_factory=dict)  # library documents by path, in manifest order


class SegmentView(Immutable):
    """One segment's files that are current and that the role may see."""

    def __init__(self, segment: Segment, known: Mask, origin: Origin) -> None:
        self.segment, self.files, self.known, self.origin = segment, segment.files, known, origin
        self.visible: Mask = self.known & (self.files.skips == 0)
        self._verdicts = lru_cache(_CACHED_GLOBS)(lambda globs: np.full(len(known), -1, np.int8))

    @cached_property
    def paths(self) -> Sequence[str]:
        """As users see them."""
        paths, prefix = self.files.paths, self.origin.prefix
        if not prefix and "".join(paths).isascii():
            return paths
        return [prefix + shown(path) for path in paths]

    def key(self, number: int) -> FileKey:
        return self.files.tiers[number], self.origin.prefix + self.files.paths[number]

    @cached_property
    def first_key(self) -> FileKey:
        return self.key(0)

    def first_from(self, key: FileKey) -> int:
        """The number of the first file at or after a place in the fixed order."""
        return bisect_left(range(len(self.files)), key, key=self.key)

    @cached_property
    def visible_bytes(self) -> int:
        return int(self.files.sizes[self.visible].sum())

    @cached_property
    def skipped(self) -> Array:
        """The numbers of the files that the role knows of but that have no text."""
        return np.flatnonzero(self.known & ~self.visible)

    @cached_property
    def visible_blocks(self) -> Mask:
        return self.visible[self.files.block_files]

    def matching(self, globs: Globs) -> Mask:
        """The files that the globs select, visible or not."""
        return self.chosen(globs, np.arange(len(self.files)))

    def chosen(self, globs: Globs, numbers: Array) -> Mask:
        """Whether the globs select each of these files. Only the files that are asked about are matched."""
        verdicts, paths = self._verdicts(globs), self.paths
        if len(unknown := numbers[verdicts[numbers] < 0]):
            verdicts[unknown] = globs.select([paths[number] for number in unknown.tolist()])
        mask: Mask = verdicts[numbers] > 0
        return mask

    def select(self, *filters: Globs | None) -> Mask:
        """The visible files that every filter selects."""
        mask = self.visible
        for globs in filter(None, filters):
            mask = mask & self.matching(globs)
        return mask


class File(NamedTuple):
    view: SegmentView
    number: int

    @property
    def path(self) -> str:
        return self.view.paths[self.number]

    @property
    def key(self) -> FileKey:
        """Its place in the fixed order."""
        return self.view.key(self.number)

    @property
    def tier(self) -> int:
        return self.view.files.tiers[self.number]

    @property
    def digest(self) -> int:
        """Of its text: a key for caches."""
        return self.view.files.digests[self.number]

    @property
    def offset(self) -> int:
        """Where its text starts in the view's."""
        return self.view.files.offsets[self.number]

    @property
    def size(self) -> int:
        return self.view.files.offsets[self.number + 1] - self.offset

    @property
    def line_count(self) -> int:
        return self.view.files.line_counts[self.number]

    @property
    def row(self) -> Row | None:
        """Its manifest row, if it is a library document."""
        return self.view.origin.rows.get(self.view.files.paths[self.number])

    @property
    def format(self) -> Format | None:
        """None unless it is a document."""
        return format_of(self.path, self.view.files.head_of(self.number, HEAD_BYTES))

    @property
    def rendition(self) -> Rendition | None:
        """If it has one and the documents are indexed. `Snapshot.readable` does not need them to be."""
        if (chunks := self.view.segment.chunks.get("docs")) is None:
            return None
        buffer, start, end = chunks.structures.place(self.number)
        return Rendition(buffer, start, end) if start < end and buffer[start] == MARK[0] else None

    def cited(self, first: int, last: int) -> tuple[int, int]:
        return first, last

    def text(self) -> bytes:
        return self.view.files.text_of(self.number)

    def between(self, start: int, end: int) -> str:
        """The text between two of its byte offsets."""
        return self.view.files.text[self.offset + start : self.offset + min(end, self.size)].decode(
            errors="ignore"
        )

    def line_at(self, offset: int) -> int:
        files, at = self.view.files, self.offset + offset
        block = bisect_right(files.block_offsets, at) - 1
        return files.block_lines[block] + files.text[files.block_offsets[block] : at].count(b"\n")

    def line_around(self, offset: int) -> tuple[int, str]:
        """Where the line that holds an offset starts, and its text."""
        text, base = self.view.files.text, self.offset
        start = text.rfind(b"\n", base, base + offset) + 1 or base
        return start - base, text[start : text.find(b"\n", base + offset)].decode()

    def lines(self, first: int, last: int) -> list[str]:
        """Lines `first` to `last`, both included, as far as the file has them."""
        files = self.view.files
        start, end = files.line_offset(self.number, first), files.line_offset(self.number, last + 1)
        return files.text[start:end].decode().split("\n")[:-1]


Readable = File | Rendition
"""The text of a document as it is read. `cited` turns its lines into those on disk."""


@dataclass(frozen=True, eq=False)
class Snapshot(Immutable):
    views: Sequence[SegmentView]  # of the roots
    library_views: Sequence[SegmentView]  # of libraries outside the roots; for the docs toolset alone
    analyse: Callable[[ChunkKind, Sequence[File]], list[bytes]]  # parses files that have no chunks yet
    whole: "Snapshot | None" = None  # if this one is narrowed to a folder: an include may lead out of it
    documents_only: bool = False  # as in the request

    @property
    def all_views(self) -> list[SegmentView]:
        """Wherever a document may lie."""
        return [*self.views, *self.library_views]

    def file(self, path: str) -> File | None:
        """The visible file at a path that starts with its root's prefix."""
        for view in self.views:
            if path.startswith(view.origin.prefix):
                number = view.files.numbers.get(path[len(view.origin.prefix) :])
                if number is not None and view.visible[number]:
                    return File(view, number)
        return None

    @cached_property
    def is_small(self) -> bool:
        """Whether scanning all of its text takes only milliseconds."""
        return sum(view.visible_bytes for view in self.views) <= _SMALL_BYTES

    def oversized(self) -> list[str]:
        """The paths of the visible files that are past a limit of analysis."""
        return sorted(
            view.paths[number]
            for view in self.views
            for chunks in view.segment.chunks.values()
            for number in np.flatnonzero(view.visible & chunks.oversized).tolist()
        )

    def has_folder(self, path: str) -> bool:
        """Whether any visible file lies below a path."""
        start = path.rstrip("/") + "/" if path else ""
        for view in self.views:
            for tier in (SOURCE, TESTS, GENERATED):
                first, end = (
                    view.first_from((tier, start)),
                    view.first_from((tier, start + chr(sys.maxunicode))),
                )
                if view.visible[first:end].any():
                    return True
        return False

    def files(self, *filters: Globs | None, after: FileKey | None = None) -> Iterator[File]:
        """The visible files in the fixed order."""

        def of(view: SegmentView) -> Iterator[File]:
            first = 0 if after is None else view.first_from((after[0], after[1] + "\0"))
            return (File(view, first + int(n)) for n in np.flatnonzero(view.select(*filters)[first:]))

        return merge(*map(of, self.views), key=lambda file: file.key)

    def paths(self, *filters: Globs | None) -> list[str]:
        """Of the visible files, in no fixed order."""
        return [path for view in self.views for path in compress(view.paths, view.select(*filters).tolist())]

    def count(self, *filters: Globs | None) -> int:
        return sum(int(np.count_nonzero(view.select(*filters))) for view in self.views)

    def skipped(self, globs: Globs | None = None) -> dict[str, int]:
        counts: Counter[int] = Counter()
        for view in self.views:
            if len(numbers := view.skipped):
                counts.update(
                    view.files.skips[
                        numbers if globs is None else numbers[view.chosen(globs, numbers)]
                    ].tolist()
                )
        return {SKIPS[code]: counts[code] for code in sorted(counts)}

    def skip_reason(self, path: str) -> str | None:
        for view in self.views:
            if path.startswith(view.origin.prefix):
                number = view.files.numbers.get(path[len(view.origin.prefix) :])
                if number is not None and view.known[number]:
                    return SKIPS[view.files.skips[number]] or None
        return None

    @cached_property
    def documents(self) -> dict[str, File]:
        """The visible library documents by id, in manifest order."""
        views = self.all_views
        found = {}
        for origin in dict.fromkeys(view.origin for view in views):
            own = [view for view in views if view.origin is origin]
            for path, row in origin.rows.items():
                for view in own:
                    if (number := view.files.numbers.get(path)) is not None and view.visible[number]:
                        found[origin.prefix + row.id] = File(view, number)
        return found

    def readable(self, file: File) -> Readable:
        if "docs" in file.view.segment.chunks or not file.format:
            return file.rendition or file
        return rendition_in(self.structures("docs", [file])[0]) or file

    def structures(self, kind: ChunkKind, files: Sequence[File]) -> list[bytes]:
        """Each file's packed outline or sections: from the index, or parsed now if it has none yet."""
        stored = [file.view.segment.chunks.get(kind) for file in files]
        missing = [file for file, chunks in zip(files, stored, strict=True) if chunks is None]
        parsed = iter(self.analyse(kind, missing) if missing else ())
        return [
            next(parsed) if chunks is None else chunks.structures[file.number]
            for file, chunks in zip(files, stored, strict=True)
        ]
