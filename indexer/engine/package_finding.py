"""From a package's name to its files, by what a reader knows of the project. An editor gets the same."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from indexer.api import KartotekaError
from indexer.engine.root_set import RootSet
from indexer.live.packages.opening import Wanted
from indexer.live.packages.watching import Sentry, Watches
from indexer.live.workspace import Waiting, Workspace
from indexer.sources.packages.disk import Disk, Project
from indexer.sources.packages.finding import Choice, choose, why_not_found
from indexer.sources.packages.model import Asked, Part
from indexer.sources.worktree.reading import FileRecord
from indexer.sources.worktree.sandbox import folder_prefix
from indexer.store.library import private_files
from indexer.store.snapshot import File, SegmentView, Snapshot

MOST_PROJECTS = 500  # folders with a manifest
_MOST_OTHER_FOLDERS = 40  # the outermost, where an environment may lie with no manifest beside it
_MOST_CHECKOUTS = 4  # outside the roots; each is watched as a root is
_MOST_REMEMBERED = 64
_DEPENDENCY_FOLDERS = frozenset({"node_modules", "vendor", "site-packages"})  # if no rule ignores them
_MANIFESTS = frozenset(
    {"package.json", "go.mod", "go.work", "Cargo.toml", "pyproject.toml", "setup.py", "setup.cfg", "Pipfile"}
    | {"requirements.txt", "environment.yml", "environment.yaml", "pixi.toml", "manage.py"}
)


class Found(NamedTuple):
    choice: Choice
    wanted: Wanted
    sentry: Sentry
    outside: dict[Path, list[SegmentView]]  # its checkouts outside the roots, as they were


class Checkouts:
    """The packages that are working trees outside the roots."""

    def __init__(self, open_checkout: Callable[[Path], Workspace]) -> None:
        self._open, self._lock = open_checkout, threading.Lock()
        self._opened: OrderedDict[Path, Workspace] = OrderedDict()

    def views(self, folder: Path, waiting: Waiting) -> list[SegmentView]:
        with self._lock:
            workspace = self._opened.pop(folder, None) or self._open(folder)
            self._opened[folder] = workspace
            if len(self._opened) > _MOST_CHECKOUTS:
                self._opened.popitem(last=False)[1].close()
        views, gap = workspace.views("reader", (), waiting)
        if gap:
            raise KartotekaError("not_indexed", f"The package is a working tree. {gap} Try again shortly.")
        return views

    def close(self) -> None:
        for workspace in self._opened.values():
            workspace.close()


class Finder:
    """For one request."""

    def __init__(self, roots: RootSet, checkouts: Checkouts, watches: Watches, waiting: Waiting) -> None:
        self._roots, self._workspaces, self._watches = roots, roots.workspaces, watches
        self._views = partial(checkouts.views, waiting=waiting)
        self._snapshot_of = partial(roots.snapshot, kinds=(), waiting=waiting, reads=lambda _: False)

    def choice(self, name: str, granted: Sequence[str]) -> Choice | None:
        """The package is not opened."""
        return choose(self._disk(self._snapshot_of("reader")[0], granted), Asked.parse(name))

    def find(self, name: str, granted: Sequence[str]) -> tuple[Found, str | None]:
        """What is remembered dies with the project's snapshot, and holds while the disk looks the same."""
        asked, key = Asked.parse(name), (name, *granted)
        snapshot, gap = self._snapshot_of("reader")
        known = snapshot.derived(_remembered)
        found = known.get(key)
        if (
            found
            and not found.sentry.has_changed()
            and all(self._views(k) == v for k, v in found.outside.items())
        ):
            return found, gap
        disk = self._disk(snapshot, granted)
        if not (choice := choose(disk, asked)):
            error = why_not_found(disk, asked)
            error.message = " ".join(filter(None, [error.message, gap]))
            raise error
        checkouts = [part for part in choice.installed.parts if part.is_checkout]
        outside = {
            each.folder: self._views(each.folder) for each in checkouts if not disk.root_of(each.folder)
        }
        shown = [each for part in checkouts for each in self._shown(snapshot, part, outside)]
        if len(known) >= _MOST_REMEMBERED:
            known.clear()
        sentry = self._watches.sentry(disk.stamps, disk.folders_around(), doubtful=True)
        known[key] = found = Found(choice, self._wanted(choice, shown), sentry, outside)
        return found, gap

    def _disk(self, snapshot: Snapshot, granted: Sequence[str]) -> Disk:
        def shows(path: Path) -> bool:
            if (below := self._in_project(path)) is None:
                return False
            folder = f"{below}/".replace("//", "/")
            return bool(snapshot.file(below)) or any(
                folder in each.derived(_folders_in) for each in snapshot.views
            )

        roots = [each.root for each in self._workspaces]
        folders = [
            each.root / path for each in self._workspaces for path in snapshot.derived(_folders, each.prefix)
        ]
        folders.sort(key=lambda folder: folder not in roots)
        return Disk(Project(roots, list(map(Path, granted)), folders, shows, self._hides))

    def _in_project(self, path: Path) -> str | None:
        whole = folder_prefix(path)
        for each in self._workspaces:
            if whole.startswith(each.access.prefix):
                return each.prefix + whole[len(each.access.prefix) : -1]
        return None

    def _hides(self, place: str) -> bool:
        return self._roots.hides(place) or any(each.keeps_out(place) for each in self._workspaces)

    def _wanted(self, choice: Choice, shown: list[tuple[str, File]]) -> Wanted:
        installed, guarded = choice.installed, [each for each in self._workspaces if each.access.libraries]
        private = self._snapshot_of("editor")[0].derived(_private_inodes) if guarded else frozenset()
        private = private.union(*(each.access.private_inodes() for each in guarded))

        def is_private(place: str, record: FileRecord) -> bool:
            """By its front matter, or as another name of a private file."""
            return record.inode in private and (record.linked or self._in_project(Path(place)) is not None)

        rules = self._roots.identity, *(each.rules_version for each in self._workspaces)
        texts = hash(tuple((path, file.digest) for path, file in shown))
        # A folder that is moved away takes its watches along, so another in its place is another package.
        inodes = tuple(_inode(part.folder) for part in installed.parts)
        key = installed.parts, inodes, tuple(installed.texts.items()), texts, rules, private
        return Wanted(key, installed, partial(_records, shown), self._hides, is_private)

    def _shown(
        self, snapshot: Snapshot, part: Part, outside: dict[Path, list[SegmentView]]
    ) -> Iterator[tuple[str, File]]:
        """A checkout has just the files that an index of its own shows a reader."""
        views, start = outside.get(part.folder), ""
        if views is None:
            views, start = (
                list(snapshot.views),
                f"{self._in_project(part.folder)}/".replace("//", "/").lstrip("/"),
            )
        for view in views:
            for number in view.known.nonzero()[0].tolist():
                if (path := view.origin.prefix + view.files.paths[number]).startswith(start):
                    own = path.removeprefix(start)
                    if "/node_modules/" not in f"/{own}" and not self._hides(
                        f"{part.folder.as_posix()}/{own}"
                    ):
                        yield part.prefix + own, File(view, number)


def _inode(folder: Path) -> int:
    with suppress(OSError):
        return folder.stat().st_ino
    return 0


def _records(shown: list[tuple[str, File]]) -> list[FileRecord]:
    return [view.files.record(number)._replace(path=path) for path, (view, number) in shown]


def _remembered(_snapshot: Snapshot) -> dict[tuple[str, ...], Found]:
    return {}


def _private_inodes(snapshot: Snapshot) -> frozenset[int]:
    inodes = (view.files.inodes[view.known & private_files(view)].tolist() for view in snapshot.all_views)
    return frozenset[int]().union(*inodes) - {0}


def _folders(snapshot: Snapshot, prefix: str) -> list[str]:
    """Of one root, outermost first."""
    own = [view.derived(_folders_of) for view in snapshot.views if view.origin.prefix == prefix]
    projects, others = (sorted({""}.union(*(each[n] for each in own)), key=_outermost) for n in (0, 1))
    return sorted({*projects[:MOST_PROJECTS], *others[:_MOST_OTHER_FOLDERS]}, key=_outermost)


def _folders_of(view: SegmentView) -> tuple[set[str], set[str]]:
    """Those with a manifest or an environment, and those near the top."""
    projects, others = set[str](), set[str]()
    for path in compress(view.files.paths, view.visible.tolist()):
        folder, _, name = path.rpartition("/")
        steps = folder.split("/")
        if _DEPENDENCY_FOLDERS.isdisjoint(steps):
            others.update((steps[0], "/".join(steps[:2])))
            if name in _MANIFESTS or name == "pyvenv.cfg":
                projects.add(folder if name in _MANIFESTS else os.path.dirname(folder))
    return projects, others


def _folders_in(view: SegmentView) -> set[str]:
    """Each with a slash at its end. One root alone is "/"."""
    paths = compress(view.files.paths, view.visible.tolist())
    inner = {view.origin.prefix + path[: path.rfind("/") + 1] for path in paths}
    return {"/"} | {each[: at + 1] for each in inner for at, letter in enumerate(each) if letter == "/"}


def _outermost(folder: str) -> tuple[bool, int, str]:
    return bool(folder), folder.count("/"), folder
