"""Word boundaries in UTF-8 text, told from single bytes wherever they are ASCII."""

import regex

from indexer.store.arrays import Buffer

_WORD_CHARACTER = regex.compile(r"\w")
_CHARACTER_BYTES = 4

IN_WORD, BEYOND_ASCII = 1, 2
BYTE_KINDS = [IN_WORD * bool(_WORD_CHARACTER.match(chr(byte))) for byte in range(128)] + [BEYOND_ASCII] * 128


def stands_alone(text: Buffer, start: int, end: int) -> bool:
    """Whether no word character touches this stretch."""
    before = text[max(0, start - _CHARACTER_BYTES) : start].decode(errors="ignore")[-1:]
    after = text[end : end + _CHARACTER_BYTES].decode(errors="ignore")[:1]
    return not _WORD_CHARACTER.search(before + after)
