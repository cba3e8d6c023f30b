"""A symbol's usages in the order of an answer, from wherever its last page ended.

Resolved uses come lazily, in the fixed order of files. Possible ones need them all to be judged, and
follow by rank. Last comes what only a search of the text finds: comments, strings and other files.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from heapq import merge
from itertools import chain, groupby
from typing import Any, cast

from indexer.analysis.code.facts.table import USE_KINDS
from indexer.search.exact.search import Hit, Search
from indexer.search.references import relations
from indexer.search.references.languages import family_of
from indexer.search.references.subtypes import Subtypes
from indexer.search.references.target import Target
from indexer.search.references.uses import RESOLVED, UNLIKELY, Reference, Uses
from indexer.search.references.verdicts import Verdict
from indexer.search.symbols.outlines import FileOutline, UsageKind
from indexer.search.symbols.usages import Position, Usages
from indexer.store.snapshot import File
from indexer.text.globs import Globs

JUDGED, WORDS = "j", "w"
State = tuple[Any, ...]
"""JUDGED, then a reference's order and its place; or WORDS, then a `Position`."""

Entries = Iterator[tuple[State, Reference]]


@dataclass
class Summary:
    """What is learnt on the way. The counts are known on the page where the resolved uses end."""

    overrides: int | None = None
    left_out: int | None = None
    possible: Counter[str] = field(default_factory=Counter)  # by receiver
    chain: relations.Chain | None = None


class Listing:
    def __init__(self, resolver: Subtypes, target: Target, search: Search, summary: Summary) -> None:
        """`search` is for the target's name, in the files that are to be listed."""
        self._resolver, self._target, self._search, self._summary = resolver, target, search, summary
        self._uses = Uses(resolver, target)

    def after(self, state: State, kind: str | None, depth: int) -> Entries:
        target, resolver = self._target, self._resolver
        if not state and target.is_method:
            self._summary.overrides = len(relations.overrides(resolver, target))
        if kind == "definition":
            return iter(())
        if kind == "implementation":
            found = resolver.sources.kept(
                (Listing, target), lambda: relations.implementations(resolver, target)
            )
            return self._following(found, state)
        if kind == "callee" or (depth > 1 and target.definitions):
            self._summary.chain = calls = relations.Chain(resolver, target, depth)
            return self._following(
                _resolved_first(calls.callees() if kind == "callee" else calls.callers()), state
            )
        if not any(target.families) or kind not in (None, *USE_KINDS):
            return self._words(state, Usages(self._search, cast(UsageKind | None, kind)))
        return self._usages(state, kind)

    def _usages(self, state: State, kind: str | None) -> Entries:
        if state[:1] != (WORDS,):
            yield from self._following(self._judged(state, kind), state)
        if kind != "call" or not self._target.name.isidentifier():
            declared = [] if kind else self._overrides() + self._lookalikes()
            sieve = _Sieve(self._uses, kind, self._search.globs, declared, self._summary)
            yield from self._words(state, Usages(self._search, cast(UsageKind | None, kind), sieve))

    def _judged(self, state: State, kind: str | None) -> Iterator[Reference]:
        uses, globs = self._uses, self._search.globs
        is_resolving = not state or not state[1]
        if is_resolving:
            resolved = uses.resolved(uses.files(globs, state[-1][0] if state else None), kind)
            lines = merge(self._overrides() if kind is None else (), resolved, key=lambda each: each.place)
            yield from (next(same) for _, same in groupby(lines, key=lambda each: each.place))
        key = Listing, self._target, globs and (globs.patterns, globs.scope), kind
        possible, left_out, receivers = self._resolver.sources.kept(key, lambda: self._rest(kind))
        if is_resolving:
            self._summary.left_out, self._summary.possible = left_out, receivers
        yield from possible

    def _rest(self, kind: str | None) -> tuple[list[Reference], int, Counter[str]]:
        files = list(self._uses.files(self._search.globs))
        possible = self._uses.possible(files, kind)
        if kind is None:
            taken = {each.place for each in self._overrides()}
            possible = [each for each in possible if each.place not in taken] + self._lookalikes()
            possible.sort(key=lambda each: (each.rank, each.place))
        return (
            possible,
            self._uses.left_out(files, kind),
            Counter(each.receiver or "(none)" for each in possible),
        )

    def _overrides(self) -> list[Reference]:
        """Those that are not among the definitions."""
        defined = {(each.outline.file, each.definition.line) for each in self._target.definitions}
        found = (
            relations.overrides(self._resolver, self._target)
            if self._target.is_method or not self._target.is_bare
            else []
        )
        return [each for each in found if (each.file, each.line) not in defined]

    def _lookalikes(self) -> list[Reference]:
        """Those on lines that have no use."""
        globs = self._search.globs
        return [
            each
            for each in ([] if self._target.is_bare else relations.lookalikes(self._resolver, self._target))
            if globs is None or globs.matches(each.file.path)
            if each.line not in self._uses.lines(each.file, None, Verdict.UNLIKELY)
        ]

    def _following(self, references: Iterable[Reference], state: State) -> Entries:
        globs = self._search.globs
        for each in references:
            own = (JUDGED, each.rank != RESOLVED, each.depth, each.rank, each.place)
            if own > state and (globs is None or globs.matches(each.file.path)):
                yield own, each

    def _words(self, state: State, usages: Usages) -> Entries:
        for position, usage in usages.after(Position(*state[1:]) if state[:1] == (WORDS,) else Position()):
            reference = Reference(usage.hit.file, usage.hit.line, usage.offset, usage.kind, UNLIKELY)
            yield (WORDS, *position), reference


class _Sieve:
    """What a search of the text adds to the uses that have been judged."""

    def __init__(
        self, uses: Uses, kind: str | None, globs: Globs | None, overrides: list[Reference], summary: Summary
    ) -> None:
        self._uses, self._kind, self._summary = uses, kind, summary
        self._overrides = {(each.file, each.line) for each in overrides}
        self._files = set(uses.files(globs))
        self._lines: dict[File, set[int]] = {}
        self._dropped: set[tuple[File, int]] = set()

    def is_done(self, hit: Hit) -> bool:
        """Whether the line is listed already, or has the name only where it has been judged."""
        file, line, text, start = hit
        if file in self._files:
            if self._uses.judged(file, start, start + len(text)) >= text.count(self._uses.target.name):
                return True
            if file not in self._lines:
                self._lines[file] = set(self._uses.lines(file, self._kind, Verdict.UNLIKELY))
        return line in self._lines.get(file, ()) or (file, line) in self._overrides

    def admits(self, outline: FileOutline, offset: int, kind: UsageKind) -> bool:
        """Whether a name in code, on a line that is not listed yet, may be the target."""
        file, family = outline.file, family_of(outline.file)
        if file in self._files and self._uses.judged(file, offset, offset + 1):
            return False
        if source := self._uses.resolver.sources.of(file):
            if declaration := source.at(offset):  # a field that no outline lists
                target = self._uses.target
                return target.is_bare and bool(target.members) and declaration not in target.declarations
            is_other = kind == "import" or not self._uses.is_kin(family)  # in an import it is a module's name
        else:
            is_other = self._uses.plain(family, outline, offset) is Verdict.OTHER
        if is_other and self._summary.left_out is not None and (file, offset) not in self._dropped:
            self._dropped.add((file, offset))
            self._summary.left_out += 1
        return not is_other


def _resolved_first(levels: Iterable[list[Reference]]) -> Iterator[Reference]:
    resolved, possible = set[object](), dict[object, Reference]()
    for each in chain.from_iterable(levels):
        if each.rank == RESOLVED:
            resolved.add(each.place)
            yield each
        else:
            possible.setdefault(each.place, each)
    yield from (each for place, each in possible.items() if place not in resolved)
