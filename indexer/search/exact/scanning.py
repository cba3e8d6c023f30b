"""The matching lines of a segment, one by one. The sieve is used only once a scan proves long."""

import math
from collections.abc import Callable, Generator, Iterator
from heapq import merge
from itertools import chain, islice

from indexer.search.exact import sifting
from indexer.search.exact.candidates import HUGE_BYTES, Run, runs_of
from indexer.search.exact.haystack import Extent
from indexer.search.exact.matcher import GiveUp, Matcher
from indexer.store.arrays import Array
from indexer.store.files import Files

_NEEDLE_GAIN = 16  # so many bytes are searched for a needle while RE2 scans one
_CHECKED_BLOCKS = 64
_FEW_WITH_NEEDLES = 256  # blocks
FEW_LINES = 200

_Stopping = Generator[Extent, None, int]
"""Returns how many blocks it has done."""


class Scan:
    def __init__(self, matcher: Matcher, files: Files, give_up: GiveUp) -> None:
        self._matcher, self._files, self._give_up = matcher, files, give_up
        self.skipped = 0  # the consumer may raise it to the end of a file: no line before it is wanted

    def lines(self, blocks: Array) -> Iterator[Extent]:
        has_needles = self._matcher.needles(True) is not None
        patience: float = sifting.SIFTED_BYTES * (_NEEDLE_GAIN if has_needles else 1)
        if len(blocks) <= sifting.FEW_BLOCKS:
            patience = math.inf
        done = yield from (self._by_needles if has_needles else self._by_runs)(blocks, patience)
        if done < len(blocks):
            yield from self._sifted(blocks[done:])

    def few_ends(self, blocks: Array) -> list[int] | None:
        """The ends of all the matching lines, if they are so few that the sieve would be slower."""
        if len(blocks) > (_FEW_WITH_NEEDLES if self._matcher.needles(True) else 1):
            return None
        scan = self._by_needles if self._matcher.needles(True) else self._by_runs
        ends = [end for _, end in islice(scan(blocks, math.inf), FEW_LINES + 1)]
        return ends if len(ends) <= FEW_LINES else None

    def _by_runs(self, blocks: Array, patience: float) -> _Stopping:
        matcher, files = self._matcher, self._files
        for run in runs_of(files, blocks, sifting.SIFTED_BYTES):
            if matcher.scanned > patience:
                return int(files.arrays["block_offsets"][blocks].searchsorted(run.start))
            yield from self._in_run(run)
            matcher.scanned += run.end - run.start
        return len(blocks)

    def _by_needles(self, blocks: Array, patience: float) -> _Stopping:
        """Most candidates hold no needle, and most queries are plain text. Neither costs a further call."""
        matcher, text, offsets = self._matcher, self._files.text, self._files.block_offsets
        kinds, seekers = self._files.block_ascii.data, dict[bool, tuple[Callable[[int, int], int], bool]]()
        for done, block in enumerate(blocks.data):
            if matcher.scanned > patience:
                return done
            if not done % _CHECKED_BLOCKS:
                matcher.deadline.check()
            start, end, ascii_only = offsets[block], offsets[block + 1], bool(kinds[block])
            if end - start > HUGE_BYTES:
                yield from self._in_run(Run(start, end, ascii_only))
                continue
            if ascii_only not in seekers:
                seekers[ascii_only] = matcher.seeker(text, ascii_only)
            seek, is_sure = seekers[ascii_only]
            matcher.scanned += (end - start) // _NEEDLE_GAIN * (end > self.skipped)
            while start < end > self.skipped and (found := seek(start, end)) >= 0:
                first = text.rfind(b"\n", start, found) + 1 or start
                if not is_sure:
                    yield from self._in_run(Run(first, end, ascii_only))
                    break
                start = text.find(b"\n", found) + 1
                yield first, start - 1
        return len(blocks)

    def _sifted(self, blocks: Array) -> Iterator[Extent]:
        for ends, runs in sifting.windows(self._matcher, self._files, blocks):
            doubtful = (chain.from_iterable(map(self._in_run, own)) for own in runs if own)
            for extent in merge(self._ending_at(ends), *doubtful):
                if extent[0] >= self.skipped:
                    yield extent

    def _ending_at(self, ends: Array) -> Iterator[Extent]:
        text, index = self._files.text, 0
        while index < len(ends):
            if (end := int(ends[index])) < self.skipped:
                index = int(ends.searchsorted(self.skipped))
                continue
            yield text.rfind(b"\n", 0, end) + 1, end
            index += 1

    def _in_run(self, run: Run) -> Iterator[Extent]:
        self._matcher.deadline.check()
        while self.skipped < run.end:
            rest = run if self.skipped <= run.start else run._replace(start=self.skipped)
            for extent in self._matcher.lines(self._files.text, rest, self._give_up):
                yield extent
                if self.skipped > extent[1]:
                    break
            else:
                return
