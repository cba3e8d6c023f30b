"""Which files a command line searches: its paths, and below its folders what its filters choose."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import merge
from operator import attrgetter

import numpy as np

from indexer.api import KartotekaError
from indexer.api.requests import StreamLines
from indexer.engine.inquiry import Inquiry
from indexer.sources.worktree.sandbox import shown
from indexer.sources.worktree.tiers import GENERATED, SOURCE, TESTS
from indexer.store.arrays import Mask
from indexer.store.files import SKIPS
from indexer.store.snapshot import File, SegmentView, Snapshot
from indexer.text.globs import Globs

# These have no text in the index, but their names are no secret.
_LISTED = [SKIPS.index(reason) for reason in ("", "binary", "too_large")]


@dataclass(unsafe_hash=True, init=False)
class _Filters(Globs):
    """As in ripgrep, a file that is named is searched whatever the filters say."""

    names: Globs
    depth: int | None
    starts: tuple[str, ...]

    def __init__(self, patterns: Sequence[str], request: StreamLines, paths: Sequence[str]) -> None:
        super().__init__(patterns)
        self.names, self.depth, self.starts = Globs(request.names), request.depth, _starts(paths)

    def matches(self, path: str) -> bool:
        return self.select([path])[0]

    def select(self, paths: Sequence[str]) -> list[bool]:
        tests = [super().select(paths)]
        if self.names.patterns:
            tests.append(self.names.select([path[path.rfind("/") + 1 :] for path in paths]))
        if self.depth is not None:
            tests.append([self._depth_of(path) <= self.depth for path in paths])
        named = {start[:-1] for start in self.starts}
        return (np.all(tests, axis=0) | list(map(named.__contains__, paths))).tolist()  # type: ignore[no-any-return]

    def _depth_of(self, path: str) -> int:
        below = (path.count("/", len(start)) + 1 for start in self.starts if path.startswith(start))
        return min(below, default=sys.maxsize)


class Selection:
    """A path that cannot be searched adds to `faults`, and the others go on."""

    def __init__(self, inquiry: Inquiry, request: StreamLines) -> None:
        self._inquiry, self._order = inquiry, request.order
        self.faults: list[str] = []
        located = dict(self._located(request.within)) if request.within else {".": ""}
        patterns = globs.patterns if (globs := inquiry.globs(request.globs)) else ()
        self.globs: Globs | None = None
        if patterns or request.names or request.depth is not None:
            self.globs = _Filters(patterns, request, list(located.values()))
        self._starts = _starts(located.values())
        whole = inquiry.snapshot(reads=self._reads)
        paths = [path for given, path in located.items() if not path or self._is_there(whole, given, path)]
        views = whole.views if "" in paths else [_narrowed(view, paths) for view in whole.views]
        self.snapshot = whole if "" in paths else replace(whole, views=views)
        self.is_void = not paths

    def files(self, *, textless: bool = False) -> Iterable[File]:
        """With `textless`, also those that are binary or too large."""
        views = self.snapshot.views
        return self.ordered(_files(view, self._chosen(view, textless)) for view in views)

    def ordered(self, by_view: Iterable[Iterator[File]]) -> Iterable[File]:
        files = merge(*by_view, key=attrgetter("key"))
        if self._order == "index":
            return files
        if self._order == "reverse":
            return sorted(files, key=lambda file: file.path.split("/"), reverse=True)
        return sorted(files, key=self._place_in_walk)

    def _place_in_walk(self, file: File) -> tuple[int, list[str]]:
        holds = map(f"{file.path}/".startswith, self._starts)
        return list(holds).index(True), file.path.split("/")

    def _chosen(self, view: SegmentView, textless: bool) -> Mask:
        is_binary = (view.files.original_sizes > 0) & (view.files.sizes == 0)  # a PDF or a Word file
        mask = _listed(view) if textless else view.visible & ~is_binary
        return mask & view.matching(self.globs) if self.globs else mask

    def _reads(self, path: str) -> bool:
        return f"{path}/".startswith(self._starts) and (self.globs is None or self.globs.matches(path))

    def _located(self, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
        for given in paths:
            try:
                yield given, self._inquiry.resolver.whole_path(given)
            except KartotekaError as error:
                self.faults.append(error.message)

    def _is_there(self, snapshot: Snapshot, given: str, path: str) -> bool:
        resolver = self._inquiry.resolver
        if snapshot.file(path) or resolver.folder(snapshot, given) is not None:
            return True
        if not snapshot.skip_reason(path) and any(
            (_listed(view) & _inside(view, path)).any() for view in snapshot.views
        ):
            return True
        try:
            return bool(resolver.file(snapshot, given))
        except KartotekaError as error:
            self.faults.append(error.message)
            return False


def _starts(paths: Iterable[str]) -> tuple[str, ...]:
    return tuple(f"{shown(path)}/".lstrip("/") for path in paths)


def _listed(view: SegmentView) -> Mask:
    return view.known & np.isin(view.files.skips, _LISTED)


def _files(view: SegmentView, mask: Mask) -> Iterator[File]:
    return (File(view, number) for number in np.flatnonzero(mask).tolist())


def _inside(view: SegmentView, path: str) -> Mask:
    """The file at a path, or those below it. Within a tier, files are sorted by path."""
    mask = np.zeros(len(view.files), np.bool_)
    for tier in (SOURCE, TESTS, GENERATED):
        for first, end in ((path, f"{path}\0"), (f"{path}/", f"{path}0")):  # 0 follows the slash
            mask[view.first_from((tier, first)) : view.first_from((tier, end))] = True
    return mask


def _narrowed(view: SegmentView, paths: Sequence[str]) -> SegmentView:
    inside = np.zeros(len(view.files), np.bool_)
    for path in paths:
        inside |= _inside(view, path)
    return SegmentView(view.segment, view.known & inside, view.origin)
