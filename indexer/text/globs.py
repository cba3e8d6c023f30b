"""Choosing paths by globs, as ripgrep's `-g` does.

The last glob that matches a file decides. A file that none matches is chosen only if all globs are negated.
A folder whose last match is negated is left out with everything in it. Beyond ripgrep, a glob without
wildcards or with a final slash also chooses what lies beneath the folder it names.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby, repeat

from indexer.text.glob_syntax import alternatives, escape, split_globs, trimmed
from indexer.text.wildcards import DEEP, SLASH, STAR, Segment, leading_text, path_regex, segments_of, text_of

__all__ = ["Globs", "escape", "split_globs"]


class _Test:
    """Whether a path has one of several shapes. The common ones are tested without a regex."""

    def __init__(self, shapes: Sequence[list[Segment]]) -> None:
        self._suffixes = tuple(filter(None, map(_suffix, shapes)))
        self._prefixes = tuple(filter(None, map(_prefix, shapes)))
        others = [shape for shape in shapes if not _suffix(shape) and not _prefix(shape)]
        self._regex = re.compile("|".join(map(path_regex, others))) if others else None
        # Text that every match of the regex holds: looking for it is several times cheaper than the regex.
        needles = set(map(_needle, others))
        self._needle = needles.pop() if len(needles) == 1 else ""

    def one(self, path: str) -> bool:
        if path.endswith(self._suffixes) or path.startswith(self._prefixes):
            return True
        return self._regex is not None and self._needle in path and self._regex.fullmatch(path) is not None

    def many(self, paths: Sequence[str]) -> list[bool]:
        suffixes, prefixes, regex, needle = self._suffixes, self._prefixes, self._regex, self._needle
        if regex and not suffixes and not prefixes:
            return [needle in path and regex.fullmatch(path) is not None for path in paths]
        if not regex and not prefixes:
            return list(map(str.endswith, paths, repeat(suffixes)))
        if not regex and not suffixes:
            return list(map(str.startswith, paths, repeat(prefixes)))
        return list(map(self.one, paths))


def _suffix(shape: list[Segment]) -> str | None:
    """`.py` for `**/*.py`."""
    return text_of(shape[1][1:]) if len(shape) == 2 and shape[0] == DEEP and shape[1][:1] == (STAR,) else None


def _prefix(shape: list[Segment]) -> str | None:
    """`src/` for `src/**`."""
    if shape[-2:] != [DEEP, (STAR,)]:
        return None
    return text_of([token for segment in shape[:-2] for token in (*segment, SLASH)])


def _needle(shape: list[Segment]) -> str:
    runs = (run for segment in shape for _, run in groupby(segment, lambda token: not token.text))
    return max(("".join(token.text for token in run) for run in runs), key=len, default="")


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
        shapes = [segments_of(tokens) if anchored else [DEEP, *segments_of(tokens)] for tokens in choices]
        beneath = [
            [*shape, DEEP, (STAR,)]
            for shape, tokens in zip(shapes, choices, strict=True)
            if not self.negated and (folders_only or text_of(tokens))
        ]
        self.file = _Test(beneath if folders_only else shapes + beneath)
        self.folder = _Test(shapes + beneath)
        self.takes_all_below = not folders_only and all(shape[-2:] == [DEEP, (STAR,)] for shape in shapes)
        self.starts = [leading_text(tokens) if anchored else "" for tokens in choices]


_compiled = lru_cache(maxsize=256)(_Glob)


class Globs:
    """An ordered list of globs. An empty list chooses everything."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self.patterns = tuple(patterns)
        self._globs = [_compiled(pattern) for pattern in self.patterns if pattern.strip()]
        self._default = all(glob.negated for glob in self._globs)
        # Whether folders need a verdict of their own. `!tests/**` leaves out each file below by itself,
        # unless a later glob chooses one.
        self._prunes = any(
            glob.negated and not (glob.takes_all_below and all(later.negated for later in self._globs[at:]))
            for at, glob in enumerate(self._globs)
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Globs) and self.patterns == other.patterns

    def __hash__(self) -> int:
        return hash(self.patterns)

    def __repr__(self) -> str:
        return f"Globs({list(self.patterns)!r})"

    def matches(self, path: str) -> bool:
        """Whether the file at this relative path is chosen."""
        glob = self._last(path, False)
        chosen = not glob.negated if glob else self._default
        return chosen and (not self._prunes or self._is_open(path.rpartition("/")[0], {"": True}))

    def select(self, paths: Sequence[str]) -> list[bool]:
        """`matches` for each path."""
        chosen = [self._default] * len(paths)
        for number, glob in enumerate(self._globs):
            hits = glob.file.many(paths)
            if glob.negated:
                chosen = [was and not hit for was, hit in zip(chosen, hits, strict=True)]
            else:
                chosen = [was or hit for was, hit in zip(chosen, hits, strict=True)] if number else hits
        if not self._prunes:
            return chosen
        known = {"": True}
        return [
            was and (known.get(folder := path.rpartition("/")[0]) or self._is_open(folder, known))
            for was, path in zip(chosen, paths, strict=True)
        ]

    def naming(self, path: str, is_folder: bool) -> str | None:
        """The last pattern that matches this file or folder, unless that one is negated."""
        glob = self._last(path, is_folder)
        return glob.pattern if glob and not glob.negated else None

    def may_choose_below(self, folder: str) -> bool:
        """False only if no file below `folder` is chosen."""
        if not self._is_open(folder, {"": True}):
            return False
        folder += "/"
        starts = (start for glob in self._globs if not glob.negated for start in glob.starts)
        return self._default or any(start.startswith(folder) or folder.startswith(start) for start in starts)

    def _last(self, path: str, is_folder: bool) -> _Glob | None:
        for glob in reversed(self._globs):
            if (glob.folder if is_folder else glob.file).one(path):
                return glob
        return None

    def _is_open(self, folder: str, known: dict[str, bool]) -> bool:
        """Whether neither `folder` nor one above it is left out. `known` remembers the answers."""
        unknown = []
        while folder not in known:
            unknown.append(folder)
            folder = folder.rpartition("/")[0]
        is_open = known[folder]
        for below in reversed(unknown):
            is_open = known[below] = is_open and not ((glob := self._last(below, True)) and glob.negated)
        return is_open
