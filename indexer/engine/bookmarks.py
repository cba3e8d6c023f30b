"""Finding a place in a text again after the text was edited. In doubt it errs towards the start."""

from itertools import accumulate, pairwise
from typing import NamedTuple
from zlib import crc32


class Bookmark(NamedTuple):
    offset: int
    rest: int  # bytes after it
    head: int  # checksums of the text before and after it
    tail: int
    seam: int  # and of the two lines that meet there; 0 if they also stand elsewhere

    @classmethod
    def at(cls, text: bytes, offset: int) -> "Bookmark":
        start = text.rfind(b"\n", 0, max(0, offset - 1)) + 1
        seam = text[start : text.find(b"\n", offset) + 1 or len(text)]
        alone = text.find(seam) == start and text.find(seam, start + 1) < 0
        view = memoryview(text)
        return cls(
            offset, len(text) - offset, crc32(view[:offset]), crc32(view[offset:]), alone * crc32(seam)
        )

    def is_intact(self, text: bytes) -> bool:
        return self._has_head(text) and len(text) == self.offset + self.rest and self._has_tail(text)

    def find(self, text: bytes) -> int | None:
        """An offset before which nothing of the old tail stands, or None if that cannot be told."""
        latest = len(text) - self.rest
        found = [latest] if self._has_tail(text) else []
        # Where lines repeat, those that move up after a deletion look like the ones that were deleted.
        if self._has_head(text) and (self.seam or latest >= self.offset):
            found.append(self.offset)
        return min(found) if found else self._find_seam(text, latest)

    def _has_head(self, text: bytes) -> bool:
        return len(text) >= self.offset and crc32(memoryview(text)[: self.offset]) == self.head

    def _has_tail(self, text: bytes) -> bool:
        return len(text) >= self.rest and crc32(memoryview(text)[len(text) - self.rest :]) == self.tail

    def _find_seam(self, text: bytes, latest: int) -> int | None:
        """A seam with less after it than before may have been moved down past unread lines."""
        lines = text.splitlines(keepends=True) if self.seam else []
        ends = zip(accumulate(map(len, lines)), pairwise(lines), strict=False)
        return next((end for end, pair in ends if end <= latest and crc32(b"".join(pair)) == self.seam), None)
