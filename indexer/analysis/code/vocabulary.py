"""The ranking terms of code. A question goes through the same filter as a body."""

import re
from itertools import chain

from indexer.analysis.terms import terms

# Underscores and digits part words here, so a snake_case name is in a body only as its pieces: the
# wholes would be most of the vocabulary. Three digits are kept because they are status codes.
_WORD = re.compile(r"[^\W\d_]{2,}|\d(?<!\w\d)\d\d(?!\w)")
_ASCII_WORD = re.compile(r"[A-Za-z]{2,}|\d(?<!\w\d)\d\d(?!\w)", re.ASCII)
_CACHED_WORDS = 200_000

_FILLERS = (
    "a an and are as at be been by can do does for from has have how if in into is it its of on or so than "
    "that the their then there these this to was we were what when where which while who why will with you "
    "const def else int let return self static struct unsigned var void"
)
FILLERS = frozenset(terms(_FILLERS))
"""Words of grammar, English or a language's. They are everywhere and tell no part from another."""


class _BodyTerms(dict[str, tuple[str, ...]]):
    def __missing__(self, word: str) -> tuple[str, ...]:
        if len(self) >= _CACHED_WORDS:
            self.clear()
        found = self[word] = tuple(term for term in terms(word) if term not in FILLERS and len(term) > 1)
        return found


_terms_of = _BodyTerms().__getitem__


def body_terms(text: str) -> list[str]:
    words = (_ASCII_WORD if text.isascii() else _WORD).findall(text)
    return list(chain.from_iterable(map(_terms_of, words)))
