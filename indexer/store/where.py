"""Matching `where` with Whoosh's `Searcher`, on a reader whose documents are the visible pages."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np
from whoosh import fields, query
from whoosh.matching import ListMatcher
from whoosh.query.compound import DefaultOr
from whoosh.reading import IndexReader
from whoosh.searching import Searcher
from whoosh.support.levenshtein import damerau_levenshtein

from indexer.deadline import Deadline
from indexer.store.arrays import Mask
from indexer.store.where_syntax import parse, refuse, shown
from indexer.text.decoding import compose


class Clause(NamedTuple):
    """One condition on one field, with its text as it was typed."""

    field: str
    kind: Literal["words", "pattern", "fuzzy"]  # a pattern has * or ?
    text: str
    distance: int = 1  # of a fuzzy word in edits; between a phrase's words, in places
    sure: int = 0  # the first letters of a fuzzy word that are right


class Where:
    def __init__(self, text: str) -> None:
        self.wanted: list[Clause] = []  # those that are not negated
        self._query = self._compiled(parse(compose(text)), negated=False)

    def matches(self, visible: Mask, pages_with: Callable[[Clause], Mask]) -> Mask:
        """`pages_with` answers a clause from the codec's postings. A hidden page is not even numbered."""
        pages, found = np.flatnonzero(visible), np.zeros(len(visible), np.bool_)
        reader = _PageReader(len(pages), lambda clause: np.flatnonzero(pages_with(clause)[pages]).tolist())
        found[pages[list(Searcher(reader).docs_for_query(self._query))]] = True
        return found

    def _compiled(self, parsed: Any, *, negated: bool) -> Any:
        if isinstance(parsed, query.Not):
            return query.Not(self._compiled(parsed.query, negated=not negated))
        if not parsed.is_leaf():
            parts = [self._compiled(part, negated=negated) for part in parsed.children()]
            return DefaultOr(parts) if isinstance(parsed, query.Or) else query.And(parts)
        clause = _clause(parsed)
        self.wanted += [clause] * (not negated)
        return _ClauseQuery(clause)


def is_within(one: str, other: str, edits: int) -> bool:
    """Two letters that change places are one edit."""
    is_possible = abs(len(one) - len(other)) <= edits and len(set(one) ^ set(other)) <= 2 * edits
    return is_possible and bool(damerau_levenshtein(one, other) <= edits)


def _clause(leaf: Any) -> Clause:
    if isinstance(leaf, query.Phrase):
        clause = Clause(leaf.fieldname, "words", " ".join(leaf.words), leaf.slop)
    elif isinstance(leaf, query.FuzzyTerm):
        clause = Clause(leaf.fieldname, "fuzzy", leaf.text, leaf.maxdist, leaf.prefixlength)
    elif isinstance(leaf, query.Prefix | query.Wildcard):
        clause = Clause(leaf.fieldname, "pattern", leaf.text + "*" * isinstance(leaf, query.Prefix))
    else:
        clause = Clause(leaf.fieldname, "words", leaf.text)
    if clause.kind != "pattern" and not any(map(str.isalnum, clause.text)):
        refuse(f"{shown(clause.text)} has no letter or digit, and punctuation is not matched")
    return clause


class _PageReader(IndexReader):  # type: ignore[misc]
    schema = fields.Schema()

    def __init__(self, count: int, postings: Callable[[Clause], list[int]]) -> None:
        self._count, self.clause_postings = count, cache(postings)

    def doc_count(self) -> int:
        return self._count

    doc_count_all = doc_count

    def is_deleted(self, docnum: int) -> bool:
        return False


class _ClauseQuery(query.Query):  # type: ignore[misc]
    """A clause is expanded by whole arrays, since Whoosh would take a step for each posting of each term."""

    def __init__(self, clause: Clause) -> None:
        self.clause = clause

    def estimate_size(self, ixreader: _PageReader) -> int:
        return len(ixreader.clause_postings(self.clause))

    def matcher(self, searcher: Any, context: Any = None) -> Any:
        return _TimedMatcher(searcher.reader().clause_postings(self.clause))


class _TimedMatcher(ListMatcher):  # type: ignore[misc]
    def next(self) -> None:
        Deadline.current().check()
        super().next()

    def all_ids(self) -> Iterator[int]:
        Deadline.current().check()
        yield from self._ids
