"""Where to look next, when an answer lacks a word or a phrase that was asked for."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from operator import itemgetter

from indexer.api import KartotekaError
from indexer.api.sizes import clipped
from indexer.engine.inquiry import Inquiry
from indexer.search.exact.matcher import Matcher, Query
from indexer.search.exact.search import Hit, Search
from indexer.search.symbols.words import SourceSearch
from indexer.sources.worktree.tiers import SOURCE
from indexer.store.snapshot import File, Snapshot

WORD_CHARS = 30
MOST_WORDS = 3
_PATH_CHARS = 100
_SECONDS = 0.25
_SHORTEST_WORD = 3  # a shorter one gives the index nothing to narrow by
_FEWEST_WORDS = 3  # of a message's part
_MOST_TRIED = 40  # words of a message
_SHORTEST_PART = 15
_SOURCE_WEIGHT = 2


def note_holder(inquiry: Inquiry, snapshot: Snapshot, words: Sequence[str]) -> None:
    """The first file of any kind that has one of these words."""
    deadline = inquiry.deadline.sooner(_SECONDS)
    with suppress(KartotekaError):
        for word in (word for word in words[:MOST_WORDS] if len(word) >= _SHORTEST_WORD):
            query = Query(word, literal=True, ignore_case=True, whole_word=True)
            if hit := next(Search(snapshot, Matcher(query, deadline)).hits(), None):
                inquiry.note(
                    "word_elsewhere", clipped(word, WORD_CHARS), place_of(inquiry, hit.file, hit.line)
                )
                return


def note_longest_part(inquiry: Inquiry, search: Search) -> None:
    """A message is often put together from parts, or wrapped, so that no line has all of it."""
    query, deadline = search.matcher.query, inquiry.deadline.sooner(_SECONDS)
    spans = [word.span() for word in re.finditer(r"\w+", query.text)][:_MOST_TRIED]
    if len(spans) <= _FEWEST_WORDS or " " not in query.text or not (query.literal or _is_prose(query.text)):
        return

    def first_hit(text: str, *, in_source: bool) -> Hit | None:
        part = Query(text, literal=True, ignore_case=query.ignore_case, whole_word=True)
        anywhere = search.varied(Matcher(part, deadline), search.globs)
        hit = next((SourceSearch(anywhere) if in_source else anywhere).hits(), None)
        return None if hit and in_source and hit.file.tier != SOURCE else hit

    with suppress(KartotekaError):
        # A test or a document may quote more of the message than the code that makes it.
        parts = [
            (len(text) * (_SOURCE_WEIGHT if in_source else 1), text, hit)
            for in_source in (True, False)
            for text, hit in _parts(query.text, spans, partial(first_hit, in_source=in_source))
        ]
        if parts:
            _, text, hit = max(parts, key=itemgetter(0))
            inquiry.note("part_matches", clipped(text), place_of(inquiry, hit.file, hit.line))


def _parts(
    text: str, spans: list[tuple[int, int]], first_hit: Callable[[str], Hit | None]
) -> list[tuple[str, Hit]]:
    """The runs of words that occur. Each is longer than the one before it, or starts later."""
    parts, first = [], 0
    for last in range(len(spans)):
        while last - first + 1 >= _FEWEST_WORDS:
            part = text[spans[first][0] : spans[last][1]]
            if len(part) < _SHORTEST_PART:
                break
            if "\n" not in part and (hit := first_hit(part)):
                parts.append((part, hit))
                break
            first += 1
    return parts


def _is_prose(pattern: str) -> bool:
    return not re.search(r"[|*+?^$\\\[{]", pattern)


def place_of(inquiry: Inquiry, file: File, line: int) -> str:
    return f"{inquiry.cite(file)[-_PATH_CHARS:]}:{line}"


def is_name(word: str) -> bool:
    """A plain word that an answer does without is no lead."""
    return not (word.isalpha() and word.islower())
