"""Ranked results from the documents."""

from functools import partial

from indexer.analysis.analyse import has_chunks
from indexer.api.requests import GatherContext, SearchDocs
from indexer.api.results import DocContext, DocResult, DocResults
from indexer.api.sizes import LINE_CHARS, clipped, json_chars
from indexer.engine.citations import SEPARATOR, citation_of, id_of, name_of
from indexer.engine.inquiry import Inquiry
from indexer.engine.packing import Packer
from indexer.engine.probes import note_library_fault, why_not_indexed
from indexer.search.ranking.docs.extracts import Extract
from indexer.search.ranking.docs.pages import PageTable
from indexer.search.ranking.docs.ranking import Ranking, ScoredSection
from indexer.search.ranking.excerpts import excerpt

_CHARS_A_HIT = 500
_FEWEST_HITS = 10
_MOST_NAMED = 3
_NAME_CHARS = 70
_WORD_CHARS = 30


def gather_context(inquiry: Inquiry, request: GatherContext) -> DocContext:
    globs = inquiry.globs(request.globs)
    snapshot = inquiry.snapshot("docs", reads=partial(has_chunks, "docs"))
    count = max(_FEWEST_HITS, request.content_chars // _CHARS_A_HIT)
    ranking = Ranking(snapshot, request.topic, count, globs)
    topic = clipped(request.topic, LINE_CHARS)
    context = DocContext(topic=topic, found=ranking.found, matched_file=None, content="", sources=[])
    if not ranking.found:
        inquiry.note("not_covered")
        _note_unknown(inquiry, ranking)
        _note_nearest(inquiry, ranking)
        note_library_fault(inquiry, snapshot)
        return context
    context["matched_file"] = name_of(ranking.chunk(ranking.hits[0]).file)
    _note_corrections(inquiry, ranking)
    _note_unknown(inquiry, ranking)
    # A finding takes up to twice its size once it is worded.
    chars = request.chars - json_chars(context) - 2 * (json_chars(inquiry.findings) - 1)
    packer = Packer(ranking, request.content_chars, chars)
    if ranking.named is None:
        packer.add_hits()
    else:
        packer.add_page(ranking.named)
    context["content"], context["sources"] = packer.content, list(map(citation_of, packer.extracts))
    inquiry.cited += [extract.file for extract in packer.extracts]
    _note_left_out(inquiry, packer)
    return context


def search_docs(inquiry: Inquiry, request: SearchDocs) -> DocResults:
    globs = inquiry.globs(request.globs)
    snapshot = inquiry.snapshot("docs", reads=partial(has_chunks, "docs"))
    ranking = Ranking(snapshot, request.query, request.limit, globs)
    results = inquiry.fitting((_result(inquiry, ranking, hit) for hit in ranking.hits), request.chars)
    if results:
        _note_corrections(inquiry, ranking)
    _note_unknown(inquiry, ranking)
    if dropped := len(ranking.hits) - len(results):
        inquiry.note("results_dropped", dropped)
    elif not results and not why_not_indexed(inquiry, snapshot, globs):
        if globs and Ranking(snapshot, request.query, 1).hits:
            inquiry.note("documents_outside_glob")
        else:
            _note_nearest(inquiry, ranking)
            note_library_fault(inquiry, snapshot)
    return {"results": results}


def _result(inquiry: Inquiry, ranking: Ranking, hit: ScoredSection) -> DocResult:
    chunk, section = ranking.chunk(hit), ranking.table.section(hit.passage)
    first, last = map(ranking.table.corpus.chunk, (section[0], section[-1]))
    headings = tuple(chunk.label.split("\n"))
    inquiry.cite(chunk.file)
    return {
        **citation_of(Extract(chunk.file, headings, first.line, last.end_line, "")),
        "within": clipped(SEPARATOR.join(headings[:-1])),
        "excerpt": excerpt(ranking.query.shares, chunk.text()) or clipped(headings[-1]),
        "score": round(hit.score, 3),
    }


def _note_corrections(inquiry: Inquiry, ranking: Ranking) -> None:
    if pairs := ranking.query.corrections.items():
        inquiry.note("corrected", {clipped(a, _WORD_CHARS): clipped(b, _WORD_CHARS) for a, b in pairs})


def _note_unknown(inquiry: Inquiry, ranking: Ranking) -> None:
    if ranking.named is None and (unknown := ranking.query.unknown[:_MOST_NAMED]):
        inquiry.note("unknown_words", [clipped(word, _WORD_CHARS) for word in unknown])


def _note_nearest(inquiry: Inquiry, ranking: Ranking) -> None:
    table = ranking.table
    if not table.visible_pages:
        inquiry.note("no_documents")
        return
    pages = list(dict.fromkeys(hit.page for hit in ranking.hits))[:_MOST_NAMED]
    names = [_page_name(table, page) for page in pages or table.front_pages(_MOST_NAMED)]
    inquiry.note("nearest_pages" if pages else "front_pages", names)


def _page_name(table: PageTable, page: int) -> str:
    title, name = (clipped(text, _NAME_CHARS) for text in (table.title(page), name_of(table.file(page))))
    return f'"{title}" ({name})' if title else name


def _note_left_out(inquiry: Inquiry, packer: Packer) -> None:
    first = packer.extracts[0]
    if packer.left_at is not None:
        inquiry.note("document_goes_on", packer.left_at)
    elif not first.whole:
        inquiry.note("section_shortened")
    else:
        return
    inquiry.note("rest_by_id" if id_of(first.file) else "rest_by_path")
    if first.lost and packer.left_at is None:
        inquiry.note("match_left_out", first.lost)
