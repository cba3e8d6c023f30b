"""What the pages and the stream of an exact search share."""

from indexer.api.requests import ExactPattern, ExactQuery
from indexer.api.sizes import clipped
from indexer.engine.inquiry import Inquiry, chosen_by
from indexer.search.exact.matcher import Matcher, Query
from indexer.search.exact.search import Search

_MOST_NAMED = 3


def matcher_for(inquiry: Inquiry, asked: ExactPattern) -> Matcher:
    query = Query(asked.query, asked.literal, asked.ignore_case, asked.whole_word, asked.multiline)
    return Matcher(query, inquiry.deadline)


def search_for(inquiry: Inquiry, asked: ExactQuery) -> Search:
    """A bad pattern is refused before any wait for the index."""
    matcher, globs = matcher_for(inquiry, asked), inquiry.globs(asked.globs)
    return Search(inquiry.snapshot(reads=chosen_by(globs)), matcher, globs)


def tell_unsearched(inquiry: Inquiry, search: Search) -> None:
    if lines := sorted(set(search.unsearched)):
        named = ", ".join(f"{clipped(path, 100)}:{line}" for path, line in lines[:_MOST_NAMED])
        more = f" and {len(lines) - _MOST_NAMED:,} more" * (len(lines) > _MOST_NAMED)
        gap = f"Not searched, as the regex is too slow there: {named}{more}. Simplify it to cover them."
        inquiry.incomplete = " ".join(filter(None, [inquiry.incomplete, gap]))
