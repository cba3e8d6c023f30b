"""From nested comments, strings and imports to ranges that never overlap."""

from itertools import pairwise
from operator import itemgetter

from indexer.analysis.code.findings import Findings
from indexer.analysis.model import Span, SpanKind, named

_Region = tuple[int, int, SpanKind | None]  # None is code


def flatten(found: Findings, size: int, offset: int) -> list[Span]:
    """The innermost region decides, except that an import's quoted path is part of the import."""
    spans: list[tuple[int, int, SpanKind]] = []
    enclosing: list[tuple[int, SpanKind | None]] = []
    position = 0

    def advance(to: int, kind: SpanKind | None) -> None:
        nonlocal position
        if to > size:
            to = size
        if to > position:
            if kind:
                spans.append((offset + position, offset + to, kind))
            position = to

    for (start, negated_end, kind), (following, _, _) in pairwise([*_regions(found), (size, 0, None)]):
        while enclosing and enclosing[-1][0] <= start:
            advance(*enclosing.pop())
        if kind and not enclosing and start < -negated_end <= following <= size:  # alone, as most are
            position = -negated_end
            spans.append((offset + start, offset + position, kind))
            continue
        outer = enclosing[-1][1] if enclosing else None
        if kind is None or (kind != outer and (outer, kind) != ("import", "string")):
            advance(start, outer)
            enclosing.append((-negated_end, kind))
    while enclosing:
        advance(*enclosing.pop())
    return named(Span, spans)


def _regions(found: Findings) -> list[_Region]:
    """In file order; the ends are negated so that an outer region sorts first."""
    regions: list[_Region] = [(start, -end, "import") for start, end in found.imports]
    regions += [(start, -end, "comment") for start, end in found.comments]
    regions += [(start, -end, "string") for start, end in found.strings]
    regions += [(start, -end, None) for start, end in found.interpolations]
    regions.sort(key=itemgetter(0, 1))
    return regions
