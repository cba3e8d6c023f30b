"""Git's view of each folder under a root: its repository, its rules, and whether it is ignored."""

import os
from dataclasses import dataclass, field

from indexer.sources.worktree.found import Problem
from indexer.sources.worktree.git import Layout, Surroundings, layout_at
from indexer.sources.worktree.ignore import Ignored, Rules
from indexer.sources.worktree.pathset import PathSet
from indexer.sources.worktree.repository import ControlFiles, Repository
from kartoteka.stamps import MAX_CONTROL_FILE
from kartoteka.system import is_real_folder, read_regular_file


@dataclass(slots=True)
class Folder:
    # From the root, and from the top of the work tree. Each ends in a slash unless it is empty.
    prefix: str
    place: str
    rules: Rules
    repository: Repository | None = None
    # The rule that ignores this folder or one above it. No rule below can undo that.
    ignored: Ignored | None = None
    # In a linked work tree that repeats the files around it.
    duplicate: bool = False
    # The pinned files under which it was found to be entered. Any other change makes us forget the folder.
    entered_with: PathSet | None = None
    children: dict[str, "Folder"] = field(default_factory=dict)

    def ignoring(self, name: str, is_folder: bool) -> Ignored | None:
        """The rule that ignores an entry, be it tracked or not."""
        if self.ignored or not self.rules.suspects([name]):
            return self.ignored
        return self.rules.ignoring(name, is_folder)

    def tracks(self, name: str) -> bool:
        """Whether the entry is a tracked file or a submodule."""
        return self.repository is not None and self.repository.tracked.has(self.place + name)

    def tracks_below(self, name: str) -> bool:
        return self.repository is not None and self.repository.tracked.has_below(self.place + name)

    def inherited_by(self, name: str) -> "Folder":
        """A subfolder, as it is if it has no ignore file and no repository of its own."""
        prefix, place = f"{self.prefix}{name}/", f"{self.place}{name}/"
        ignored = self.ignoring(name, True)
        return Folder(prefix, place, self.rules.below(name), self.repository, ignored, self.duplicate)


class Folders:
    """The folders seen so far. Rules that the watcher cannot see change are polled in `refresh`."""

    def __init__(self, root: str, ignore_rules: bool) -> None:
        self._root = root
        self.base = os.path.join(root, "")
        self._ignore_rules = ignore_rules
        self._top: Folder | None = None
        self._controls = ControlFiles()
        self._surroundings = Surroundings(root)
        self._around: Layout | None = None
        self._ignore_files_above: set[str] = set()
        # The repository around the root and the root as a plain folder, whichever have been needed.
        self._outer: dict[Layout | None, Repository] = {}
        # By prefix. They outlive the cached folders, so that a sweep starts no process.
        self._nested: dict[str, Repository] = {}
        # Prefixes with a `.git` that is no repository yet: `git init` is reported before it has finished.
        self._unfinished: set[str] = set()

    @property
    def problems(self) -> list[Problem]:
        return [
            Problem(
                prefix[:-1],
                f"In {prefix or 'the project'}, files that git tracks although an ignore rule matches them "
                f"may be missing: {repository.failure}. Check that `git ls-files` works there.",
            )
            for prefix, repository in [*(("", each) for each in self._outer.values()), *self._nested.items()]
            if repository.failure
        ]

    def top(self) -> Folder:
        if self._top is None:
            self._top = self._load_top() if self._ignore_rules else Folder("", "", Rules())
        return self._top

    def load(self, parent: Folder, name: str, has_git: bool = True, has_ignore_file: bool = True) -> Folder:
        """Reads a real subfolder's rules anew. The flags spare system calls when its listing is at hand."""
        folder = parent.children[name] = parent.inherited_by(name)
        if self._ignore_rules:
            if has_git and not folder.duplicate and (not folder.ignored or parent.tracks(name)):
                self._enter_repository(folder)
            if has_ignore_file and not folder.ignored and not folder.duplicate:
                self._add_ignore_file(folder, self.base + folder.prefix + ".gitignore")
        return folder

    def along(self, names: list[str]) -> list[Folder]:
        """The root and each folder on a way down, existing or not. Nothing is read through a link."""
        way, real = [self.top()], True
        for name in names:
            parent = way[-1]
            folder = parent.children.get(name)
            real = real and is_real_folder(self.base + parent.prefix + name)
            way.append((folder or self.load(parent, name)) if real else parent.inherited_by(name))
        return way

    def forget(self, path: str) -> None:
        """Drops what is cached at and below `path`."""
        if not path:
            self._top = None
            return
        *above, name = path.split("/")
        parent = self._top
        for step in above:
            parent = parent.children.get(step) if parent else None
        if parent:
            parent.children.pop(name, None)

    def drop_vanished_repositories(self, prefix: str) -> None:
        """Stops polling the repositories at and below `prefix` that are gone."""
        gone = [
            key
            for key, repository in self._nested.items()
            if key.startswith(prefix) and layout_at(repository.top) != repository.layout
        ]
        for key in gone:
            del self._nested[key]
        if gone:
            needed = [each.control_files for each in (*self._outer.values(), *self._nested.values())]
            self._controls.keep_only(self._ignore_files_above.union(*needed))

    def refresh(self) -> set[str]:
        """Polls the control files, and returns the paths whose standing may have changed."""
        if not self._outer:
            return set()
        changed = self._controls.changed()
        stale = self._finished_repositories()
        moved = self._surroundings.layout(anew=bool(changed)) != self._around
        failing = any(each.failure for each in (*self._outer.values(), *self._nested.values()))
        if self._top and not (changed or stale or moved or failing):
            return stale
        if moved or changed & self._ignore_files_above:
            stale.add("")
        repositories = [*(("", each) for each in self._outer.values()), *self._nested.items()]
        stale |= {prefix[:-1] for prefix, repository in repositories if repository.refresh_rules(changed)}
        for path in stale:
            self.forget(path)
        for prefix, repository in repositories:
            if before := repository.refresh_tracked(changed):
                stale |= self._retracked(prefix, repository, before)
        # Loading the top notes the repository around the root, so that a change is reported once.
        self.top()
        return {""} if "" in stale else stale

    def _finished_repositories(self) -> set[str]:
        self._unfinished = {key for key in self._unfinished if os.path.lexists(self.base + key + ".git")}
        finished = {key for key in self._unfinished if layout_at(self.base + key[:-1])}
        self._unfinished -= finished
        return {key[:-1] for key in finished}

    def _retracked(self, prefix: str, repository: Repository, before: PathSet) -> set[str]:
        """Where it matters that a file became tracked or untracked: only where a rule ignores it."""
        if not prefix and self.top().repository is not repository:
            return set()
        offset = "" if prefix else self.top().place
        stale = set()
        ways: dict[str, list[Folder]] = {}
        for place in before.differences(repository.tracked):
            if not place.startswith(offset):
                continue
            path = prefix + place.removeprefix(offset)
            folder, _, name = path.rpartition("/")
            if folder not in ways:
                ways[folder] = self.along(folder.split("/") if folder else [])
            if ways[folder][-1].ignoring(name, is_real_folder(self.base + path)):
                stale.add(_opened_or_closed(ways[folder], repository, before) or path)
        for path in stale:
            self.forget(path)
        return stale

    def _load_top(self) -> Folder:
        self._around = layout = self._surroundings.layout(anew=True)
        self._outer = {key: value for key, value in self._outer.items() if key in (None, layout)}
        self._ignore_files_above = set()
        folder = self._descend_to_root(layout) if layout else None
        if folder is None:
            plain = self._outer_repository(None)
            folder = Folder("", "", plain.rules, plain)
        self._add_ignore_file(folder, self.base + ".gitignore")
        return folder

    def _descend_to_root(self, layout: Layout) -> Folder | None:
        """The root with the rules that it inherits, or None if they ignore it."""
        repository = self._outer_repository(layout)
        folder = Folder("", "", repository.rules, repository)
        names = os.path.relpath(self._root, layout.top).split(os.sep) if layout.top != self._root else []
        for depth, name in enumerate(names):
            path = os.path.join(layout.top, *names[:depth], ".gitignore")
            self._controls.watch([path])
            self._ignore_files_above.add(path)
            self._add_ignore_file(folder, path, "../" * (len(names) - depth))
            folder = folder.inherited_by(name)
            folder.prefix = ""
            if folder.ignored:
                return None
        return folder

    def _outer_repository(self, layout: Layout | None) -> Repository:
        if layout not in self._outer:
            self._outer[layout] = Repository(layout.top if layout else self._root, layout, self._controls)
        return self._outer[layout]

    def _enter_repository(self, folder: Folder) -> None:
        top = self.base + folder.prefix[:-1]
        if not os.path.lexists(os.path.join(top, ".git")):
            return
        layout = layout_at(top)
        if layout is None:
            self._unfinished.add(folder.prefix)
        elif folder.repository and folder.repository.is_home_of(layout):
            folder.duplicate = True
        else:
            repository = self._nested.get(folder.prefix)
            if repository is None or repository.layout != layout:
                repository = self._nested[folder.prefix] = Repository(top, layout, self._controls)
            folder.repository, folder.rules = repository, repository.rules
            folder.place, folder.ignored = "", None

    def _add_ignore_file(self, folder: Folder, path: str, climb: str = "") -> None:
        # Git does not follow a `.gitignore` that is a link.
        content = read_regular_file(path, MAX_CONTROL_FILE, follow=False)
        folder.rules = folder.rules.with_file(f"{climb}{folder.prefix}.gitignore", content)


def _opened_or_closed(way: list[Folder], repository: Repository, before: PathSet) -> str | None:
    """The outermost ignored folder that gained its first tracked file or lost its last.

    It stands for the file, since only a walk of that folder gets it watched.
    """
    for folder in way:
        place = folder.place[:-1]
        ours = folder.ignored and folder.repository is repository
        if ours and before.has_below(place) != repository.tracked.has_below(place):
            return folder.prefix[:-1]
    return None
