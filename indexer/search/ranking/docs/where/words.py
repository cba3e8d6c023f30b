"""Clauses on the fields of prose: `text`, `title` and `heading`.

The postings have stems and no positions. They settle a word; for a phrase or a pattern they name the
passages that may match, and those are read. No expansion is cut off, so no hidden term counts.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from fnmatch import translate
from functools import partial
from string import ascii_lowercase, digits

import numpy as np

from indexer.analysis.documents.chunks import readable, unpack_document, without_extension
from indexer.deadline import Deadline
from indexer.search.ranking.bm25 import BODY, CONTEXT, NAME, PATH
from indexer.search.ranking.docs.pages import PageTable
from indexer.store.arrays import Array, Mask
from indexer.store.snapshot import File
from indexer.store.where import Clause, is_within
from indexer.store.where_syntax import refuse, shown
from indexer.text.terms import CJK_RUN, STEM_MARK, folded, stem, word_terms, words

LONGEST_FUZZY = 40

_CYRILLIC = "абвгдежзийклмнопрстуфхцчшщъыьэюя"
_PATTERN_WORD = re.compile(r"[\w*?]+")


class Prose:
    def __init__(self, table: PageTable, field: str) -> None:
        self._table, self._corpus, self._field = table, table.corpus, field

    def pages(self, clause: Clause) -> Mask:
        if clause.kind == "fuzzy":
            return self._fuzzy(clause)
        if clause.kind == "pattern":
            return self._pattern(_PATTERN_WORD.findall(folded(clause.text)) or ["*"])
        if len(clause.text) == 1 and CJK_RUN.match(clause.text):
            return self._pattern([f"*{clause.text}*"])
        asked = _sequence(clause.text)
        passages = np.logical_and.reduce([self._passages([term]) for term in asked or [""]])
        if len(asked) == 1:
            return self._held(passages, [asked[0]])
        return self._read(passages, lambda text: _has_phrase(_sequence(text), asked, clause.distance))

    def _fuzzy(self, clause: Clause) -> Mask:
        word, sure = folded(clause.text), clause.sure
        if len(words(word)) != 1 or len(word) > LONGEST_FUZZY:
            refuse(
                f"{shown(clause.text)} cannot be fuzzy: that takes one word of up to {LONGEST_FUZZY} letters"
            )
        # A slip can stop the stemmer, so the word is mended first and stemmed after.
        near = {stem(word), *(map(stem, _one_edit_away(word, sure)) if clause.distance else ())}
        if clause.distance > 1:
            own = stem(word)
            near.update(term for term in self._vocabulary(own[:sure]) if is_within(term, own, 2))
        return self._held(self._passages(near), near)

    def _pattern(self, patterns: list[str]) -> Mask:
        """Patterns of words that follow each other, as in `max-a*`."""
        if patterns == ["*"]:
            return self._held(self._everywhere(), [])
        passages = np.logical_and.reduce([self._candidates(pattern) for pattern in patterns])
        matchers = [
            re.compile(translate(f"*{each}" if CJK_RUN.match(each) else each)).match for each in patterns
        ]
        needle = max(re.split(r"[*? ]", " ".join(patterns)), key=len)

        def has(text: str) -> bool:
            own = words(text) if needle in (text := folded(text)) else []
            starts = (place for place in range(len(own) - len(matchers) + 1) if matchers[0](own[place]))
            return any(all(match(own[at]) for at, match in enumerate(matchers, start)) for start in starts)

        return self._read(passages, has)

    def _candidates(self, pattern: str) -> Mask:
        """A word's stem starts like the word, but may be shorter than the prefix, or end in other letters."""
        start = re.split(r"[*?]", pattern)[0]
        if not start.isalpha() or CJK_RUN.search(start):
            return self._everywhere()
        starts = [start[:end] for end in range(1, min(len(start), LONGEST_FUZZY) + 1)]
        shorter = (each + ending for each in starts for ending in ("", STEM_MARK, "i", "e", "ie", "le"))
        return self._passages({*shorter, *self._vocabulary(start)})

    def _everywhere(self) -> Mask:
        table = self._table
        mask: Mask = table.visible[table.page_of] & (table.opens_page if self._field == "title" else True)
        if self._field == "heading":
            mask &= np.concatenate([mask[:0], *(own.lengths[:, NAME] > 0 for own in self._corpus.chunks)])
        return mask

    def _vocabulary(self, start: str) -> Iterator[str]:
        """Some are not visible, and have no postings."""
        yield from (term for term in self._table.listed if term.startswith(start))
        for chunks in self._corpus.chunks:
            # No UTF-8 text holds the byte 0xFF.
            for number in range(*(bisect_left(chunks.terms, start.encode() + end) for end in (b"", b"\xff"))):
                Deadline.current().check()
                yield chunks.terms[number].decode()

    def _passages(self, terms: Iterable[str]) -> Mask:
        """Those that have one of the terms in the field. A title is its page's first passage's."""
        table, found = self._table, np.zeros(self._corpus.size, np.bool_)
        for term in terms:
            chunks, fields, *_ = self._corpus.postings(term)
            found[chunks[self._in_field(chunks, fields)]] = True
            if self._field != "heading":
                found[table.page_starts[table.listed.get(term, [])]] = True
        return found

    def _in_field(self, chunks: Array, fields: Array) -> Mask:
        is_title = (fields == CONTEXT) & self._table.opens_page[chunks]
        own: Mask = fields == NAME
        if self._field == "text":
            own |= is_title | (fields == BODY)
        elif self._field == "title":
            own = is_title | (fields == PATH)
        return own

    def _held(self, passages: Mask, terms: Iterable[str]) -> Mask:
        """The index has a page's other names beside its title, so a title is read."""
        if self._field == "title":
            return self._read(passages, partial(_has_term, frozenset(terms)))
        held: Mask = np.bincount(self._table.page_of[passages], minlength=self._table.count) > 0
        return held

    def _read(self, passages: Mask, has: Callable[[str], bool]) -> Mask:
        found = np.zeros(self._table.count, np.bool_)
        for passage, page in zip(
            np.flatnonzero(passages).tolist(), self._table.page_of[passages].tolist(), strict=True
        ):
            Deadline.current().check()
            found[page] = found[page] or any(map(has, self._texts(passage, page)))
        return found

    def _texts(self, passage: int, page: int) -> Iterator[str]:
        if self._field == "title":
            yield _title(self._table.file(page))
            return
        chunk = self._corpus.chunk(passage)
        yield chunk.label.rpartition("\n")[2]
        if self._field == "text":
            yield readable(chunk.text())
            if self._table.opens_page[passage]:
                yield self._table.title(page)


def _title(file: File) -> str:
    """A note without one goes by its file's name."""
    own = unpack_document(file.view.segment.chunks["docs"].structures[file.number]).title
    return (file.row and file.row.title) or own or without_extension(file.path).rpartition("/")[2]


def _sequence(text: str) -> list[str]:
    """A term for each word, an identifier being one; for unspaced scripts, their pairs."""
    if not text.isascii() and CJK_RUN.search(text):
        runs = (word for run in CJK_RUN.split(text) for word in words(run))
        return [term for word in runs for term in word_terms(word)[: None if CJK_RUN.match(word) else 1]]
    return [own[0] for own in map(word_terms, words(text)) if own]


def _has_term(terms: frozenset[str], text: str) -> bool:
    own = [term for word in words(text) for term in word_terms(word)]
    return not terms.isdisjoint(own) if terms else bool(own)


def _has_phrase(text: list[str], asked: list[str], distance: int) -> bool:
    """Each term stands after the one before it, by at most the distance."""
    ends = [place for place, term in enumerate(text) if term == asked[0]]
    for wanted in asked[1:]:
        ends = [
            place
            for place, term in enumerate(text if ends else ())
            if term == wanted
            and (before := bisect_left(ends, place))
            and place - ends[before - 1] <= distance
        ]
    return bool(ends)


def _one_edit_away(word: str, sure: int) -> Iterator[str]:
    alphabet = (ascii_lowercase if word.isascii() else _CYRILLIC + word) + digits * (not word.isalpha())
    for place in range(sure, len(word) + 1):
        head, tail = word[:place], word[place:]
        yield from (head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:])
        yield from (head + letter + rest for letter in alphabet for rest in (tail, tail[1:]))
