"""An installed package as the source of one request's answer."""

import posixpath
import re
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from indexer.analysis.model import ChunkKind
from indexer.api import Deadline, KartotekaError, Role, requests
from indexer.engine.package_finding import Checkouts, Finder
from indexer.engine.paths import split_place
from indexer.engine.root_set import RootSet
from indexer.live.packages.index import PackageIndex
from indexer.live.packages.opening import OpenPackages
from indexer.live.packages.watching import Watches
from indexer.live.runtime import Runtime
from indexer.live.workers import NoWorkerError
from indexer.live.workspace import IndexOptions, Reads, Waiting, Workspace
from indexer.search.exposure import Exposure
from indexer.search.symbols.words import word_search
from indexer.sources.packages.finding import Choice
from indexer.sources.packages.model import Installed
from indexer.sources.worktree.admission import Selection
from indexer.sources.worktree.sandbox import plain_path, shown
from indexer.store.snapshot import Snapshot
from indexer.text.globs import Globs, split_globs

_WAIT_STEP_SECONDS = 0.05
_OF_SYMBOLS = (requests.FindUsages, requests.ReadSnippet)
_OF_MEANING = (*_OF_SYMBOLS, requests.SearchCode, requests.SearchDocs, requests.GatherContext)


class Packages:
    """One for an engine. What a caller may read, in the roots and outside, comes with each request."""

    def __init__(self, options: IndexOptions, runtime: Runtime) -> None:
        self._is_resident = options.watch
        own = Selection(max_file_size=options.selection.max_file_size, encoding=options.selection.encoding)
        options = replace(options, selection=own, manifest=None, lazy=True, rebuild=False)
        self._watches = Watches(enabled=options.watch)
        self._open = OpenPackages(options, runtime.workers, self._watches)
        self._checkouts = Checkouts(lambda folder: Workspace(folder, options, runtime, lambda _: None))

    def open(self, roots: RootSet, request: requests.Request[Any], waiting: Waiting) -> "Package":
        finder = Finder(roots, self._checkouts, self._watches, waiting)
        found, gap = finder.find(request.package or "", request.packages_in)
        label = found.choice.installed.label
        if not (index := self._open.index(found.wanted, partial(_is_done, f"Reading {label}", waiting))):
            raise KartotekaError("not_indexed", f"{label} is still being read. Try again shortly.")
        return Package(found.choice, index, request, gap, parses_ahead=self._is_resident)

    def installed(
        self, roots: RootSet, name: str, request: requests.Request[Any], waiting: Waiting
    ) -> Installed | None:
        choice = Finder(roots, self._checkouts, self._watches, waiting).choice(name, request.packages_in)
        return choice and choice.installed

    def close(self) -> None:
        self._open.close()
        self._checkouts.close()
        self._watches.close()


class Package:
    """It is a `Source`, and its own only `Folder`."""

    prefix = ""

    def __init__(
        self,
        choice: Choice,
        index: PackageIndex,
        request: requests.Request[Any],
        gap: str | None,
        *,
        parses_ahead: bool,
    ) -> None:
        self.installed, self._others = choice
        self._index, self._request, self._gap, self._parses_ahead = index, request, gap, parses_ahead
        self.root: Path = self.installed.parts[0].folder

    @property
    def folders(self) -> list["Package"]:
        return [self]

    def snapshot(
        self, role: Role, kinds: Sequence[ChunkKind], waiting: Waiting, reads: Reads
    ) -> tuple[Snapshot, str | None]:
        whole = not (kinds or isinstance(self._request, _OF_MEANING)) or self._needs_all
        if not all(self._is_parsed(kind, whole, waiting) for kind in kinds):
            raise self.unfinished()
        return self._snapshot("docs" if "docs" in kinds else "code", whole=whole), self._gap

    def reference(self, waiting: Waiting) -> Snapshot | None:
        """Its documents and definitions as sections, if they come in time."""
        return self._snapshot("docs") if self._is_parsed("docs", False, waiting) else None

    def wider(self, snapshot: Snapshot, name: str) -> Snapshot | None:
        """With its tests and copies, if only they have a name, or a file or folder among them is named so."""
        whole, named = self._snapshot(whole=True), re.compile(rf"(?<![^/]){re.escape(name.lower())}[./]")
        if len(whole.views) == len(snapshot.views) or not _has_word(whole, name):
            return None
        is_named = any(named.search(path.lower().replace("-", "")) for path in whole.paths())
        return whole if is_named or not self.has_word(name) else None

    def unfinished(self) -> KartotekaError:
        return KartotekaError(
            "not_indexed", f"{self.installed.label} is still being indexed. Ask again: it goes on from there."
        )

    def _snapshot(self, kind: ChunkKind = "code", *, whole: bool = False) -> Snapshot:
        return self._index.snapshot(kind, whole=whole, documents_only=self._request.documents_only)

    def _is_parsed(self, kind: ChunkKind, whole: bool, waiting: Waiting) -> bool:
        for task in self._index.parse(kind, whole=whole):
            if not _is_done(f"Indexing {self.installed.label}", waiting, task):
                return False
            try:
                task.result()
            except NoWorkerError as error:
                raise KartotekaError("unavailable", f"Files cannot be parsed now: {error}.") from error
        return True

    @cached_property
    def _needs_all(self) -> bool:
        """Whether the request names a place or a word that only the package's tests and copies have."""
        request, source = self._request, self._snapshot()
        if given := request.scope or getattr(request, "path", None):
            try:
                return not source.has_folder(self.resolve(request.role, given))
            except KartotekaError:
                return True
        if typed := getattr(request, "globs", None):
            return not source.count(Globs(split_globs(typed if isinstance(typed, str) else ",".join(typed))))
        word = request.symbol.rpartition(".")[2] if isinstance(request, requests.FindUsages) else ""
        return word.isidentifier() and not self.has_word(word)

    def has_word(self, word: str) -> bool:
        """In its source or its documents."""
        return _has_word(self._snapshot("docs"), word)

    @cached_property
    def exposure(self) -> Exposure:
        snapshot, inner = self._index.snapshot("docs", whole=True), self.installed.inner
        # What is derived is never evicted, so a subpath that the package lacks must not be a key.
        is_known = (
            not inner or self.installed.ecosystem == "pypi" or any(inner in path for path in snapshot.paths())
        )
        return snapshot.derived(Exposure, self.installed.ecosystem, inner if is_known else "")

    def resolve(self, role: Role, given: str) -> str:
        """By its spelling alone, since the index has no link. It may be as the project would name it."""
        path, whole = plain_path(given).replace("\\", "/"), self._snapshot(whole=True)
        path = posixpath.normpath(path)
        for part in self.installed.parts:
            for start in (
                f"{part.folder.as_posix()}/",
                f"node_modules/{part.prefix or self.installed.name + '/'}",
            ):
                if start in f"{path}/" and not whole.file(split_place(path).path):
                    path = posixpath.normpath(part.prefix + f"{path}/".rpartition(start)[2])
        if path.startswith(("/", "../")) or path == ".." or Path(path).drive:
            raise KartotekaError(
                "path_outside_project",
                f"The path '{shown(given)}' leads outside the package. Give one that starts at the package, "
                "such as those that list_project_files returns for it.",
            )
        return "" if path == "." else path

    def hides(self, role: Role, path: str) -> bool:
        """What the index lacks is none of the package's, so no rule is told of it."""
        return True

    def why_not(self, path: str) -> str | None:
        return None

    def answered(self, note: Callable[..., None]) -> None:
        """Notes what every answer says of it. The next call on its symbols will find them parsed."""
        if self._parses_ahead and isinstance(self._request, _OF_SYMBOLS):
            self._index.parse_ahead()
        note("package", self.installed.name, self.installed.version)
        if not self.installed.version:
            note("no_version")
        if self.installed.is_bare:
            note("editable_elsewhere")
        if self._others:
            note("other_packages", self._others)


def _has_word(snapshot: Snapshot, word: str) -> bool:
    return any(word_search(snapshot, word, None, Deadline.current()).hits())


def _is_done(what: str, waiting: Waiting, task: Future[Any]) -> bool:
    while not task.done() and not wait([task], _WAIT_STEP_SECONDS).done:
        if not waiting(what, 0.0):
            return False
    return True
