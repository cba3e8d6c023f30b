"""Choosing paths by globs, as ripgrep's `-g` does.

The last glob that matches a file decides. A file that none matches is chosen only if all globs are negated.
A folder whose last match is negated is left out with everything in it. Beyond ripgrep, a glob without
wildcards or with a final slash also chooses what lies beneath the folder it names.

wcmatch runs a regex on every path: on 80,000 paths `*.py` takes it 50 times as long as it takes here.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import chain, repeat
from operator import and_, gt, or_

from indexer.text.glob_syntax import alternatives, escape, split_globs, trimmed
from indexer.text.wildcards import DEEP, STAR, Shape, literal_runs, path_regex, shape_of, text_of

__all__ = ["Globs", "escape", "split_globs"]

_BENEATH = [DEEP, (STAR,)]


def _test_for(shapes: Sequence[Shape]) -> Callable[[Sequence[str]], Iterable[bool]]:
    """Whether each of some paths has one of the shapes. `**/*.py` and `src/**` need no regex."""
    endings: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()
    for shape in shapes:
        if shape[:-1] == [DEEP] and shape[-1][:1] == (STAR,) and (ending := text_of(shape[-1][1:])):
            endings += (ending,)
        elif shape[-2:] == _BENEATH and (folder := text_of(*shape[:-2])):
            folders += (folder + "/",)
    if len(endings) == len(shapes):
        return lambda paths: map(str.endswith, paths, repeat(endings))
    if len(folders) == len(shapes):
        return lambda paths: map(str.startswith, paths, repeat(folders))
    fullmatch = re.compile("|".join(map(path_regex, shapes))).fullmatch
    # Text that every match holds: looking for it is several times cheaper than the regex.
    needles = {max(chain(*map(literal_runs, shape)), key=len) for shape in shapes}
    needle = needles.pop() if len(needles) == 1 else ""
    return lambda paths: [needle in path and fullmatch(path) is not None for path in paths]


class _Glob:
    """One pattern, with its tests for files and for folders."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        text = trimmed(pattern)
        self.negated = text.startswith("!")
        text = text.removeprefix("!")
        folders_only = text.endswith("/")
        anchored = "/" in text.rstrip("/") or text in (".", "./", "/")
        body = re.sub(r"\A(?:\.?/|\.\Z)+", "", text).rstrip("/")
        if anchored and not body:
            body, folders_only = "**", False
        choices = alternatives(body, pattern)
        shapes = [shape_of(atoms) if anchored else [DEEP, *shape_of(atoms)] for atoms in choices]
        beneath = [
            shape + _BENEATH
            for shape, atoms in zip(shapes, choices, strict=True)
            if not self.negated and (folders_only or text_of(atoms))
        ]
        self.file = _test_for(beneath if folders_only else shapes + beneath)
        self.folder = _test_for(shapes + beneath)
        self.takes_all_below = not folders_only and all(shape[-2:] == _BENEATH for shape in shapes)
        self.starts = [literal_runs(atoms)[0] if anchored else "" for atoms in choices]


_compiled = lru_cache(maxsize=256)(_Glob)


@dataclass(unsafe_hash=True)
class Globs:
    """An ordered list of globs. An empty list chooses everything; `scope` keeps it to a file or folder."""

    patterns: tuple[str, ...]
    scope: str

    def __init__(self, patterns: Sequence[str], scope: str = "") -> None:
        self.patterns, self.scope = tuple(patterns), scope
        self._globs = [_compiled(pattern) for pattern in self.patterns if pattern.strip()]
        self._default = all(glob.negated for glob in self._globs)
        # Whether folders need a verdict of their own. `!tests/**` leaves out each file below by itself,
        # unless a later glob chooses one.
        self._prunes = any(
            glob.negated and not (glob.takes_all_below and all(later.negated for later in self._globs[at:]))
            for at, glob in enumerate(self._globs)
        )

    def matches(self, path: str) -> bool:
        """Whether the file at this relative path is chosen."""
        if self.scope and not f"{path}/".startswith(f"{self.scope}/"):
            return False
        glob = self._last(path, False)
        chosen = not glob.negated if glob else self._default
        return chosen and (not self._prunes or self._is_open(path.rpartition("/")[0]))

    def select(self, paths: Sequence[str]) -> list[bool]:
        """`matches` for each path."""
        chosen = [self._default] * len(paths)
        for number, glob in enumerate(self._globs):
            hits = glob.file(paths)
            chosen = list(map(gt if glob.negated else or_, chosen, hits) if number or glob.negated else hits)
        if scope := self.scope:
            inside = map(or_, map(str.startswith, paths, repeat(f"{scope}/")), map(scope.__eq__, paths))
            chosen = list(map(and_, chosen, inside))
        if not self._prunes:
            return chosen
        is_open = cache(self._is_open)
        return [was and is_open(path.rpartition("/")[0]) for was, path in zip(chosen, paths, strict=True)]

    def naming(self, path: str, is_folder: bool) -> str | None:
        """The last pattern that matches this file or folder, unless that one is negated."""
        glob = self._last(path, is_folder)
        return glob.pattern if glob and not glob.negated else None

    @cached_property
    def beginnings(self) -> list[str]:
        """Each chosen path starts with one of these, if there are any."""
        return [start for glob in self._globs if not glob.negated for start in glob.starts]

    def may_choose_below(self, folder: str) -> bool:
        """False only if no file below `folder` is chosen."""
        below = folder + "/"
        meeting = (each.startswith(below) or below.startswith(each) for each in self.beginnings)
        reached = self._default or any(meeting)
        return reached and self._is_open(folder)

    def _last(self, path: str, is_folder: bool) -> _Glob | None:
        for glob in reversed(self._globs):
            if any((glob.folder if is_folder else glob.file)([path])):
                return glob
        return None

    def _is_open(self, folder: str) -> bool:
        """Whether neither `folder` nor one above it is left out."""
        while folder and not ((glob := self._last(folder, True)) and glob.negated):
            folder = folder.rpartition("/")[0]
        return not folder
