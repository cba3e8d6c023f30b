"""From a path as people, models and editors write it to an indexed file, or to why there is none."""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from indexer.api import KartotekaError, Role
from indexer.api.sizes import some_of
from indexer.engine.source import Folder, Source
from indexer.live.workspace import Reads
from indexer.sources.worktree.found import SKIP_REASONS
from indexer.sources.worktree.sandbox import shown
from indexer.store.snapshot import File, SegmentView, Snapshot
from indexer.text.decoding import compose

_FIRST_NAME = re.compile(r"(?:\.[/\\]+)*([^/\\]+)[/\\]*(.*)", re.DOTALL)
# app.py:12, app.py:12-30, app.py:12:5, app.py#L12-L30, app.py::Cart::total
_WITH_SUFFIX = re.compile(
    r"(?P<path>.+?)(?:(?::|#L)(?P<start>[1-9]\d{0,8})(?:-L?(?P<end>[1-9]\d{0,8})|:\d+)?"
    r"|::(?P<symbol>\w[\w.:]{0,200}))",
    re.DOTALL,
)
_MOST_NAMESAKES = 3
_MOST_ROOTS_NAMED = 12
_LONGEST_NAME = 1000

NO_ROOT = "No repository is served to you yet. Ask the server's owner."


class Target(NamedTuple):
    file: File
    start_line: int | None = None
    end_line: int | None = None
    symbol: str | None = None
    function: str | None = None  # that a stack frame names


class Place(NamedTuple):
    path: str
    start_line: int | None = None
    end_line: int | None = None
    symbol: str | None = None


def split_place(given: str) -> Place:
    """A path, and the lines or the name after it."""
    if not (match := _WITH_SUFFIX.fullmatch(given)):
        return Place(given)
    start, end = (int(number) if number else None for number in match.group("start", "end"))
    return Place(match["path"], start, end, match["symbol"])


class Resolver:
    def __init__(self, source: Source, role: Role) -> None:
        self._source, self._role = source, role
        self.complete = True  # whether a file that the snapshot lacks is known not to be indexed

    def locate(self, given: str) -> tuple[Folder, str]:
        """A user's path as its root and the path below it, or `path_outside_project`."""
        workspaces = self._source.folders
        if len(workspaces) == 1 and not workspaces[0].prefix:
            return workspaces[0], workspaces[0].resolve(self._role, given)
        # macOS often stores an accent apart from its letter, and people type them as one.
        named, name, rest = {compose(each.prefix): each for each in workspaces}, "", given
        while len(name) < _LONGEST_NAME and (parts := _FIRST_NAME.fullmatch(rest)):
            name, rest = name + compose(f"{parts[1]}/"), parts[2]
            if root := named.get(name):
                return root, root.resolve(self._role, rest or ".")
        if os.path.isabs(given) or given.startswith("file:"):
            for workspace in workspaces:
                with suppress(KartotekaError):
                    return workspace, workspace.resolve(self._role, given)
        first = "/" + compose(given.replace("\\", "/").removeprefix("./").partition("/")[0]) + "/"
        names = some_of(sorted(named, key=lambda prefix: first not in f"/{prefix}"), _MOST_ROOTS_NAMED)
        outside = os.path.isabs(given) or given.startswith(("..", "file:"))
        raise KartotekaError(
            "path_outside_project" if outside else "not_found",
            f"{given!r} is in none of the served roots. "
            + (f"Start the path with a root's name: {names}" if names else NO_ROOT),
        )

    def _group(self, given: str) -> str | None:
        """Its path, if it is the start of roots' names, as `org` is of `org/name`, and `.` of all."""
        if given in (".", "./"):
            return ""
        if not (folders := self._source.folders) or not folders[0].prefix:
            return None
        start = compose(given.replace("\\", "/").removeprefix("./").rstrip("/") + "/")
        prefixes = (each.prefix for each in folders if compose(each.prefix[:-1]).startswith(start))
        return next(("/".join(each.split("/")[: start.count("/")]) for each in prefixes), None)

    def whole_path(self, given: str) -> str:
        """As answers spell it, whether or not anything is there."""
        if (group := self._group(given)) is not None:
            return group
        workspace, below = self.locate(given)
        return (workspace.prefix + below).rstrip("/")

    def reads(self, given: str) -> Reads:
        """Whether a path is one that `target` may take this for."""
        meant = set()
        for text in {given, split_place(given).path}:
            with suppress(KartotekaError):
                workspace, path = self.locate(text)
                meant.add(shown(workspace.prefix + path))
        return meant.__contains__

    def folder(self, snapshot: Snapshot, given: str) -> str | None:
        """Its path, if it is a root, or holds one or an indexed file."""
        if (group := self._group(given)) is not None:
            return group
        workspace, below = self.locate(given)
        path = (workspace.prefix + below).rstrip("/")
        return path if not below or snapshot.has_folder(path) else None

    def folder_if_any(self, snapshot: Snapshot, given: str) -> str | None:
        """For a text that may be no path of the project, such as a stack frame."""
        with suppress(KartotekaError):
            return self.folder(snapshot, given)
        return None

    def file(self, snapshot: Snapshot, given: str) -> File:
        if self._group(given) is not None:
            raise _is_a_folder(given)
        workspace, path = self.locate(given)
        if file := snapshot.file(workspace.prefix + path):
            return file
        if skip := snapshot.skip_reason(workspace.prefix + path):
            raise KartotekaError("not_indexed", f"{given!r} is not indexed. {SKIP_REASONS[skip]}")
        if snapshot.has_folder(workspace.prefix + path):
            raise _is_a_folder(given)
        # The answer names the path as given: where a link to a hidden file leads is hidden too.
        if os.path.lexists(workspace.root / path) and (rule := self.rule_against(workspace, path)):
            raise KartotekaError("not_indexed", f"{given!r} is not indexed. {rule}")
        if not os.path.isdir(workspace.root):
            raise KartotekaError(
                "not_found",
                f"The folder {shown(workspace.root.name)} is gone. It is served again when it is back.",
            )
        if not self.complete:
            raise KartotekaError(
                "not_indexed", f"The index is still being built and has no {given!r} yet. Try again shortly."
            )
        raise KartotekaError(
            "not_found", f"There is no file {given!r}. Find its path with list_project_files."
        )

    def scope(self, snapshot: Snapshot, given: str, searched: Reads) -> str:
        """The path of the file or folder that a search is kept to. An error names only `searched` files."""
        if (folder := self.folder(snapshot, given)) is not None:
            return folder
        try:
            return self.file(snapshot, given).path
        except KartotekaError as error:
            if error.code != "not_found" or not os.path.isdir(self.locate(given)[0].root):
                raise
        ending = "/" + given.replace("\\", "/").strip("/")
        paths = (path for path in snapshot.paths() if ending in f"/{path}" and searched(path))
        meant = sorted(
            {path[: at + len(ending) - 1] for path in paths if (at := f"/{path}/".find(f"{ending}/")) >= 0}
        )
        if meant:
            remedy = f"A path starts at the root: {', '.join(meant[:_MOST_NAMESAKES])}."
        elif "*" in given:
            remedy = "path is taken literally; a pattern goes in file_glob."
        else:
            remedy = "Find it with list_project_files."
        raise KartotekaError("not_found", f"There is no file or folder {given!r}. {remedy}")

    def rule_against(self, workspace: Folder, path: str) -> str | None:
        """What keeps a path out of the index, unless the role must not learn of the path."""
        if workspace.hides(self._role, path):
            return None
        return workspace.why_not(path + "/" * os.path.isdir(workspace.root / path))

    def target(self, snapshot: Snapshot, given: str) -> Target:
        """A path may have lines or a name after it, but a file that really has such a name comes first."""
        try:
            return Target(self.file(snapshot, given))
        except KartotekaError as error:
            if error.code != "not_found" or (place := split_place(given)).path == given:
                raise _with_namesakes(error, snapshot, given) from None
        try:
            return Target(self.file(snapshot, place.path), *place[1:])
        except KartotekaError as error:
            raise _with_namesakes(error, snapshot, place.path) from None


def _is_a_folder(given: str) -> KartotekaError:
    return KartotekaError(
        "invalid_argument", f"{given!r} is a folder. List its files with list_project_files."
    )


def namesakes(snapshot: Snapshot, name: str) -> list[File]:
    """The visible files of this name, in the fixed order."""
    files = (File(view, n) for view in snapshot.views for n in view.derived(_by_name).get(name, ()))
    return sorted(files, key=lambda file: file.key)


def _by_name(view: SegmentView) -> dict[str, list[int]]:
    numbers: dict[str, list[int]] = {}
    for number in view.visible.nonzero()[0].tolist():
        numbers.setdefault(view.paths[number].rpartition("/")[2], []).append(number)
    return numbers


def _with_namesakes(error: KartotekaError, snapshot: Snapshot, path: str) -> KartotekaError:
    if error.code != "not_found":
        return error
    paths = [file.path for file in namesakes(snapshot, re.split(r"[/\\]", path)[-1])]
    if not paths:
        return error
    listed = ", ".join(paths[:_MOST_NAMESAKES]) + ", and more" * (len(paths) > _MOST_NAMESAKES)
    return KartotekaError("not_found", f"{error.message.removesuffix('.')}. Files of that name: {listed}.")
