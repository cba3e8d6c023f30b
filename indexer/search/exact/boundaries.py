"""Word boundaries in UTF-8 text, told from single bytes wherever they are ASCII."""

import regex

from indexer.store.arrays import Buffer
from indexer.text.byte_search import byte_search

WORD = regex.compile(r"\w+")
_CHARACTER_BYTES = 4

IN_WORD, BEYOND_ASCII = 1, 2
BYTE_KINDS = [IN_WORD * bool(WORD.match(chr(byte))) for byte in range(128)] + [BEYOND_ASCII] * 128


def stands_alone(text: Buffer, start: int, end: int) -> bool:
    """Whether no word character touches this stretch."""
    before = text[max(0, start - _CHARACTER_BYTES) : start].decode(errors="ignore")[-1:]
    after = text[end : end + _CHARACTER_BYTES].decode(errors="ignore")[:1]
    return not WORD.search(before + after)


def find_word(text: Buffer, word: bytes, position: int, end: int) -> int:
    """Where the word next stands alone, or -1. The text goes on after it, if only with a line end."""
    find = byte_search(text)
    while (found := find(word, position, end)) >= 0:
        after = found + len(word)
        sides = BYTE_KINDS[text[after]] | (BYTE_KINDS[text[found - 1]] if found else 0)
        if not sides or (sides == BEYOND_ASCII and stands_alone(text, found, after)):
            return found
        position = found + 1
    return -1
