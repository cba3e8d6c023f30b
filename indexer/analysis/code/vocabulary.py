"""The ranking terms of a stretch of code."""

import re
from itertools import chain

from indexer.text.terms import terms

# Underscores and digits part words here, so a snake_case name is in a body only as its pieces: the
# wholes would be most of the vocabulary. Of numbers, those that may be status codes are kept.
_ONLY_LETTERS = bytes(byte if byte >= 0x80 or chr(byte).isalpha() else ord(" ") for byte in range(256))
_STATUS_CODE = re.compile(rb"[1-5](?<!\w.)\d\d(?!\w)")
_CACHED_WORDS = 200_000

_FILLERS = (
    "a an and are as at be been by can do does for from has have how if in into is it its of on or so than "
    "that the their then there these this to was we were what when where which while who why will with you "
    "const def else int let return self static struct unsigned var void"
)
FILLERS = frozenset(terms(_FILLERS))
"""Words of grammar, English or a language's. They are everywhere and tell no part from another."""


class _BodyTerms(dict[bytes, tuple[str, ...]]):
    def __missing__(self, word: bytes) -> tuple[str, ...]:
        if len(self) >= _CACHED_WORDS:
            self.clear()
        every = terms(word.decode(errors="ignore"))
        found = self[word] = tuple(term for term in every if term not in FILLERS and len(term) > 1)
        return found


_terms_of = _BodyTerms().__getitem__


def body_terms(text: bytes) -> list[str]:
    words = text.translate(_ONLY_LETTERS).split() + _STATUS_CODE.findall(text)
    return list(chain.from_iterable(map(_terms_of, words)))
