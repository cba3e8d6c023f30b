"""Exact search for an agent: one page of cut lines."""

from indexer.api.requests import SearchText
from indexer.api.results import LineMatch, Matches
from indexer.api.sizes import CUT, LINE_CHARS, cut_line, json_chars
from indexer.engine.exact import search_for, tell_unsearched
from indexer.engine.inquiry import Inquiry
from indexer.engine.paging import Pager
from indexer.engine.probes import beyond_page, why_no_match
from indexer.search.exact.counting import count
from indexer.search.exact.matcher import Matcher
from indexer.search.exact.search import PAST_ANY_LINE, Hit


def search_text(inquiry: Inquiry, request: SearchText) -> Matches:
    pager, search = Pager(inquiry, request), search_for(inquiry, request)
    (after,) = pager.resume(search.snapshot) or (None,)
    echo = request.query if len(request.query) <= LINE_CHARS else request.query[:LINE_CHARS] + CUT
    chars = request.chars - json_chars(echo)
    result: Matches
    if request.output == "count":
        lines, files = count(search)
        result = Matches(
            query=echo, results_count=lines, total_lines=lines, total_files=files, next_cursor=None
        )
    elif request.output == "files":
        hits = search.hits(after, one_per_file=True)
        named = ((((hit.file.key, PAST_ANY_LINE),), inquiry.cite(hit.file)) for hit in hits)
        paths, cursor = pager.take(search.snapshot, named, chars)
        result = Matches(query=echo, results_count=len(paths), files=paths, next_cursor=cursor)
    else:
        found = (
            (((hit.file.key, hit.line),), _match(inquiry, hit, search.matcher, request.context, chars))
            for hit in search.hits(after)
        )
        matches, cursor = pager.take(search.snapshot, found, chars)
        result = Matches(query=echo, results_count=len(matches), matches=matches, next_cursor=cursor)
    tell_unsearched(inquiry, search)
    if pager.last:
        beyond_page(inquiry, search, pager.last[0][0])
    elif not result["results_count"] and after is None:
        why_no_match(inquiry, search)
    return result


def _match(inquiry: Inquiry, hit: Hit, matcher: Matcher, context: int, chars: int) -> LineMatch:
    span = matcher.span(hit.text) if len(hit.text) > LINE_CHARS else (0, 0)
    match: LineMatch = {
        "file": inquiry.cite(hit.file),
        "line": hit.line,
        "content": cut_line(hit.text, *span),
    }
    if context:
        before = match["before"] = list(
            map(cut_line, hit.file.lines(max(1, hit.line - context), hit.line - 1))
        )
        after = match["after"] = list(map(cut_line, hit.file.lines(hit.line + 1, hit.line + context)))
        # One match must fit a page, so its farthest lines give way, and the cut is marked.
        while (before or after) and json_chars(match) > chars:
            before, after = (
                before[len(before) >= len(after) :],
                after[: len(after) - (len(after) > len(before))],
            )
            match["before"], match["after"] = [CUT, *before], [*after, CUT]
    return match
