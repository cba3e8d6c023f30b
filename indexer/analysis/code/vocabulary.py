"""The ranking terms of a stretch of code."""

import re
from functools import lru_cache
from itertools import chain

from indexer.text.terms import CACHED_WORDS, terms

# Underscores and digits part words here, so a snake_case name is in a body only as its pieces: the
# wholes would be most of the vocabulary. Of numbers, those that may be status codes are kept.
_ONLY_LETTERS = bytes(byte if byte >= 0x80 or chr(byte).isalpha() else ord(" ") for byte in range(256))
_STATUS_CODE = re.compile(rb"[1-5](?<!\w.)\d\d(?!\w)")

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
    return list(chain.from_iterable(map(_terms_of, words)))
