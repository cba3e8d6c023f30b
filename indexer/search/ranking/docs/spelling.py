"""The terms of the index that a misspelt word may stand for."""

import re
from collections.abc import Iterator

from indexer.store.corpus import Corpus
from indexer.text.terms import stem

SHORTEST_WORD = 5  # nearly every shorter word is one slip away from some other word
SHORTEST_FOR_TWO_SLIPS = 8  # of the stem
_LONGEST_WORD = 30
_SURE_LETTERS = 3  # with two slips, the start of the word must be right
_ALPHABETS = {
    re.compile("[a-z]+"): "abcdefghijklmnopqrstuvwxyz",
    re.compile("[а-я]+"): "абвгдежзийклмнопрстуфхцчшщъыьэюя",
}


def nearest_term(corpus: Corpus, word: str) -> str | None:
    """The visible term fewest slips away; of several, the commonest. The word is in lower case."""
    alphabet = next((letters for script, letters in _ALPHABETS.items() if script.fullmatch(word)), None)
    if alphabet is None or not SHORTEST_WORD <= len(word) <= _LONGEST_WORD:
        return None
    for candidates in _candidates(corpus, word, alphabet):
        counted = sorted((-len(corpus.postings(term).chunks), term) for term in candidates)
        if counted and counted[0][0]:
            return counted[0][1]
    return None


def _candidates(corpus: Corpus, word: str, alphabet: str) -> Iterator[set[str]]:
    # A slip can stop the stemmer ("migraton"), so the word is mended first and stemmed after.
    stems = set(map(stem, _one_slip(word, alphabet)))
    yield {term for initial in word[:2] for known in corpus.vocabularies(initial) for term in stems & known}
    if len(own := stem(word)) >= SHORTEST_FOR_TWO_SLIPS:
        start = own[:_SURE_LETTERS]
        yield {
            term
            for known in corpus.vocabularies(own[0])
            for term in known
            if term.startswith(start) and term.isalpha() and _within(own, term, 2)
        }


def _one_slip(word: str, alphabet: str) -> Iterator[str]:
    """The first letter is rarely wrong, and changing it mostly makes another word (hosting, posting)."""
    yield word[1] + word[0] + word[2:]
    for place in range(1, len(word) + 1):
        head, tail = word[:place], word[place:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in alphabet:
            yield head + letter + tail
            yield head + letter + tail[1:]


def _within(one: str, other: str, slips: int) -> bool:
    if abs(len(one) - len(other)) > slips:
        return False
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    if not one or not other or not slips:
        return max(len(one), len(other)) <= slips
    rests = [(one[1:], other[1:]), (one[1:], other), (one, other[1:])]
    if one[:2] == other[1::-1]:
        rests.append((one[2:], other[2:]))
    return any(_within(*rest, slips - 1) for rest in rests)
