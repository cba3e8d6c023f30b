"""Which ignore rule, if any, decides about a folder's entry."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from indexer.sources.worktree.ignore_syntax import Rule, as_git_sees, parse_rules
from indexer.text.wildcards import DEEP, SLASH, mark_regex, path_regex, text_of


class _Sieve:
    """Finds the few names that some rule might ignore. It may pass too many, never too few.

    One search over all of a folder's names costs far less than a test of each name.
    """

    def __init__(self, rules: Sequence[Rule]) -> None:
        tests = {rule.segments[-1]: text_of(rule.segments[-1]) for rule in rules}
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


class _LastMatch:
    """The last of some rules that matches a text, by one look-up and one regex."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._exact: dict[str, Rule] = {}
        self._wild: list[Rule] = []
        for rule in rules:
            text = text_of([token for segment in rule.segments for token in (SLASH, *segment)])
            if text is None:
                self._wild.append(rule)
            else:
                self._exact[text[1:]] = rule
        # The empty group that closes each alternative says which one matched.
        alternatives = (rf"{path_regex(rule.segments)}\Z()" for rule in reversed(self._wild))
        self._regex = re.compile("|".join(alternatives) or "(?!)")

    def of(self, text: str) -> Rule | None:
        match = self._regex.match(text)
        wild = self._wild[-match.lastindex] if match and match.lastindex else None
        return _later(self._exact.get(text), wild)


def _later(one: Rule | None, other: Rule | None) -> Rule | None:
    return one if other is None or (one and one.line > other.line) else other


class RuleSet:
    """The rules of one ignore file. Matchers are compiled when first needed: most never are."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self._sieves: dict[int, _Sieve] = {}
        self._matchers: dict[bool, tuple[_LastMatch, _LastMatch]] = {}

    def sieve(self, depth: int) -> _Sieve:
        """For the names that lie `depth` folders below the ignore file."""
        depth = min(depth, self._deepest)
        if depth not in self._sieves:
            self._sieves[depth] = _Sieve([rule for rule in self._rules if _may_ignore_at(rule, depth)])
        return self._sieves[depth]

    def last_match(self, path: str, is_folder: bool) -> Rule | None:
        if is_folder not in self._matchers:
            rules = [rule for rule in self._rules if is_folder or not rule.folders_only]
            self._matchers[is_folder] = (
                _LastMatch([rule for rule in rules if not rule.anchored]),
                _LastMatch([rule for rule in rules if rule.anchored]),
            )
        by_name, by_path = self._matchers[is_folder]
        return _later(by_name.of(path.rpartition("/")[2]), by_path.of(path))

    @cached_property
    def _deepest(self) -> int:
        """From this depth on, the same rules apply."""
        return max((len(rule.segments) for rule in self._rules), default=0)


def _may_ignore_at(rule: Rule, depth: int) -> bool:
    return not rule.negated and (
        not rule.anchored or DEEP in rule.segments or len(rule.segments) == depth + 1
    )


# Every sweep reads all ignore files again, and nearly always finds them as they were.
@lru_cache(maxsize=1024)
def _rule_set(content: bytes, ignore_case: bool) -> RuleSet:
    return RuleSet(parse_rules(content, ignore_case))


class Ignored(NamedTuple):
    """A rule, and the file that it stands in."""

    source: str
    rule: Rule


class _Level(NamedTuple):
    source: str
    rules: RuleSet
    # From the ignore file's folder down to the folder in question, with a final slash unless empty.
    way: str


class Rules(NamedTuple):
    """All the rules in force in one folder, the strongest file first."""

    ignore_case: bool = False
    levels: tuple[_Level, ...] = ()

    def with_file(self, source: str, content: bytes | None) -> "Rules":
        """These rules, overridden by an ignore file that applies from this folder down."""
        if not content:
            return self
        level = _Level(source, _rule_set(content, self.ignore_case), "")
        return Rules(self.ignore_case, (level, *self.levels))

    def below(self, name: str) -> "Rules":
        """The rules that the subfolder `name` inherits."""
        step = as_git_sees(name, self.ignore_case) + "/"
        levels = [_Level(source, rules, way + step) for source, rules, way in self.levels]
        return Rules(self.ignore_case, tuple(levels))

    def suspects(self, names: Sequence[str]) -> set[str]:
        """Those of a folder's names that are worth a call of `ignoring`."""
        keys, listed = names, f"/{'//'.join(names)}/"
        if self.ignore_case or not listed.isascii():
            listed = as_git_sees(listed, self.ignore_case)
            keys = listed[1:-1].split("//")
        found: set[str] = set()
        for _, rules, way in self.levels:
            found |= rules.sieve(way.count("/")).passed(keys, listed)
        return (
            found if keys is names else {name for name, key in zip(names, keys, strict=False) if key in found}
        )

    def ignoring(self, name: str, is_folder: bool) -> Ignored | None:
        """The rule that ignores this entry, if one does."""
        key = as_git_sees(name, self.ignore_case)
        for source, rules, way in self.levels:
            if rule := rules.last_match(way + key, is_folder):
                return None if rule.negated else Ignored(source, rule)
        return None
