"""The uses of a target in code, a file at a time."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache
from heapq import merge
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from indexer.analysis.code.facts import table
from indexer.analysis.code.symbols import reference_key
from indexer.search.exact.boundaries import find_word
from indexer.search.exact.search import LineKey
from indexer.search.references.languages import FAMILY, family_of
from indexer.search.references.plain import is_filed, plain_verdict
from indexer.search.references.sources import Source
from indexer.search.references.subtypes import Subtypes
from indexer.search.references.target import Target, words_of
from indexer.search.references.verdicts import Verdict, constructs, verdict_on
from indexer.search.symbols.outlines import FileOutline, UsageKind, outline_of
from indexer.sources.worktree.tiers import FileKey
from indexer.store.snapshot import File
from indexer.text.globs import Globs

# Read backwards: a sign, then up to two names, each perhaps with brackets.
_RECEIVER = re.compile(
    rb"\s*+(?:\.[?!]{0,2}|>-|::)\s*+((?:\)[^()]*+\(|\][^][]*+\[)?[\w$\x80-\xff]++(?:\.[\w$\x80-\xff]++)?)?"
)
_ARGUMENTS = re.compile(r"(?<=[(\[]).*(?=[)\]])", re.DOTALL)
_RECEIVER_BYTES = 120
_NEAR_BYTES = 4096  # counting line ends from the last use beats counting them from the start of a block
_OFFSET = attrgetter("offset")
_KIND_MASK = 2**table.KIND_BITS - 1
_CALL = table.USE_KINDS.index("call")

RESOLVED, NAMED_ALIKE, NEAR, ELSEWHERE, UNLIKELY = range(5)
"""Ranks. A possible use is likelier if its receiver is named like the target's type, or its file knows it."""


class Use(NamedTuple):
    """They sort the surest first, and then the most telling kind."""

    verdict: Verdict
    kind: int  # in USE_KINDS
    offset: int


class Reference(NamedTuple):
    """A line of an answer."""

    file: File
    line: int
    offset: int
    kind: str
    rank: int = RESOLVED
    receiver: str = ""  # of a possible use
    depth: int = 1
    via: str = ""  # beyond the first level of a chain: the function on the level before

    @property
    def place(self) -> LineKey:
        return self.file.key, self.line


class Uses:
    def __init__(self, resolver: Subtypes, target: Target) -> None:
        self.resolver, self.target, self._sources = resolver, target, resolver.sources
        self._names = self._sources.kept((Uses, target), self._spellings)
        self._judged: dict[File, list[Use]] = {}

    def _spellings(self) -> list[str]:
        names = [self.target.name, *sorted(each.name for each in self.target.constructed)]
        members = {each.name for each in self.target.members if not each.is_type}
        is_exported = len(self.target.members) < len(self.target.declarations)
        own = (
            self.resolver.spellings(name) if is_exported or name not in members else [name] for name in names
        )
        return list(dict.fromkeys(name for each in own for name in each))

    def files(self, globs: Globs | None, start: FileKey | None = None) -> Iterator[File]:
        keys = ((name, [reference_key(name), table.local_key(name)]) for name in self._names)
        files = merge(
            *(self._sources.files(own, name, globs, start) for name, own in keys), key=lambda file: file.key
        )
        return (file for file, _ in groupby(files))

    def judged(self, file: File, start: int, end: int) -> int:
        """How many uses lie between two offsets."""
        uses = self.in_file(file)
        return bisect_left(uses, end, key=_OFFSET) - bisect_left(uses, start, key=_OFFSET)

    def in_file(self, file: File) -> list[Use]:
        """In the order of their offsets, each once."""
        if (uses := self._judged.get(file)) is None:
            uses = self._judged[file] = self._sources.kept(
                (Uses, self.target, file), lambda: self._judge(file)
            )
        return uses

    def _judge(self, file: File) -> list[Use]:
        self.resolver.deadline.check()
        source = self._sources.of(file)
        uses = sorted(self._of_facts(source) if source else self._of_text(file), reverse=True)
        best = {use.offset: use for use in uses}
        return [best[offset] for offset in sorted(best)]

    def is_kin(self, family: str | None) -> bool:
        return family is None or not self.target.families.isdisjoint((family, None))

    def _of_facts(self, source: Source) -> Iterator[Use]:
        target, is_kin = self.target, self.is_kin(FAMILY[source.language])
        for name in self._names:
            for term, places in source.table.uses(name):
                verdict = verdict_on(self.resolver, target, source, term) if is_kin else Verdict.OTHER
                is_made = verdict and target.constructed and constructs(self.resolver, target, source, term)
                for place in [int(each, 16) for each in places.split(",")]:
                    kind = place & _KIND_MASK
                    own = Verdict.RESOLVED if is_made and kind == _CALL else verdict
                    if own is Verdict.RESOLVED or name == target.name:
                        yield Use(own, kind, place >> table.KIND_BITS)

    def _of_text(self, file: File) -> Iterator[Use]:
        """Only those that the index knows of. The others are found with comments and strings."""
        outline, name, family = outline_of(self._sources.snapshot, file), self.target.name, family_of(file)
        text, word, found = file.view.files.text, name.encode(), file.offset - 1
        while (found := find_word(text, word, found + 1, file.offset + file.size)) >= 0:
            offset = found - file.offset
            if is_filed(name, family, outline, offset, kind := outline.kind_at(offset)):
                yield Use(self.plain(family, outline, offset), table.USE_KINDS.index(kind), offset)

    def plain(self, family: str | None, outline: FileOutline, offset: int) -> Verdict:
        self.resolver.deadline.check()
        if not self.is_kin(family):
            return Verdict.OTHER
        return plain_verdict(self.target, family, outline, offset) if family else Verdict.UNLIKELY

    def lines(self, file: File, kind: str | None, worst: Verdict) -> dict[int, Use]:
        """The best use on each line."""
        best: dict[int, Use] = {}
        text, base, line, counted = file.view.files.text, file.offset, 0, -_NEAR_BYTES
        for use in self.in_file(file):
            if use.verdict <= worst and is_of_kind(use, kind):
                is_near = use.offset - counted < _NEAR_BYTES
                line = (
                    line + text[base + counted : base + use.offset].count(b"\n")
                    if is_near
                    else file.line_at(use.offset)
                )
                best[line], counted = min(best.get(line, use), use), use.offset
        return best

    def resolved(self, files: Iterable[File], kind: str | None) -> Iterator[Reference]:
        for file in files:
            for line, use in self.lines(file, kind, Verdict.RESOLVED).items():
                yield Reference(file, line, use.offset, table.USE_KINDS[use.kind])

    def possible(self, files: Iterable[File], kind: str | None) -> list[Reference]:
        """The likeliest first."""
        found, words = [], self.target.words
        is_alike = cache(lambda receiver: not words.isdisjoint(words_of(receiver.rpartition(".")[2])))
        for file in files:
            self.resolver.deadline.check()
            lines = [each for each in self.lines(file, kind, Verdict.UNLIKELY).items() if each[1].verdict]
            usual = NEAR if lines and self._is_near(file) else ELSEWHERE
            for line, (verdict, own_kind, offset) in lines:
                receiver = receiver_at(file, offset)
                rank = (
                    NAMED_ALIKE if is_alike(receiver) else usual if verdict is Verdict.POSSIBLE else UNLIKELY
                )
                found.append(Reference(file, line, offset, table.USE_KINDS[own_kind], rank, receiver))
        return sorted(found, key=lambda each: each.rank)

    def _is_near(self, file: File) -> bool:
        target, source = self.target, self._sources.of(file)
        if file.path.rpartition("/")[0] in target.folders:
            return True
        return bool(source) and any(source and source.table.uses(own.name) for own in target.owners[:3])

    def left_out(self, files: Iterable[File], kind: str | None) -> int:
        uses = (use for file in files for use in self.in_file(file))
        return sum(use.verdict is Verdict.OTHER and is_of_kind(use, kind) for use in uses)


def is_of_kind(use: Use, kind: UsageKind | str | None) -> bool:
    return kind is None or table.USE_KINDS[use.kind] == kind


def receiver_at(file: File, offset: int) -> str:
    """The end of what stands before a member's name: `request.session`, `create()`. Else it is empty."""
    end = file.offset + offset
    found = _RECEIVER.match(file.view.files.text[max(file.offset, end - _RECEIVER_BYTES) : end][::-1])
    if found is None:
        return ""
    text = (found[1] or b"").decode("latin-1")[::-1].encode("latin-1").decode(errors="ignore")
    return _ARGUMENTS.sub("", text) if text.endswith((")", "]")) else text or "(...)"
