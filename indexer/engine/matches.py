"""Exact search for an agent: one page of cut lines."""

from collections.abc import Iterator
from itertools import tee

from indexer.api.requests import SearchText
from indexer.api.results import LineMatch, Matches
from indexer.api.sizes import CUT, LINE_CHARS, cut_line, indent_of, json_chars
from indexer.engine.enclosures import FEW_MATCHES, name_enclosures
from indexer.engine.exact import search_for, tell_unsearched
from indexer.engine.inquiry import Inquiry
from indexer.engine.leads import note_longest_part
from indexer.engine.paging import Pager, State
from indexer.engine.probes import beyond_page, why_no_match
from indexer.engine.sizing import CompactMatches
from indexer.engine.spread import spread_of
from indexer.engine.totals import note_totals
from indexer.search.exact.counting import count
from indexer.search.exact.matcher import Matcher
from indexer.search.exact.search import PAST_ANY_LINE, Hit
from indexer.store.snapshot import File


def search_text(inquiry: Inquiry, request: SearchText) -> Matches:
    pager, search = Pager(inquiry, request), search_for(inquiry, request)
    (after,) = pager.resume(search.snapshot) or (None,)
    echo = request.query if len(request.query) <= LINE_CHARS else request.query[:LINE_CHARS] + CUT
    chars = request.chars - json_chars(echo)
    hits = search.hits(after, one_per_file=request.output == "files")
    hits, again = tee(hits) if request.compact and after is None else (hits, None)
    result: Matches
    if request.output == "count":
        lines, files = count(search)
        result = Matches(
            query=echo, results_count=lines, total_lines=lines, total_files=len(files), next_cursor=None
        )
        if request.compact and files:
            result["folders"] = spread_of(files)
    elif request.output == "files":
        named = ((((hit.file.key, PAST_ANY_LINE),), inquiry.cite(hit.file)) for hit in hits)
        paths, cursor = pager.take(search.snapshot, named, chars)
        result = Matches(query=echo, results_count=len(paths), files=paths, next_cursor=cursor)
    else:
        found = _entries(inquiry, request, hits, search.matcher, chars)
        sizer = CompactMatches() if request.compact else None
        matches, cursor = pager.take(search.snapshot, found, chars, sizer=sizer)
        if sizer and again and not cursor and 0 < len(matches) <= FEW_MATCHES:
            pairs = [(hit.file, match) for hit, match in zip(again, matches, strict=True)]
            name_enclosures(inquiry, search.snapshot, pairs, chars - sizer.total)
        result = Matches(query=echo, results_count=len(matches), matches=matches, next_cursor=cursor)
    tell_unsearched(inquiry, search)
    if pager.last and not (again and note_totals(inquiry, search, again, of_lines="matches" in result)):
        beyond_page(inquiry, search, pager.last[0][0])
    elif not result["results_count"] and after is None:
        why_no_match(inquiry, search)
        if request.compact and not inquiry.findings:
            note_longest_part(inquiry, search)
    return result


def _entries(
    inquiry: Inquiry, request: SearchText, hits: Iterator[Hit], matcher: Matcher, chars: int
) -> Iterator[tuple[State, LineMatch]]:
    current = None
    for file, line, text, _ in hits:
        if file is not current:
            current, key, path = file, file.key, inquiry.cite(file)
        content = cut_line(text, *matcher.span(text)) if len(text) > LINE_CHARS else cut_line(text)
        match: LineMatch = {"file": path, "line": line, "content": content}
        if request.before or request.after:
            if request.compact:
                match["indent"] = indent_of(text)
            match["before"] = _context(file, max(1, line - request.before), line - 1)
            match["after"] = _context(file, line + 1, line + request.after)
            _fit(inquiry, match, chars)
        yield ((key, line),), match


def _context(file: File, first: int, last: int) -> list[str]:
    return [indent_of(line) + cut_line(line) for line in file.lines(first, last)]


def _fit(inquiry: Inquiry, match: LineMatch, chars: int) -> None:
    """One match must fit a page, so its farthest lines give way. Without numbers, the cut is marked."""
    before, after, compact = match["before"], match["after"], inquiry.request.compact
    mark = [] if compact else [CUT]
    while (before or after) and (CompactMatches() if compact else json_chars)(match) > chars:
        before, after = before[len(before) >= len(after) :], after[: len(after) - (len(after) > len(before))]
        match["before"], match["after"] = [*mark, *before], [*after, *mark]
        if compact:
            inquiry.note("context_cut")
