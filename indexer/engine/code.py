"""Ranked search over code, by a name, a question or a whole report."""

import re
from collections.abc import Iterator
from functools import partial
from operator import attrgetter
from textwrap import dedent

from indexer.analysis.analyse import has_chunks
from indexer.analysis.code.chunks import BETWEEN, TYPE
from indexer.api.requests import LONGEST_SYMBOL, SearchCode
from indexer.api.results import CodeResult, CodeResults
from indexer.api.sizes import clipped, cut_line, json_chars
from indexer.engine.converted import note_cells
from indexer.engine.frames import Frame, frames_of
from indexer.engine.inquiry import Inquiry
from indexer.engine.leads import MOST_WORDS, WORD_CHARS, is_name, note_holder, place_of
from indexer.engine.places import Places
from indexer.engine.probes import why_no_file
from indexer.search.ranking.code.brevity import leading, rivals
from indexer.search.ranking.code.clues import Clue
from indexer.search.ranking.code.evidence import clues_of
from indexer.search.ranking.code.excerpts import Excerpt, excerpt
from indexer.search.ranking.code.lacking import lacking_words
from indexer.search.ranking.code.query import CodeQuery
from indexer.search.ranking.code.ranking import ScoredChunk, rank
from indexer.search.ranking.language import LATIN, script_of
from indexer.search.ranking.question import Question
from indexer.search.suggestions import similar_names
from indexer.search.symbols.outlines import outline_of
from indexer.sources.worktree.tiers import SOURCE
from indexer.store.corpus import StoredChunk
from indexer.store.snapshot import File, Snapshot
from indexer.text.globs import Globs

_MOST_EXCERPTS = 3
_MOST_HOLDERS = 3
_WHOLE_CHARS = 2000
_SURE_CLUE = 0.5
_IMPORT = re.compile(r"(?:import|from|use|using|package|#include) ")


def search_code(inquiry: Inquiry, request: SearchCode) -> CodeResults:
    query, globs = CodeQuery(_text(inquiry, request)), inquiry.globs(request.globs)
    # Files outside the globs count too, in the statistics.
    snapshot = inquiry.snapshot("code", reads=partial(has_chunks, "code"))
    frames = frames_of(query.text)
    places = Places(snapshot, (each.root.name for each in inquiry.source.folders))
    clues = [*places.of_frames(frames), *places.of_paths(query.text, frames), *clues_of(snapshot, query)]
    ranked = rank(snapshot, query, globs, request.limit, clues)
    # A report points to several places, and a line for each is cheap.
    is_cut = request.brief and not query.is_report
    ranked = leading(ranked, request.limit) if is_cut else ranked[: request.limit]
    if request.compact:
        rows = _compact_results(inquiry, query, ranked, brief=request.brief)
    else:
        rows = (_full_result(inquiry, snapshot, query, each) for each in ranked)
    results = inquiry.fitting(rows, request.chars)
    if len(results) < len(ranked):
        inquiry.note("weaker_dropped")
    shown = [each.chunk for each in ranked[: len(results)]]
    note_cells(inquiry, snapshot, shown)
    if ranked and (query.is_report or any(each.marked for each in ranked[:1])):
        _note_places(inquiry, frames, clues, shown)
        if not (clues or frames) and script_of(query.text) != LATIN:
            inquiry.note("code_language")
    elif ranked:
        _note_lacking(inquiry, snapshot, query, globs, shown)
    elif not why_no_file(inquiry, snapshot, globs):
        inquiry.note("no_source_in_glob" if globs else "no_source")
        name = query.symbol.name if query.symbol else ""
        if 0 < len(name) <= LONGEST_SYMBOL and (near := similar_names(snapshot, name)):
            inquiry.note("nearest_names", cut_line(", ".join(near)))
        if foreign := script_of(query.text) != LATIN:
            inquiry.note("code_language")
        inquiry.note("try_exact")
        if not (foreign or globs):
            note_holder(inquiry, snapshot, sorted(Question(query.title).keywords, key=len, reverse=True))
    return {"results": results}


def _text(inquiry: Inquiry, request: SearchCode) -> str:
    if not inquiry.package:
        return request.query
    from indexer.engine.package_names import with_real_names

    return with_real_names(inquiry, request.query)


def _result(inquiry: Inquiry, ranked: ScoredChunk, symbol: str, content: str) -> CodeResult:
    chunk = ranked.chunk
    return CodeResult(
        file=inquiry.cite(chunk.file),
        line=chunk.line,
        end_line=chunk.end_line,
        symbol=cut_line(symbol) or None,
        content=content,
        score=round(ranked.score, 3),
    )


def _full_result(inquiry: Inquiry, snapshot: Snapshot, query: CodeQuery, ranked: ScoredChunk) -> CodeResult:
    chunk = ranked.chunk
    found, symbol = excerpt(chunk, query, ranked.marked), chunk.label
    if not symbol:
        line = chunk.line + found.best
        first = next(outline_of(snapshot, chunk.file).definitions(line), None)
        symbol = first.name if first and first.start_line <= line and first.line <= chunk.end_line else ""
    return _result(inquiry, ranked, symbol, found.joined())


def _compact_results(
    inquiry: Inquiry, query: CodeQuery, ranked: list[ScoredChunk], *, brief: bool
) -> Iterator[CodeResult]:
    """A clear winner whole, or an excerpt of each of the first rivals. Of the others, the best line."""
    close, seen = rivals(ranked), set[tuple[File, int]]()
    for each in ranked:
        chunk, found = each.chunk, excerpt(each.chunk, query, each.marked)
        if not (lines := _whole(chunk) if close == [each] else {}):
            quoted = not brief or (each in close[:_MOST_EXCERPTS] and chunk.tag != BETWEEN)
            lines = found.cut(_worded(found) if quoted else _one_line(each, found))
        # A function's lines are also those of the functions inside it.
        if not (lines := {n: text for n, text in lines.items() if (chunk.file, chunk.line + n) not in seen}):
            lines = {} if (chunk.file, chunk.line) in seen else found.cut([0])
        seen.update((chunk.file, chunk.line + number) for number in lines)
        result = _result(inquiry, each, chunk.label, "")
        result["numbers"], result["lines"] = [chunk.line + number for number in lines], list(lines.values())
        yield result


def _worded(found: Excerpt) -> list[int]:
    """Without a line that only opens a comment or a block."""
    return [n for n in found.shown if any(map(str.isalnum, found.lines[n]))] or found.shown


def _one_line(ranked: ScoredChunk, found: Excerpt) -> list[int]:
    """A type's header, since a line inside may be a member's. Else the best line that is no import."""
    if ranked.chunk.tag == TYPE and not ranked.marked:
        return found.shown[:1]
    return [next((n for n in found.telling if not _IMPORT.match(found.lines[n])), found.best)]


def _whole(chunk: StoredChunk) -> dict[int, str]:
    """Empty if it is too long, or no definition."""
    lines = chunk.file.lines(chunk.line, min(chunk.end_line, chunk.line + _WHOLE_CHARS))
    lines = dedent("\n".join(lines)).split("\n")
    return dict(enumerate(lines)) if chunk.tag != BETWEEN and json_chars(lines) <= _WHOLE_CHARS else {}


def _note_places(inquiry: Inquiry, frames: list[Frame], clues: list[Clue], shown: list[StoredChunk]) -> None:
    """The surest frame and the surest message, if the results do not have them."""
    for kind, finding in (("frame", "frame_elsewhere"), ("message", "message_elsewhere")):
        own = (each for each in clues if each.kind == kind and each.line and each.strength >= _SURE_CLUE)
        if (best := max(own, key=attrgetter("strength"), default=None)) and not any(
            each.file == best.file and each.line <= best.line <= each.end_line for each in shown
        ):
            inquiry.note(finding, place_of(inquiry, best.file, best.line))
    if len(frames) > 1 and all(each.kind != "frame" for each in clues):
        inquiry.note("foreign_frames")


def _note_lacking(
    inquiry: Inquiry, snapshot: Snapshot, query: CodeQuery, globs: Globs | None, shown: list[StoredChunk]
) -> None:
    unknown, rarest = lacking_words(snapshot, Question(query.text), shown)
    if unknown and script_of(" ".join(unknown)) != LATIN:
        inquiry.note("code_language")
    elif unknown:
        inquiry.note("not_in_source", [clipped(word, WORD_CHARS) for word in unknown[:MOST_WORDS]])
        note_holder(inquiry, snapshot, list(filter(is_name, unknown)))
    elif rarest:
        alone = CodeQuery(rarest)
        chunks = [each.chunk for each in rank(snapshot, alone, globs, _MOST_HOLDERS)[:_MOST_HOLDERS]]
        # A plain word that only tests have is the asker's, and not the code's.
        chunks = [each for each in chunks if each.file.tier == SOURCE or is_name(rarest) or query.wants_tests]
        if places := [place_of(inquiry, each.file, each.line + excerpt(each, alone).best) for each in chunks]:
            inquiry.note("not_in_results", clipped(rarest, WORD_CHARS), list(dict.fromkeys(places)))
