"""Which ignore rule, if any, decides about a folder's entry.

pathspec cannot do this: on 400 random sets of nested rules it differed from git 15 times, it raises on lines
that git passes over, and it tests each path by itself, where most folders here need one search in all.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from indexer.sources.worktree.ignore_syntax import Dialect, IgnoreRule, parse_rules
from indexer.text.wildcards import DEEP, mark_regex, path_regex, text_of


class _Sieve:
    """Finds the few names that some rule might ignore. It may pass too many, never too few."""

    def __init__(self, rules: Sequence[IgnoreRule]) -> None:
        tests = {rule.shape[-1]: text_of(rule.shape[-1]) for rule in rules}
        self._names = {text for text in tests.values() if text is not None}
        marks = sorted({mark_regex(test) for test, text in tests.items() if text is None})
        self._passes_all = "" in marks
        self._marks = re.compile("|".join(marks)) if marks else None

    def passed(self, names: Sequence[str], listed: str) -> set[str]:
        """`listed` is the names again, each between two slashes of its own."""
        if self._passes_all:
            return set(names)
        found = self._names.intersection(names)
        for mark in self._marks.finditer(listed) if self._marks else ():
            start = listed.rfind("/", 0, mark.start() + 1) + 1
            found.add(listed[start : listed.find("/", start)])
        return found


class _Matcher:
    """Finds the last of some rules that matches a text, by one look-up and one regex."""

    def __init__(self, rules: Sequence[IgnoreRule]) -> None:
        self._exact = {text_of(*rule.shape): rule for rule in rules}
        self._wild = [rule for rule in reversed(rules) if text_of(*rule.shape) is None]
        # The empty group that closes each alternative says which one matched.
        self._regex = re.compile("|".join(rf"{path_regex(rule.shape)}\Z()" for rule in self._wild))

    def candidates(self, text: str) -> tuple[IgnoreRule | None, ...]:
        match = self._regex.match(text)
        return self._exact.get(text), self._wild[match.lastindex - 1] if match and match.lastindex else None


class _IgnoreFile:
    """The rules of one file. Sieves and matchers are compiled when first needed: most never are."""

    def __init__(self, content: bytes, dialect: Dialect) -> None:
        self._rules = list(parse_rules(content, dialect))
        # From this depth on, the same rules apply.
        self.deepest = max((len(rule.shape) for rule in self._rules), default=0)
        self.sieve, self._matcher = cache(self._new_sieve), cache(self._new_matcher)

    def last_match(self, path: str, is_folder: bool) -> IgnoreRule | None:
        by_name = self._matcher(is_folder, False).candidates(path.rpartition("/")[2])
        return max(filter(None, by_name + self._matcher(is_folder, True).candidates(path)), default=None)

    def _new_sieve(self, depth: int) -> _Sieve:
        """For the names that lie `depth` folders below the ignore file."""
        rules = (rule for rule in self._rules if not rule.negated)
        return _Sieve([r for r in rules if not r.anchored or DEEP in r.shape or len(r.shape) == depth + 1])

    def _new_matcher(self, is_folder: bool, anchored: bool) -> _Matcher:
        rules = (rule for rule in self._rules if is_folder or not rule.folders_only)
        return _Matcher([rule for rule in rules if rule.anchored == anchored])


# Every sweep reads all ignore files again, and nearly always finds them as they were.
_parsed = lru_cache(maxsize=1024)(_IgnoreFile)


class Verdict(NamedTuple):
    """The rule that decides about an entry, and the file that it stands in."""

    source: str
    rule: IgnoreRule
    spares_tracked: bool


class IgnoreStack(NamedTuple):
    """The ignore files of one dialect that are in force in one folder, the strongest first."""

    dialect: Dialect = Dialect()
    # Each file's name and rules, and the way from its folder down to this one, each step ending in a slash.
    levels: tuple[tuple[str, _IgnoreFile, str], ...] = ()

    def with_file(self, source: str, content: bytes | None) -> "IgnoreStack":
        """These rules, overridden by a file of this folder. Only a `.rgignore` overrides a `.rgignore`."""
        if not content:
            return self
        levels = [(source, _parsed(content, self.dialect), ""), *self.levels]
        levels.sort(key=lambda level: not level[0].endswith(".rgignore"))
        return IgnoreStack(self.dialect, tuple(levels))

    def below(self, name: str) -> "IgnoreStack":
        """The rules that the subfolder `name` inherits."""
        if not self.levels:
            return self
        step = self.dialect.key(name) + "/"
        return IgnoreStack(self.dialect, tuple([(src, file, way + step) for src, file, way in self.levels]))

    def suspects(self, names: Sequence[str]) -> set[str]:
        """Those of a folder's names that a rule might ignore."""
        found: set[str] = set()
        if not self.levels:
            return found
        listed = self.dialect.key(given := f"/{'//'.join(names)}/")
        keys = names if listed == given else listed[1:-1].split("//")
        for _, file, way in self.levels:
            found |= file.sieve(min(way.count("/"), file.deepest)).passed(keys, listed)
        return found if keys is names else {name for at, name in enumerate(names) if keys[at] in found}

    def verdict(self, name: str, is_folder: bool) -> Verdict | None:
        key = self.dialect.key(name)
        for source, file, way in self.levels:
            if rule := file.last_match(way + key, is_folder):
                return Verdict(source, rule, self.dialect.git)
        return None
