"""Exact search for an agent: one page of cut lines."""

from contextlib import suppress

from indexer.api import KartotekaError
from indexer.api.requests import SearchText
from indexer.api.results import LineMatch, Matches
from indexer.api.sizes import CUT, LINE_CHARS, clipped, cut_line, indent_of, json_chars
from indexer.engine.exact import search_for, tell_unsearched
from indexer.engine.inquiry import Inquiry
from indexer.engine.leads import note_longest_part
from indexer.engine.locating import enclosure_of
from indexer.engine.paging import Pager
from indexer.engine.probes import beyond_page, why_no_match
from indexer.engine.sizing import CompactMatches
from indexer.engine.spread import spread_of
from indexer.engine.totals import note_totals
from indexer.search.exact.counting import count
from indexer.search.exact.matcher import Matcher
from indexer.search.exact.search import PAST_ANY_LINE, Hit
from indexer.store.snapshot import File, Snapshot

_FEW_MATCHES = 6
_PARSED_BYTES = 2**20
_PARSING_SECONDS = 1.0


def search_text(inquiry: Inquiry, request: SearchText) -> Matches:
    pager, search = Pager(inquiry, request), search_for(inquiry, request)
    (after,) = pager.resume(search.snapshot) or (None,)
    echo = request.query if len(request.query) <= LINE_CHARS else request.query[:LINE_CHARS] + CUT
    chars = request.chars - json_chars(echo)
    result: Matches
    if request.output == "count":
        lines, files = count(search)
        result = Matches(
            query=echo, results_count=lines, total_lines=lines, total_files=len(files), next_cursor=None
        )
        if request.compact and files:
            result["folders"] = spread_of(files)
    elif request.output == "files":
        hits = search.hits(after, one_per_file=True)
        named = ((((hit.file.key, PAST_ANY_LINE),), inquiry.cite(hit.file)) for hit in hits)
        paths, cursor = pager.take(search.snapshot, named, chars)
        result = Matches(query=echo, results_count=len(paths), files=paths, next_cursor=cursor)
    else:
        found = (
            (((hit.file.key, hit.line),), _match(inquiry, request, hit, search.matcher, chars))
            for hit in search.hits(after)
        )
        sizer = CompactMatches() if request.compact else None
        matches, cursor = pager.take(search.snapshot, found, chars, sizer=sizer)
        if request.compact and len(matches) <= _FEW_MATCHES and not (cursor or after):
            _name_enclosures(inquiry, search.snapshot, matches, chars)
        result = Matches(query=echo, results_count=len(matches), matches=matches, next_cursor=cursor)
    tell_unsearched(inquiry, search)
    if pager.last and not (request.compact and after is None and note_totals(inquiry, search)):
        beyond_page(inquiry, search, pager.last[0][0])
    elif not result["results_count"] and after is None:
        why_no_match(inquiry, search)
        if request.compact and not inquiry.findings:
            note_longest_part(inquiry, search)
    return result


def _name_enclosures(inquiry: Inquiry, snapshot: Snapshot, matches: list[LineMatch], chars: int) -> None:
    """Of the first match in each. A file that has just changed is parsed for it, if that is quick."""
    chars -= sum(map(CompactMatches(), matches))
    files = {file.path: file for file in inquiry.cited}
    named = set()
    with suppress(KartotekaError), inquiry.deadline.sooner(_PARSING_SECONDS).applied():
        for match in (each for each in matches if files[each["file"]].size <= _PARSED_BYTES):
            around = enclosure_of(snapshot, files[match["file"]], match["line"])
            if around and around.end_line > around.line and (match["file"], around) not in named:
                named.add((match["file"], around))
                label = f"{clipped(around.name)} {around.line}-{around.end_line}"
                if (chars := chars - json_chars(f"  [in {label}]")) >= 0:
                    match["within"] = label


def _match(inquiry: Inquiry, request: SearchText, hit: Hit, matcher: Matcher, chars: int) -> LineMatch:
    span = matcher.span(hit.text) if len(hit.text) > LINE_CHARS else (0, 0)
    match: LineMatch = {
        "file": inquiry.cite(hit.file),
        "line": hit.line,
        "content": cut_line(hit.text, *span),
    }
    if request.before or request.after:
        if request.compact:
            match["indent"] = indent_of(hit.text)
        match["before"] = _context(hit.file, max(1, hit.line - request.before), hit.line - 1)
        match["after"] = _context(hit.file, hit.line + 1, hit.line + request.after)
        _fit(inquiry, match, chars)
    return match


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
