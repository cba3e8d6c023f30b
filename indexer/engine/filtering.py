"""Which pages a docs request is answered from, and what its answer says of versions and languages."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from indexer.api.results import Citation
from indexer.api.sizes import clipped, json_chars
from indexer.engine.inquiry import Inquiry
from indexer.engine.meaning import meaning_of
from indexer.errors import KartotekaError
from indexer.search.ranking.docs.answering import best_ranking
from indexer.search.ranking.docs.editions.choice import Choice
from indexer.search.ranking.docs.editions.table import Editions
from indexer.search.ranking.docs.pages import PageTable
from indexer.search.ranking.docs.ranking import Ranking
from indexer.store.arrays import Mask
from indexer.store.snapshot import File, Snapshot
from indexer.text.globs import Globs

if TYPE_CHECKING:
    from indexer.store.where import Where

_MOST_VALUES = 12
_VALUE_CHARS = 30


def read_where(text: str | None) -> "Where | None":
    """Whoosh's parser is imported only for a request that needs it."""
    if not text or text.isspace():
        return None
    from indexer.store.where import Where

    return Where(text)


@dataclass(frozen=True)
class Filter:
    snapshot: Snapshot
    globs: Globs | None
    matching: Mask | None = None  # the pages that match `where`
    fields: frozenset[str] = frozenset()  # those that `where` asks for
    words: str = ""  # the same of the words

    @property
    def table(self) -> PageTable:
        return self.snapshot.derived(PageTable)

    def narrowed(self, where: "Where | None") -> Self:
        if where is None:
            return self
        from indexer.search.ranking.docs.where.matching import PROSE_FIELDS, matching_pages

        try:
            matching = matching_pages(self.snapshot, where)
        except KartotekaError as error:
            if error.code == "timeout":
                error.message = (
                    "where could not be matched in time. Use fewer phrases of common words, "
                    "and start each pattern with a few letters."
                )
            raise
        words = " ".join(clause.text for clause in where.wanted if clause.field in PROSE_FIELDS)
        return replace(
            self, matching=matching, fields=frozenset(each.field for each in where.wanted), words=words
        )

    def choice(self, text: str) -> Choice:
        table, allowed = self.table, self.matching
        if self.globs:
            selected = table.corpus.selected(table.page_starts[:-1], self.globs)
            allowed = selected if allowed is None else allowed & selected
        return Choice(self.snapshot, text, allowed, self.fields & {"version", "lang"})

    def ranking(self, text: str, count: int, inquiry: Inquiry | None = None) -> Ranking:
        """By meaning too, given the inquiry, if it names a model."""
        choice = self.choice(text)
        meaning = meaning_of(inquiry, self.snapshot, choice.text) if inquiry else None
        return best_ranking(self.snapshot, choice, count, meaning)

    def labelled(self, citation: Citation, file: File) -> Citation:
        editions = self.snapshot.derived(Editions)
        if not editions.is_plain and (page := self.table.page(file)) is not None:
            version, language = editions.labels(page)
            if version:
                citation["version"] = clipped(version, _VALUE_CHARS)
            if language:
                citation["lang"] = clipped(language, _VALUE_CHARS)
        return citation

    def label_chars(self, ranking: Ranking, count: int) -> int:
        """The most that `labelled` adds to so many citations."""
        labels = map(ranking.choice.editions.labels, {hit.page for hit in ranking.hits})
        sizes = (json_chars({"version": one, "lang": other}) for one, other in labels if one or other)
        return count * max(sizes, default=0)

    def note_no_match(self, inquiry: Inquiry) -> bool:
        """If `where` matches nothing, with the values that it might have asked for."""
        if self.matching is None or self.matching.any():
            return False
        editions = self.snapshot.derived(Editions)
        inquiry.note("where_matches_nothing")
        if {"and", "or", "not"} & set(self.words.split()):
            inquiry.note("operators_in_capitals")
        if "version" in self.fields:
            _note_values(
                inquiry,
                "versions_are",
                [name for _, name in sorted(editions.versions.items())] or ["current"],
            )
        if "lang" in self.fields:
            pages = np.flatnonzero(self.table.visible).tolist()
            _note_values(inquiry, "languages_are", sorted(set(map(editions.language_of, pages))))
        return True


def note_edition(inquiry: Inquiry, ranking: Ranking) -> None:
    """An answer that comes from the pages which were set aside."""
    if ranking.hits and ranking.choice.is_second:
        is_old = ranking.choice.editions.age[ranking.hits[0].page]
        inquiry.note("only_in_other_version" if is_old else "only_in_other_edition")


def _note_values(inquiry: Inquiry, finding: str, values: list[str]) -> None:
    if values:
        inquiry.note(finding, [clipped(each, _VALUE_CHARS) for each in dict.fromkeys(values)][:_MOST_VALUES])
