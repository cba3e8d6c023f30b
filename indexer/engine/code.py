"""Ranked search over code, by a question or a name."""

from functools import partial

from indexer.analysis.analyse import has_chunks
from indexer.api.requests import LONGEST_SYMBOL, SearchCode
from indexer.api.results import CodeResult, CodeResults
from indexer.api.sizes import cut_line
from indexer.engine.inquiry import Inquiry
from indexer.engine.probes import why_no_file
from indexer.search.ranking.code.excerpts import excerpt
from indexer.search.ranking.code.ranking import ScoredChunk, rank
from indexer.search.ranking.question import Question
from indexer.search.suggestions import similar_names
from indexer.search.symbols.outlines import outline_of
from indexer.store.snapshot import Snapshot


def search_code(inquiry: Inquiry, request: SearchCode) -> CodeResults:
    question, globs = Question(request.query), inquiry.globs(request.globs)
    # Files outside the globs count too, in the statistics.
    snapshot = inquiry.snapshot("code", reads=partial(has_chunks, "code"))
    ranked = rank(snapshot, question, globs, request.limit)
    results = inquiry.fitting((_result(inquiry, snapshot, each, question) for each in ranked), request.chars)
    if len(results) < len(ranked):
        inquiry.note("weaker_dropped")
    elif not ranked and not why_no_file(inquiry, snapshot, globs):
        inquiry.note("no_source_in_glob" if globs else "no_source")
        name = question.symbol.name if question.symbol else ""
        if 0 < len(name) <= LONGEST_SYMBOL and (near := similar_names(snapshot, name)):
            inquiry.note("nearest_names", cut_line(", ".join(near)))
        inquiry.note("try_exact")
    return {"results": results}


def _result(inquiry: Inquiry, snapshot: Snapshot, ranked: ScoredChunk, question: Question) -> CodeResult:
    chunk = ranked.chunk
    content, line = excerpt(chunk, question)
    symbol = chunk.label
    if not symbol:
        first = next(outline_of(snapshot, chunk.file).definitions(line), None)
        symbol = first.name if first and first.start_line <= line and first.line <= chunk.end_line else ""
    return CodeResult(
        file=inquiry.cite(chunk.file),
        line=chunk.line,
        end_line=chunk.end_line,
        symbol=cut_line(symbol) or None,
        content=content,
        score=round(ranked.score, 3),
    )
