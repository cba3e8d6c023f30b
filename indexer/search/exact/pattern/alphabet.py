"""RE2 made exact on any text, by writing the text in an alphabet of the pattern's own.

Characters that no part of the pattern tells apart get one ASCII code, which is a word character if
they are. RE2's classes and word boundaries are then right, and its offsets count characters.
"""

from codecs import iterdecode
from collections import defaultdict
from itertools import accumulate, pairwise
from operator import xor

import numpy as np

from indexer.search.exact.pattern.ast import Node
from indexer.search.exact.pattern.relaxing import Ranges, Relaxed, class_of, members

_WORD_CODES = bytes(code for code in range(128) if chr(code).isalnum() or chr(code) == "_")
_OTHER_CODES = bytes(range(128)).translate(None, _WORD_CODES + b"\n")
_NEWLINE, _WORD = 1, 2  # the first two bits of a signature
_PIECE_BYTES = 256 * 1024  # encoding takes twelve times as much memory


class Alphabet(Relaxed):
    def __init__(self, tree: Node, multiline: bool, end: int) -> None:
        self._sets: list[Ranges] = []
        self._word = ""
        super().__init__(tree, multiline, end)
        leading = [((ord("\n"), ord("\n")),), members(self._word, end) if self._word else ()]
        bits = {ranges: _WORD << n for n, ranges in enumerate(dict.fromkeys(self._sets), 1)}
        signatures, lengths = stretches([*leading, *bits], end)
        free = {_NEWLINE: iter(b"\n"), _WORD: iter(_WORD_CODES), 0: iter(_OTHER_CODES)}
        if not self._word:
            free[0] = iter(_OTHER_CODES + _WORD_CODES)
        codes = {each: next(free[each & (_NEWLINE | _WORD)], 0xFF) for each in dict.fromkeys(signatures)}
        self._table = np.array([codes[each] for each in signatures], np.uint8).repeat(lengths)
        if 0xFF in codes.values():  # the pattern tells too many characters apart
            self.scan = None
            return
        self.source %= tuple(
            class_of(tuple((code, code) for each, code in codes.items() if each & bit), multiline)
            for bit in map(bits.__getitem__, self._sets)
        )

    def encode(self, text: bytes) -> bytes:
        pieces = (text[start : start + _PIECE_BYTES] for start in range(0, len(text), _PIECE_BYTES))
        points = (np.frombuffer(piece.encode("utf-32-le"), "<u4") for piece in iterdecode(pieces, "utf-8"))
        return b"".join(self._table.take(piece).tobytes() for piece in points)

    def _knows_words(self, word: str) -> bool:
        self._word = self._word or word
        return word == self._word

    def _set(self, source: str) -> str:
        return self._one_of(members(source, self._end))

    def _one_of(self, ranges: Ranges) -> str:
        self._sets.append(ranges)
        return "%s"  # the codes are known only once all the sets are


def stretches(sets: list[Ranges], end: int) -> tuple[list[int], list[int]]:
    """Cuts the characters at each edge of a set. A signature has a bit for each set that holds them."""
    toggles = defaultdict(int, {0: 0, end: 0})
    for number, ranges in enumerate(sets):
        for low, high in ranges:
            toggles[low] ^= 1 << number
            toggles[high + 1] ^= 1 << number
    edges = sorted(edge for edge in toggles if edge <= end)
    signatures = accumulate((toggles[edge] for edge in edges[:-1]), xor)
    return list(signatures), [stop - start for start, stop in pairwise(edges)]
