"""Long scans: candidate blocks go through the sieve on all cores, and what it leaves open to the matcher."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from indexer.search.exact.candidates import HUGE_BYTES, Run, runs_of
from indexer.search.exact.matcher import GiveUp, Matcher
from indexer.search.exact.threads import ahead
from indexer.store.arrays import Array, run_starts
from indexer.store.files import Files

PIECE_BYTES = 2 * 1024 * 1024  # with less, threads mostly wait for each other; with more, for memory
SIFTED_BYTES = 64 * 1024  # in less, the matcher is done before the sieve is ready
_WINDOW_PIECES = 8
FEW_BLOCKS = 8  # and in these, unless it is ready
_SHARED_BLOCKS = 128  # fewer are sifted before another thread has woken
_NONE = np.empty(0, np.intp)


class Part(NamedTuple):
    """Blocks that are sifted together. The parts of a window interleave, and windows follow one another."""

    window: int
    blocks: Array
    ascii: bool


class _Sifted(NamedTuple):
    window: int
    ends: Array  # of lines that match
    runs: list[Run]  # that may hold others


def sizes_of(files: Files, blocks: Array) -> Array:
    offsets = files.arrays["block_offsets"]
    sizes: Array = offsets[blocks + 1] - offsets[blocks]
    return sizes


def parts_of(matcher: Matcher, files: Files, blocks: Array, *, growing: bool) -> Iterator[Part]:
    """A search that may stop early starts with small windows. A huge block is a part of its own."""
    if len(blocks) > FEW_BLOCKS and not matcher.sieve.matches_ascii:
        blocks = blocks[~files.block_ascii[blocks]]
    sizes = sizes_of(files, blocks)
    ends, first = sizes.cumsum(dtype=np.intp), 0
    while first < len(blocks):
        reach = min(max(PIECE_BYTES // 4, matcher.scanned), PIECE_BYTES * _WINDOW_PIECES)
        stop = int(ends.searchsorted(ends[first] + reach, "right")) if growing else len(blocks)
        matcher.scanned += int(sizes[first:stop].sum())
        own, huge = blocks[first:stop], sizes[first:stop] > HUGE_BYTES
        for ascii_only in (False, True):
            alike = files.block_ascii[own] == ascii_only
            yield from (Part(first, each, ascii_only) for each in own[alike & huge].reshape(-1, 1))
            yield from (
                Part(first, each, ascii_only)
                for each in pieces_of(own[alike & ~huge], sizes[first:stop][alike & ~huge])
            )
        first = stop


def pieces_of(items: Array, sizes: Array) -> Iterator[Array]:
    firsts = run_starts(sizes.cumsum() // PIECE_BYTES).nonzero()[0].tolist()
    return (items[first:stop] for first, stop in pairwise([*firsts, len(items)]))


def windows(matcher: Matcher, files: Files, blocks: Array) -> Iterator[tuple[Array, Sequence[list[Run]]]]:
    """For each, the ends of lines that match, and lists of the runs that may hold others. All in order."""
    parts = parts_of(matcher, files, blocks, growing=True)
    sift = partial(_sift, matcher, files)
    sifted = ahead(sift, parts) if len(blocks) > _SHARED_BLOCKS else map(sift, parts)
    for _, window in groupby(sifted, itemgetter(0)):
        _, ends, runs = zip(*window, strict=True)
        yield np.sort(np.concatenate(ends)), runs


def matching_ends(matcher: Matcher, files: Files, part: Part, give_up: GiveUp) -> Array:
    """The end of each matching line, in order."""
    _, ends, runs = _sift(matcher, files, part)
    found: list[int] = []
    for run in runs:
        matcher.deadline.check()
        found += (end for _, end in matcher.lines(files.text, run, give_up))
    return np.array(found, np.intp) if runs else ends


def _sift(matcher: Matcher, files: Files, part: Part) -> _Sifted:
    matcher.deadline.check()
    offsets, sifted = files.arrays["block_offsets"], None
    starts, stops = offsets[part.blocks], offsets[part.blocks + 1]
    if stops[0] - starts[0] <= HUGE_BYTES:
        sifted = matcher.sieve.lines(files.text, starts, stops, ascii_only=part.ascii)
    if not sifted:
        return _Sifted(part.window, _NONE, matcher.narrowed(files.text, runs_of(files, part.blocks)))
    ends, exact = sifted
    if exact:
        return _Sifted(part.window, ends, [])
    before = partial(files.text.rfind, b"\n", 0)
    return _Sifted(part.window, _NONE, [Run(before(end) + 1, end + 1, part.ascii) for end in ends.tolist()])
