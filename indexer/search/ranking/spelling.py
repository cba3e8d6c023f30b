"""What a misspelt word or name may stand for."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

import numpy as np

from indexer.search.ranking.excerpts import focus
from indexer.search.ranking.top import top_matches
from indexer.store.corpus import Corpus
from indexer.text.stop_words import STOP_WORDS
from indexer.text.terms import STEM_MARK, STOP_TERMS, stem, word_terms, words

SHORTEST_WORD = 5  # nearly every shorter word is one edit away from some other word
SHORTEST_FOR_TWO_EDITS = 8  # of the stem
_LONGEST_WORD = 30
_SURE_LETTERS = 3  # with two edits, the start of the word must be right
_MOST_LOST_LETTERS = 2  # an edit and an ending
_CHUNKS_READ = 3
_LEAST_LIKENESS = 0.7
_ALPHABETS = {
    re.compile("[a-z]+"): "abcdefghijklmnopqrstuvwxyz",
    re.compile("[а-я]+"): "абвгдежзийклмнопрстуфхцчшщъыьэюя",
}


def nearest(name: str, names: Iterable[str], least: float = _LEAST_LIKENESS) -> list[str]:
    """The names most like one, whatever their case and underscores."""
    matcher = SequenceMatcher(b=_plain(name), autojunk=False)
    scored = []
    for other in set(names):
        matcher.set_seq1(_plain(other))
        if matcher.quick_ratio() >= least and (likeness := matcher.ratio()) >= least:
            scored.append((-likeness, other))
    return [other for _, other in sorted(scored)]


def is_near_stop_word(word: str) -> bool:
    return not STOP_WORDS.isdisjoint(_one_edit_away(word))


def correct(corpus: Corpus, word: str) -> tuple[str, str] | None:
    """The commonest of the visible terms fewest edits from a folded word, and how the texts spell it."""
    for candidates in _candidates(corpus, word):
        counts = {term: len(corpus.postings(term).chunks) for term in candidates - STOP_TERMS}
        for _, term in sorted((-count, term) for term, count in counts.items() if count):
            spelling = _spelling(corpus, term, word)
            # Too many words have a short stem: one edit makes "hosted" a form of "hot".
            if len(term) >= SHORTEST_WORD or len(spelling) >= len(word) - _MOST_LOST_LETTERS:
                return term, spelling
    return None


def _candidates(corpus: Corpus, word: str) -> Iterator[set[str]]:
    # A mistake can stop the stemmer ("migraton"), so the word is mended first and stemmed after.
    if mended := set(_one_edit_away(word)):
        yield corpus.terms_among(set(map(stem, mended)))
        if len(own := stem(word)) >= SHORTEST_FOR_TWO_EDITS:
            yield set(filter(str.isalpha, corpus.terms_within(own, 2, _SURE_LETTERS)))


def _one_edit_away(word: str) -> Iterator[str]:
    """The first letter is rarely wrong, and changing it mostly makes another word (hosting, posting)."""
    alphabet = next((letters for script, letters in _ALPHABETS.items() if script.fullmatch(word)), None)
    if alphabet and SHORTEST_WORD <= len(word) <= _LONGEST_WORD:
        yield word[1] + word[0] + word[2:]
        for place in range(1, len(word) + 1):
            head, tail = word[:place], word[place:]
            yield head + tail[1:]
            yield head + tail[1:2] + tail[:1] + tail[2:]
            for letter in alphabet:
                yield head + letter + tail
                yield head + letter + tail[1:]


def _spelling(corpus: Corpus, term: str, typed: str) -> str:
    """A term is a stem; of the words that give it where it is commonest, the most like the typed one."""
    postings = corpus.postings(term)
    best = top_matches(corpus, np.bincount(postings.chunks, postings.counts), _CHUNKS_READ)
    text = " ".join(f"{own.label} {focus(own.text(), {term: 1})}" for own in map(corpus.chunk, best.tolist()))
    spellings = (word.lower() for word in words(text) if word_terms(word) == (term,))
    return next(iter(nearest(typed, spellings, 0)), term.rstrip(STEM_MARK))


def _plain(name: str) -> str:
    return name.replace("_", "").casefold()
