"""The ranking terms of a stretch of code."""

import re
import string
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice

from indexer.text.terms import CACHED_WORDS, compound_terms, terms

# Underscores and digits part words here, so a snake_case name is in a body only as its pieces: the
# wholes would be most of the vocabulary. Of numbers, those that may be status codes are kept.
_ONLY_LETTERS = bytes(byte if byte >= 0x80 or chr(byte).isalpha() else ord(" ") for byte in range(256))
_STATUS_CODE = re.compile(rb"[1-5](?<!\w.)\d\d(?!\w)")
# Each starts with a byte that the regex engine can skip to, and so finds only a compound's end:
# X-Forwarded-For, utf-8, sha256, 3.11. Dotted names are left out, as snake_case ones are.
_HYPHENATED_END = re.compile(rb"-(?<=[A-Za-z\d]-)[A-Za-z\d]++(?:-[A-Za-z\d]++)*+")
_NUMBERED_END = re.compile(
    rb"\d(?:(?<=[A-Za-z]{2}\d)\d{0,3}+(?![a-z\d])|(?<!\d\d)\d?(?:\.\d\d?+(?!\d)){1,3}+)"
)
_LETTERS = string.ascii_letters.encode()
_START_BYTES = 24
_MOST_COMPOUNDS = 32  # of each kind in a chunk; more are a table of numbers

_FILLERS = (
    "a an and are as at be been by can do does for from has have how if in into is it its of on or so than "
    "that the their then there these this to was we were what when where which while who why will with you "
    "const def else int let return self static struct unsigned var void"
)
FILLERS = frozenset(terms(_FILLERS))
"""Words of grammar, English or a language's. They are everywhere and tell no chunk from another."""


@lru_cache(CACHED_WORDS)
def _terms_of(word: bytes) -> tuple[str, ...]:
    return tuple(
        term for term in terms(word.decode(errors="ignore")) if term not in FILLERS and len(term) > 1
    )


def body_terms(text: bytes) -> list[str]:
    words = text.translate(_ONLY_LETTERS).split() + _STATUS_CODE.findall(text)
    return [*chain.from_iterable(map(_terms_of, words)), *_whole_terms(text)]


def _whole_terms(text: bytes) -> Iterator[str]:
    for pattern in (_HYPHENATED_END, _NUMBERED_END):
        for end in islice(pattern.finditer(text), _MOST_COMPOUNDS):
            before = text[max(0, end.start() - _START_BYTES) : end.start()]
            start = b"" if b"." in end[0] else before[len(before.rstrip(_LETTERS + b"0123456789")) :]
            if not start[:1].isdigit():  # arithmetic, a date or a hexadecimal number
                yield from compound_terms((start + end[0]).decode())
