"""The roots that are served at one moment, and which of them a request is answered from."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from indexer.api import KartotekaError
from indexer.api.requests import Request
from indexer.engine.root_set import RootSet
from indexer.live.runtime import Runtime
from indexer.live.workspace import Workspace
from indexer.text.decoding import compose
from indexer.text.globs import Globs, split_globs
from indexer.text.root_globs import chosen_names

_SETS_A_ROOT = 6  # on average
_MOST_CHOICES = 512

_Grant = tuple[str, ...] | None  # the globs of the roots that a caller may see


class Lineup:
    """A root that comes or goes makes another, which keeps the sets that are still right."""

    def __init__(
        self,
        workspaces: Sequence[Workspace],
        outside_libraries: Sequence[Workspace],
        left_out: Mapping[str, str],
        runtime: Runtime,
        top: Path | None,
        before: "Lineup | None" = None,
    ) -> None:
        self.workspaces, self.outside_libraries, self._left_out = workspaces, outside_libraries, left_out
        self._runtime, self._top = runtime, top
        present = {*workspaces, *outside_libraries}
        is_alike = before is not None and before.outside_libraries == outside_libraries
        older = before.sets.copy() if before and is_alike else {}
        self.sets: dict[tuple[tuple[Workspace, ...], bool], RootSet] = {
            key: each for key, each in older.items() if each.members <= present
        }
        self._chosen = lru_cache(_MOST_CHOICES)(self._choose)

    def granted(self, grant: Sequence[str] | None) -> RootSet:
        return self._set_of(self._chosen(None if grant is None else tuple(grant), ("",)), grant)

    def set_for(self, request: Request[Any]) -> RootSet:
        """Among found roots, a request that names some is answered from those alone."""
        if self._top is None or request.package:
            return self.granted(request.roots)
        grant = None if request.roots is None else tuple(request.roots)
        named = self._chosen(grant, _starts_named(request))
        return self._set_of(named, grant) if named else self.granted(grant)

    def left_out(self, grant: Sequence[str] | None) -> dict[str, str]:
        """The folders that are no roots, and why. Whether one holds a repository tells of hidden ones."""
        return dict(self._left_out) if grant is None else {}

    def _choose(self, grant: _Grant, starts: tuple[str, ...]) -> tuple[Workspace, ...]:
        names = [each.name for each in self.workspaces]
        granted = [True] * len(names) if grant is None else chosen_names(grant, names)
        return tuple(
            each
            for each, is_granted in zip(self.workspaces, granted, strict=True)
            if is_granted and _meets(compose(each.prefix), starts)
        )

    def _set_of(self, workspaces: tuple[Workspace, ...], grant: Sequence[str] | None) -> RootSet:
        if (found := self.sets.get(key := (workspaces, grant is not None))) is None:
            prefixes = {each.prefix for each in workspaces}
            libraries = [each for each in self.outside_libraries if each.prefix in prefixes]
            places = [
                *filter(None, [self._top]),
                *(each.root for each in self.workspaces if not each.is_found),
            ]
            closed = () if grant is None else places
            found = RootSet(workspaces, libraries, self._runtime, closed=closed, are_found=bool(self._top))
            self._make_room(len(workspaces))
            found = self.sets.setdefault(key, found)
        found.used_at = time.monotonic()
        return found

    def _make_room(self, roots: int) -> None:
        """A set's snapshots keep tables for ranking, which grow with its roots."""
        for key, each in sorted(self.sets.copy().items(), key=lambda item: -item[1].used_at):
            if (roots := roots + len(each.workspaces)) > _SETS_A_ROOT * len(self.workspaces):
                self.sets.pop(key, None)


def _meets(prefix: str, starts: tuple[str, ...]) -> bool:
    return prefix.startswith(starts) or any(start.startswith(prefix) for start in starts)


def _starts_named(request: Request[Any]) -> tuple[str, ...]:
    """How each path starts that the request can be about. It may admit too much, never too little."""
    own = vars(request)
    paths = [request.scope or own.get("path") or "", *request.paths, *own.get("within", ())]
    # Of a stack trace, any frame may be the one that is meant.
    if (named := list(filter(None, paths))) and not any("\n" in path or ".." in path for path in named):
        return tuple(compose(path).replace("\\", "/").removeprefix("./").rstrip("/") + "/" for path in named)
    with suppress(KartotekaError):
        typed = own.get("globs") or ""
        if starts := Globs(split_globs(typed if isinstance(typed, str) else ",".join(typed))).beginnings:
            return tuple(map(compose, starts))
    return ("",)
