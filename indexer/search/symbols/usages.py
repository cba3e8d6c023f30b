"""The lines that use a name: code, then comments and strings, then files without a grammar.

Strict order would read every line of a word such as `the` before showing one. So once mentions far
outnumber code, those met so far are given out, and the walk through code goes on after them.
"""

from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from typing import NamedTuple, Protocol

from indexer.search.exact.boundaries import find_word
from indexer.search.exact.search import Hit, LineKey, Search
from indexer.search.symbols.outlines import FileOutline, UsageKind, outlines_of
from indexer.search.symbols.words import CallerSearch, SourceSearch

CODE, MENTIONS, TEXT = range(3)

_PREFERENCE: tuple[UsageKind, ...] = ("call", "import", "reference", "string", "comment", "text")
_CODE_KINDS = frozenset(_PREFERENCE[:3])
_MOST_BACKLOG = 250  # mentions that wait for the code to end
_FORGIVEN = 4  # mentions that each line of code takes off the backlog
_BATCH_LINES = 26
_MOST_ON_A_LINE = 200  # occurrences looked at; only minified code has more


class Position(NamedTuple):
    """Enough to go on after a usage, whatever has been edited since."""

    stage: int = CODE
    last: LineKey | None = None
    given: LineKey | None = None  # CODE: mentions up to here are given out. MENTIONS: will be; None is all
    backlog: int = 0


class Usage(NamedTuple):
    hit: Hit
    kind: UsageKind
    offset: int  # of the name in the file
    outline: FileOutline

    @property
    def place(self) -> LineKey:
        return self.hit.file.key, self.hit.line


Entries = Iterator[tuple[Position, Usage]]


class Sieve(Protocol):
    def is_done(self, hit: Hit) -> bool: ...
    def admits(self, outline: FileOutline, offset: int, kind: UsageKind) -> bool: ...


class Usages:
    """A line is one usage, of the most telling kind on it."""

    def __init__(self, search: Search, kind: UsageKind | None = None, sieve: Sieve | None = None) -> None:
        self._search, self._kind, self._sieve = search, kind, sieve
        self._source = CallerSearch(search) if kind == "call" else SourceSearch(search)
        self._word = search.matcher.query.text.encode()

    def after(self, position: Position) -> Entries:
        if position.stage != TEXT:
            yield from self._of_one_kind(position) if self._kind else self._code_first(position)
        if self._kind in (None, "text"):
            last = position.last if position.stage == TEXT else None
            for hit in SourceSearch(self._search, grammar=False).hits(last):
                offset = next(self._offsets(hit), hit.offset)
                usage = Usage(hit, "text", offset, FileOutline(self._search.snapshot, hit.file, b""))
                yield Position(TEXT, usage.place), usage

    def _of_one_kind(self, position: Position) -> Entries:
        return ((Position(CODE, usage.place), usage) for usage in self._lines(position.last))

    def _code_first(self, position: Position) -> Entries:
        stage, last, given, backlog = position
        if stage == MENTIONS:
            yield from _mentions(self._between(last, given), given)
            if given is None:
                return
            last = given
        # Mentions that earlier pages passed over are read again when their turn comes.
        passed = self._between(given, last) if last != given else iter(())
        waiting: list[Usage] = []
        for usage in self._lines(last):
            if usage.kind in _CODE_KINDS:
                backlog = max(0, backlog - _FORGIVEN)
                yield Position(CODE, usage.place, given, backlog), usage
                continue
            waiting.append(usage)
            if (backlog := backlog + 1) > _MOST_BACKLOG:
                given = usage.place
                yield from _mentions(passed, given)
                yield from _mentions(waiting, given)
                waiting, backlog = [], 0
        yield from _mentions(passed, None)
        yield from _mentions(waiting, None)

    def _between(self, after: LineKey | None, last: LineKey | None) -> Iterator[Usage]:
        return takewhile(lambda usage: last is None or usage.place <= last, self._lines(after))

    def _lines(self, after: LineKey | None) -> Iterator[Usage]:
        hits, sieve = self._source.hits(after), self._sieve
        if sieve:
            hits = (hit for hit in hits if not sieve.is_done(hit))
        while batch := list(islice(hits, _BATCH_LINES)):
            self._search.matcher.deadline.check()
            files = dict.fromkeys(hit.file for hit in batch)
            outlines = dict(zip(files, outlines_of(self._search.snapshot, files), strict=True))
            yield from filter(None, (self._usage(hit, outlines[hit.file]) for hit in batch))

    def _usage(self, hit: Hit, outline: FileOutline) -> Usage | None:
        found: dict[UsageKind | None, int] = {}
        for offset in self._offsets(hit):
            own = outline.kind_at(offset)
            is_code = own in _CODE_KINDS and self._kind in (None, own)
            if not (own and is_code and self._sieve) or self._sieve.admits(outline, offset, own):
                found.setdefault(own, offset)
        for kind in (self._kind,) if self._kind else _PREFERENCE:
            if kind in found:
                return Usage(hit, kind, found[kind], outline)
        return None

    def _offsets(self, hit: Hit) -> Iterator[int]:
        line, found = hit.text.encode() + b"\n", -1
        for _ in range(_MOST_ON_A_LINE):
            if (found := find_word(line, self._word, found + 1, len(line))) < 0:
                return
            yield hit.offset + found


def _mentions(usages: Iterable[Usage], until: LineKey | None) -> Entries:
    return ((Position(MENTIONS, each.place, until), each) for each in usages if each.kind not in _CODE_KINDS)
