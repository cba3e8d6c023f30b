"""Stretches of a text by whole arrays, and a text with some of them cut out."""

from collections.abc import Collection
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.analysis.code.findings import Candidate, Findings, Range
from indexer.analysis.model import named

Offsets = NDArray[Any]
Mask = NDArray[np.bool_]

_SPANS = ("comments", "strings", "imports", "decorators", "modifiers")


class Ranges(NamedTuple):
    """In order, and never overlapping."""

    starts: Offsets
    ends: Offsets

    def only(self, chosen: Mask | Offsets) -> "Ranges":
        return Ranges(self.starts[chosen], self.ends[chosen])

    def hold(self, offsets: Offsets) -> Mask:
        held: Mask = self.starts.searchsorted(offsets, "right") > self.ends.searchsorted(offsets, "right")
        return held

    def pairs(self) -> list[Range]:
        return list(zip(self.starts.tolist(), self.ends.tolist(), strict=True))


def matched(pieces: list[bytes], stride: int) -> Ranges:
    """Where a pattern's first group lies, given what its `split` made. The group is the whole match."""
    sizes = np.fromiter(map(len, pieces[1::stride]), np.intp, len(pieces) // stride)
    ends = np.add.accumulate(np.fromiter(map(len, pieces[::stride]), np.intp, len(sizes)) + sizes)
    return Ranges(ends - sizes, ends)


class Excerpt:
    """A text with one space in place of each cut. No cut is empty."""

    def __init__(self, whole: bytes, cuts: Ranges) -> None:
        starts, self._ends = cuts
        kept = zip([0, *self._ends.tolist()], [*starts.tolist(), len(whole)], strict=True)
        self.text = b" ".join([whole[start:end] for start, end in kept])
        self._shifts = np.zeros(len(starts) + 1, np.intp)
        self._resumes = self._ends - np.add.accumulate(self._ends - starts - 1, out=self._shifts[1:])

    def inward(self, offsets: Offsets) -> Offsets:
        """Of places that are not inside a cut."""
        own: Offsets = offsets - self._shifts[self._ends.searchsorted(offsets, "right")]
        return own

    def outward(self, offsets: Offsets) -> Offsets:
        whole: Offsets = offsets + self._shifts[self._resumes.searchsorted(offsets, "right")]
        return whole


def restore(inner: Findings, found: Findings, *excerpts: Excerpt) -> None:
    """Adds what was found in an excerpt, at its places in the whole. The innermost excerpt comes first."""
    if not (inner.candidates or inner.calls or any(getattr(inner, kind) for kind in _SPANS)):
        return
    candidates, spans = inner.candidates.values(), [kind for kind in _SPANS if getattr(inner, kind)]
    columns: list[Collection[int]] = [
        *([each.start for each in candidates], [each.end for each in candidates], inner.candidates),
        *([each.body_start or 0 for each in candidates], inner.calls, inner.not_calls),
        *([n for span in getattr(inner, kind) for n in span] for kind in spans),
    ]
    offsets = np.fromiter(chain.from_iterable(columns), np.intp)
    for excerpt in excerpts:
        offsets = excerpt.outward(offsets)
    rest = iter(offsets.tolist())
    starts, ends, names, bodies, calls, not_calls, *edges = [
        list(islice(rest, len(each))) for each in columns
    ]
    rows = [
        (start, end, each.kind, each.name, name, each.body_start and body)
        for each, start, end, name, body in zip(candidates, starts, ends, names, bodies, strict=True)
    ]
    found.candidates.update(zip(names, named(Candidate, rows), strict=True))
    found.calls += calls
    found.not_calls.update(not_calls)
    for kind, own in zip(spans, edges, strict=True):
        getattr(found, kind).extend(zip(own[::2], own[1::2], strict=True))
