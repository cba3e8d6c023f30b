"""The ignore rules and the repository of each folder under a root."""

import os
from collections.abc import Set
from dataclasses import dataclass, field
from pathlib import Path

from indexer.sources.worktree.found import Problem
from indexer.sources.worktree.git import GitLayout, layout_around, layout_at
from indexer.sources.worktree.ignore import IgnoreStack, Verdict
from indexer.sources.worktree.pathset import PathSet
from indexer.sources.worktree.repository import ControlFiles, Repository
from kartoteka.stamps import MAX_CONTROL_FILE
from kartoteka.system import is_real_folder, read_regular_file

_RIPGREP_NAMES = frozenset({".ignore", ".rgignore"})
RULE_NAMES = _RIPGREP_NAMES | {".git", ".gitignore"}


@dataclass(slots=True)
class Folder:
    # From the root, and from the top of the work tree. Each ends in a slash unless it is empty.
    prefix: str = ""
    place: str = ""
    # Git's rules, and ripgrep's, which override them and pay no heed to repositories.
    rules: IgnoreStack = field(default_factory=IgnoreStack)
    overrides: IgnoreStack = field(default_factory=IgnoreStack)
    repository: Repository | None = None
    # The rule that ignores this folder or one above it. No rule below can undo that.
    ignored: Verdict | None = None
    # In a linked work tree that repeats the files around it.
    duplicate: bool = False
    # The pinned files under which it was found to be entered. Any other change makes us forget the folder.
    entered_with: PathSet | None = None
    children: dict[str, "Folder"] = field(default_factory=dict)

    def ignoring(self, name: str, is_folder: bool) -> Verdict | None:
        """The rule that ignores an entry, be it tracked or not."""
        verdict = self.overrides.verdict(name, is_folder) if self.overrides.levels else None
        if not (verdict or self.ignored) and self.rules.suspects([name]):
            verdict = self.rules.verdict(name, is_folder)
        return verdict if verdict and not verdict.rule.negated else self.ignored

    def excluding(self, name: str, is_folder: bool) -> Verdict | None:
        """`ignoring`, unless the rule is git's and the entry is tracked or holds a file that is."""
        verdict = self.ignoring(name, is_folder)
        if verdict and verdict.spares_tracked and self.repository:
            return None if self.repository.tracks(self.place + name, is_folder) else verdict
        return verdict

    def inherited_by(self, name: str, suspect: bool = True) -> "Folder":
        """A subfolder, as it is if it has no ignore file and no repository of its own."""
        prefix, place = f"{self.prefix}{name}/", f"{self.place}{name}/"
        rules, overrides = self.rules.below(name), self.overrides.below(name)
        ignored = self.ignoring(name, True) if suspect else None
        return Folder(prefix, place, rules, overrides, self.repository, ignored, self.duplicate)


class Folders:
    """The folders seen so far. Rules that the watcher cannot see change are polled in `refresh`."""

    def __init__(self, root: Path, ignore_rules: bool) -> None:
        self._root = root
        self.base = os.path.join(root, "")
        self._ignore_rules = ignore_rules
        self._top: Folder | None = None
        self._controls = ControlFiles()
        # The control files whose change means that a folder is to be read anew, each with that folder.
        self._triggers: dict[str, str] = {}
        self._around: GitLayout | None = None
        # By top and layout. They outlive the cached folders, so that a sweep starts no process.
        self._repositories: dict[tuple[str, GitLayout | None], Repository] = {}

    @property
    def problems(self) -> list[Problem]:
        return [
            Problem(
                folder,
                f"In {folder + '/' if folder else 'the project'}, files that git tracks although an ignore "
                f"rule matches them may be missing: {repository.failure}. "
                "Check that `git ls-files` works there.",
            )
            for (folder, _), repository in self._repositories.items()
            if repository.failure
        ]

    def top(self) -> Folder:
        if self._top is None:
            self._top = self._load_top() if self._ignore_rules else Folder()
        return self._top

    def load(self, parent: Folder, name: str, present: Set[str] = RULE_NAMES, suspect: bool = True) -> Folder:
        """Reads a real subfolder's rules anew. A walk knows its rule files, and if it may be ignored."""
        folder = parent.children[name] = parent.inherited_by(name, suspect)
        if self._ignore_rules and not folder.duplicate:
            if ".git" in present and not parent.excluding(name, True):
                self._enter_repository(folder)
            if not folder.ignored:
                self._add_gitignore(folder, self.base + folder.prefix, folder.prefix, ".gitignore" in present)
            for file in present & _RIPGREP_NAMES:
                self._add_override(folder, self.base + folder.prefix + file, folder.prefix + file)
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
        *above, name = path.split("/")
        parent = self._top
        for step in above:
            parent = parent.children.get(step) if parent else None
        if parent:
            parent.children.pop(name, None)

    def drop_vanished_repositories(self, prefix: str) -> None:
        """Stops polling the repositories at and below `prefix` that are gone."""
        for folder, layout in list(self._repositories):
            if folder and f"{folder}/".startswith(prefix) and layout_at(self.base + folder) != layout:
                gone = self._repositories.pop((folder, layout))
                needed = (each.control_files for each in self._repositories.values())
                for path in {gone.index, *gone.control_files}.difference(*needed):
                    self._controls.pop(path, None)

    def refresh(self) -> set[str]:
        """Polls the control files, and returns the folders whose files' standing may have changed."""
        changed = self._controls.changed()
        stale = {self._triggers.pop(path) for path in changed & self._triggers.keys()}
        if changed and layout_around(str(self._root)) != self._around:
            stale.add("")
        for (folder, _), repository in list(self._repositories.items()):
            if (changed or repository.failure) and self._has_changed(folder, repository, changed):
                stale.add(folder)
        for folder in stale:
            self.forget(folder)
        if "" in stale:
            self.top()  # notes the repository around the root, so that a change is reported once
        return stale

    def polled(self) -> set[str] | None:
        """None while a git command that failed is to be tried again."""
        return None if any(each.failure for each in self._repositories.values()) else set(self._controls)

    def _has_changed(self, folder: str, repository: Repository, changed: set[str]) -> bool:
        """That a file became tracked or untracked matters only where a rule ignores it, which is rare."""
        new_rules, retracked = repository.refresh_rules(changed), repository.refresh_tracked(changed)
        offset = "" if folder else self.top().place
        places = (place.removeprefix(offset) for place in retracked if place.startswith(offset))
        paths = (f"{folder}/{place}".lstrip("/").split("/") for place in places)
        return new_rules or any(
            self.along(names[:-1])[-1].ignoring(names[-1], is_real_folder(self.base + "/".join(names)))
            for names in paths
        )

    def _load_top(self) -> Folder:
        way = [*reversed(self._root.parents), self._root]
        self._around = layout = layout_around(str(self._root))
        nearer = way[way.index(Path(layout.top)) :] if layout else way
        self._controls.watch(str(above / sign) for above in nearer for sign in (".git", ".git/HEAD"))
        self._repositories = {
            key: each for key, each in self._repositories.items() if key[0] or key[1] in (None, layout)
        }
        folder = (layout and self._descend_to_root(layout)) or self._outer(None)
        self._add_gitignore(folder, self.base, "")
        for depth, above in enumerate(way):
            folder.overrides = folder.overrides.below(above.name)
            for file in _RIPGREP_NAMES:
                self._add_override(folder, str(above / file), "../" * (len(way) - 1 - depth) + file)
        return folder

    def _descend_to_root(self, layout: GitLayout) -> Folder | None:
        """The root with git's rules that it inherits, or None if they ignore it."""
        folder = self._outer(layout)
        names = self._root.relative_to(layout.top).parts
        for depth, name in enumerate(names):
            above = os.path.join(layout.top, *names[:depth], "")
            self._poll(above + ".gitignore", "")
            self._add_gitignore(folder, above, "../" * (len(names) - depth))
            folder = folder.inherited_by(name)
            if folder.ignored:
                return None
        folder.prefix = ""
        return folder

    def _outer(self, layout: GitLayout | None) -> Folder:
        repository = self._repository("", layout)
        return Folder(rules=repository.rules, repository=repository)

    def _repository(self, folder: str, layout: GitLayout | None) -> Repository:
        if (folder, layout) not in self._repositories:
            top = layout.top if layout else str(self._root)
            self._repositories[folder, layout] = Repository(top, layout, self._controls)
        return self._repositories[folder, layout]

    def _enter_repository(self, folder: Folder) -> None:
        path = folder.prefix[:-1]
        if not os.path.lexists(f"{self.base}{path}/.git"):
            return
        if not layout_at(self.base + path):  # `git init` is reported before it has finished
            self._poll(f"{self.base}{path}/.git/HEAD", path)
        layout = layout_at(self.base + path)
        if layout and folder.repository and folder.repository.is_home_of(layout):
            folder.duplicate = True
        elif layout:
            folder.repository = self._repository(path, layout)
            folder.rules, folder.place, folder.ignored = folder.repository.rules, "", None

    def _add_gitignore(self, folder: Folder, at: str, shown_as: str, present: bool = True) -> None:
        # Git does not follow a `.gitignore` that is a link.
        content = read_regular_file(at + ".gitignore", MAX_CONTROL_FILE, follow=False) if present else None
        if content is None and folder.repository:
            content = folder.repository.absent_rules(folder.place)
        folder.rules = folder.rules.with_file(shown_as + ".gitignore", content)

    def _add_override(self, folder: Folder, path: str, shown_as: str) -> None:
        # Ripgrep follows links, and no watcher sees their targets.
        if not path.startswith(self.base) or os.path.islink(path):
            self._poll(path, folder.prefix[:-1])
        folder.overrides = folder.overrides.with_file(shown_as, read_regular_file(path, MAX_CONTROL_FILE))

    def _poll(self, path: str, folder: str) -> None:
        self._controls.watch([path])
        self._triggers[path] = folder
