"""The ranking terms of a stretch of code."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from indexer.analysis.prose import Lexicon, Prose
from indexer.text.terms import Memo, compound_terms, run_terms, terms

# Underscores part words here, so a snake_case name is in a body only as its pieces: the wholes would be
# most of the vocabulary. So do dots. Of numbers, those that may be status codes are kept.
_ONLY_WORDS = bytes(n if n >= 0x80 or chr(n).isalnum() or chr(n) == "-" else ord(" ") for n in range(256))
_ONLY_LETTERS = bytes(n if n >= 0x80 or chr(n).isalpha() else ord(" ") for n in range(256))
_STATUS_CODE = re.compile(rb"(?<![^-])[1-5]\d\d(?![^-])")
# X-Forwarded-For, utf-8; sha256. One that starts with a digit is arithmetic, a date or a hexadecimal number.
_HYPHENATED = re.compile(rb"(?<![A-Za-z\d])(?<![A-Za-z\d]-)[A-Za-z][A-Za-z\d]*+(?:-[A-Za-z\d]++)++")
_NUMBERED_END = re.compile(rb"(?<=[A-Za-z]{2})\d{1,4}+(?![a-z\d])")
_START = re.compile(rb"(?<![A-Za-z\d])[A-Za-z][A-Za-z\d]*+\Z")
# 3.11. It starts at the dot, which the regex engine can skip to.
_VERSION_END = re.compile(rb"\.(?<=\d\.)(?<!\d\d\d\.)\d\d?+(?!\d)(?:\.\d\d?+(?!\d)){0,2}+")
_MOST_VERSIONS = 32  # in a chunk; more are a table of numbers
_LONGEST_COMPOUND = 80

_FILLERS = (
    "a an and are as at be been by can do does for from has have how if in into is it its of on or so than "
    "that the their then there these this to was we were what when where which while who why will with you "
    "const def else int let return self static struct unsigned var void"
)
FILLERS = frozenset(terms(_FILLERS))
"""Words of grammar, English or a language's. They are everywhere and tell no chunk from another."""


def _terms_of(word: bytes) -> tuple[str, ...]:
    if word.isalpha() or (letters := word.translate(_ONLY_LETTERS)) == word:
        found = run_terms(word.decode()) if word.isascii() else terms(word.decode(errors="ignore"))
        return tuple([term for term in found if term[1:] and term not in FILLERS])
    pieces = chain.from_iterable(map(_known.__getitem__, letters.split()))
    if len(word) > _LONGEST_COMPOUND or (word[:1].isdigit() and len(word) > len("404") and b"-" not in word):
        return tuple(pieces)
    compounds = _HYPHENATED.findall(word) if b"-" in word else []
    for end in _NUMBERED_END.finditer(word):
        compounds += _START.findall(word, 0, end.end())
    wholes = chain.from_iterable(compound_terms(each.decode()) for each in compounds)
    return (*pieces, *map(bytes.decode, _STATUS_CODE.findall(word)), *wholes)


_known = Memo(_terms_of)
_LEXICON = Lexicon(_ONLY_WORDS, _known.__getitem__)


def body_terms(text: bytes) -> Prose:
    return Prose(_LEXICON, text, list(_versions(text)) if _VERSION_END.search(text) else ())


def _versions(text: bytes) -> Iterator[str]:
    for end in islice(_VERSION_END.finditer(text), _MOST_VERSIONS):
        major = text[max(0, end.start() - 2) : end.start()]
        yield from compound_terms(((major if major.isdigit() else major[1:]) + end[0]).decode())
