"""Ranked results from the documents."""

from dataclasses import replace
from functools import partial

from indexer.analysis.analyse import has_chunks
from indexer.api.requests import GatherContext, SearchDocs
from indexer.api.results import Citation, DocContext, DocResult, DocResults
from indexer.api.sizes import LINE_CHARS, clipped, json_chars
from indexer.engine.citations import SEPARATOR, citation_of, id_of, name_of
from indexer.engine.filtering import Filter, note_edition, read_where
from indexer.engine.inquiry import Inquiry
from indexer.engine.leads import MOST_WORDS, WORD_CHARS, is_name, note_holder
from indexer.engine.packing import LEAST_SCORE, Packer
from indexer.engine.probes import note_library_fault, why_not_indexed
from indexer.search.includes.expansion import expand
from indexer.search.ranking.docs.extracts import Extract
from indexer.search.ranking.docs.listing import listed_pages
from indexer.search.ranking.docs.pages import PageTable
from indexer.search.ranking.docs.query import WeightedQuery
from indexer.search.ranking.docs.ranking import Ranking, ScoredSection
from indexer.search.ranking.everyday import is_everyday
from indexer.search.ranking.excerpts import excerpt
from indexer.search.ranking.language import is_foreign, language_of_docs, script_of
from indexer.search.ranking.question import Question
from indexer.store.snapshot import File, Snapshot
from indexer.text.terms import word_terms

_CHARS_A_HIT = 500
_INCLUDED_CHARS = 3000  # that an excerpt is chosen from
_FEWEST_HITS = 10
_PACKAGE_HITS = 60  # that are ordered anew
_MOST_NAMED = 3
_NAME_CHARS = 70
_MOST_OTHERS = 5
_OTHERS_CHARS = 800
_FEWEST_RESULTS = 3  # of a brief answer; only these have excerpts


def _filter(inquiry: Inquiry, request: GatherContext | SearchDocs) -> Filter:
    where = read_where(request.where)
    globs = inquiry.globs(request.globs, partial(has_chunks, "docs"))
    return Filter(inquiry.snapshot("docs", reads=partial(has_chunks, "docs")), globs).narrowed(where)


def _ranking(inquiry: Inquiry, within: Filter, text: str, count: int) -> Ranking:
    if not inquiry.package:
        return within.ranking(text, count, inquiry)
    from indexer.engine.package_names import with_real_names
    from indexer.engine.package_ranking import lead_with_names

    ranking = within.ranking(with_real_names(inquiry, text), max(count, _PACKAGE_HITS))
    lead_with_names(inquiry.package, within.snapshot, ranking)
    del ranking.hits[count:]
    return ranking


def gather_context(inquiry: Inquiry, request: GatherContext) -> DocContext:
    within = _filter(inquiry, request)
    snapshot = within.snapshot
    count = max(_FEWEST_HITS, request.content_chars // _CHARS_A_HIT)
    ranking = _ranking(inquiry, within, request.topic, count)
    topic = clipped(request.topic, LINE_CHARS)
    context = DocContext(topic=topic, found=ranking.found, matched_file=None, content="", sources=[])
    if within.note_no_match(inquiry):
        return context
    if not ranking.found:
        inquiry.note("not_covered")
        _note_unknown(inquiry, snapshot, ranking)
        _note_nearest(inquiry, ranking)
        note_library_fault(inquiry, snapshot)
        return context
    context["matched_file"] = name_of(ranking.chunk(ranking.hits[0]).file)
    note_edition(inquiry, ranking)
    _note_corrections(inquiry, ranking)
    _note_unknown(inquiry, snapshot, ranking)
    # A finding takes up to twice its size once it is worded.
    chars = request.chars - json_chars(context) - 2 * (json_chars(inquiry.findings) - 1)
    chars -= within.label_chars(ranking, count)
    packer = Packer(ranking, request.content_chars, chars - _OTHERS_CHARS * request.brief, snapshot)
    if ranking.named is None:
        packer.add_hits(brief=request.brief)
        if request.brief and (hits := packer.passed_over()[:_MOST_OTHERS]):
            others = (_citation(inquiry, within, hit) for hit in hits)
            context["others"] = inquiry.fitting(others, _OTHERS_CHARS)
    else:
        packer.add_page(ranking.named)
    context["content"] = packer.content
    context["sources"] = [within.labelled(citation_of(each), each.file) for each in packer.extracts]
    inquiry.cited += [file for extract in packer.extracts for file in (extract.file, *extract.included)]
    _note_left_out(inquiry, packer)
    _note_rarest(inquiry, within, ranking, [each.file for each in packer.extracts])
    return context


def search_docs(inquiry: Inquiry, request: SearchDocs) -> DocResults:
    within = _filter(inquiry, request)
    snapshot = within.snapshot
    if within.note_no_match(inquiry):
        return {"results": []}
    if not request.query.strip() and within.matching is not None:
        return _listing(inquiry, within, request)
    ranking = _ranking(inquiry, within, request.query, request.limit)
    hits = ranking.hits
    if request.brief:
        hits[_FEWEST_RESULTS:] = [
            each for each in hits[_FEWEST_RESULTS:] if each.score >= LEAST_SCORE * hits[0].score
        ]
    if results := _results(inquiry, request, within, ranking.query, hits):
        note_edition(inquiry, ranking)
        _note_corrections(inquiry, ranking)
        _note_rarest(inquiry, within, ranking, [ranking.chunk(hit).file for hit in hits[: len(results)]])
    _note_unknown(inquiry, snapshot, ranking)
    if dropped := len(ranking.hits) - len(results):
        inquiry.note("results_dropped", dropped)
    elif not results and not why_not_indexed(inquiry, snapshot, within.globs):
        if within.globs and replace(within, globs=None).ranking(request.query, 1).hits:
            inquiry.note("documents_outside_glob")
        elif within.matching is not None and Filter(snapshot, None).ranking(request.query, 1).hits:
            inquiry.note("documents_outside_where")
        else:
            _note_nearest(inquiry, ranking)
            note_library_fault(inquiry, snapshot)
    return {"results": results}


def _listing(inquiry: Inquiry, within: Filter, request: SearchDocs) -> DocResults:
    choice, query = within.choice(within.words), WeightedQuery(within.snapshot, Question(within.words))
    hits = listed_pages(within.table, pages := choice.pages > 0, query, request.limit)
    results = _results(inquiry, request, within, query, hits)
    if len(results) < (total := int(pages.sum())):
        inquiry.note("more_documents", total)
    if left_out := int(choice.set_aside.sum()):
        inquiry.note("editions_left_out", left_out)
    if not results and not why_not_indexed(inquiry, within.snapshot, within.globs):
        inquiry.note("documents_outside_glob")
    return {"results": results}


def _results(
    inquiry: Inquiry, request: SearchDocs, within: Filter, query: WeightedQuery, hits: list[ScoredSection]
) -> list[DocResult]:
    rows = (
        _result(inquiry, within, query, hit, quoted=not request.brief or place < _FEWEST_RESULTS)
        for place, hit in enumerate(hits)
    )
    return inquiry.fitting(rows, request.chars)


def _citation(inquiry: Inquiry, within: Filter, hit: ScoredSection) -> Citation:
    section = within.table.section(hit.passage)
    chunk, first, last = map(within.table.corpus.chunk, (hit.passage, section[0], section[-1]))
    inquiry.cite(chunk.file)
    extract = Extract(chunk.file, tuple(chunk.label.split("\n")), first.line, last.end_line, "")
    return within.labelled(citation_of(extract), chunk.file)


def _result(
    inquiry: Inquiry, within: Filter, query: WeightedQuery, hit: ScoredSection, *, quoted: bool
) -> DocResult:
    chunk = within.table.corpus.chunk(hit.passage)
    headings = chunk.label.split("\n")
    text, _, included = expand(within.snapshot, chunk.file, chunk.text(), _INCLUDED_CHARS if quoted else 0)
    inquiry.cited += included
    return {
        **_citation(inquiry, within, hit),
        "within": clipped(SEPARATOR.join(headings[:-1])),
        "excerpt": (excerpt(query.shares, text) or clipped(headings[-1])) if quoted else "",
        "score": round(hit.score, 3),
    }


def _note_corrections(inquiry: Inquiry, ranking: Ranking) -> None:
    if pairs := ranking.query.corrections.items():
        inquiry.note("corrected", {clipped(a, WORD_CHARS): clipped(b, WORD_CHARS) for a, b in pairs})


def _note_unknown(inquiry: Inquiry, snapshot: Snapshot, ranking: Ranking) -> None:
    query, question = ranking.query, ranking.query.question
    # A name is ranked by its pieces if the documents lack it whole.
    names = (word for word in question.identifiers if word_terms(word)[0] not in query.terms)
    unknown = list(
        dict.fromkeys([*query.unknown, *(name for name in names if name not in query.corrections)])
    )
    if ranking.meaning and (ranking.found or ranking.is_translation):
        # Other words than the docs' are what a model is for.
        unknown = [word for word in unknown if word in question.names]
    if ranking.named is not None or not unknown:
        return
    telling = [word for word in unknown if not is_everyday(word)]
    if ranking.found and not telling:
        return
    telling = telling or unknown
    inquiry.note("unknown_words", [clipped(word, WORD_CHARS) for word in telling[:MOST_WORDS]])
    # The documents are sampled only if the question may be in another language.
    is_lost = len(unknown) * 2 > len(question.keywords) or not ranking.found
    if is_lost and ranking.table.visible_pages and not ranking.meaning:
        script, language = snapshot.derived(language_of_docs)
        is_other = script != script_of(question.text) or is_foreign(question.text, unknown, language)
        if is_other and not ranking.choice.is_translated:
            inquiry.note("docs_language", language)
            unknown = [word for word in unknown if script_of(word) == script]
    note_holder(inquiry, snapshot, [word for word in unknown if is_name(word) or not ranking.found])


def _note_rarest(inquiry: Inquiry, within: Filter, ranking: Ranking, shown: list[File]) -> None:
    """The rarest word of the subject, if other pages have it and these do not."""
    query, table = ranking.query, ranking.table
    known = [term for term in query.terms.values() if term.subject and term.known and not term.synonyms]
    if ranking.meaning:
        names = {term for word in query.question.names for term in word_terms(word)[:1]}
        known = [term for term in known if term.text in names]
    if ranking.named is not None or not (
        rarest := max(known, key=lambda term: term.scores.idf, default=None)
    ):
        return
    holders = rarest.scores.in_text | rarest.scores.given
    asked = (word for word in query.question.keywords if rarest.text in word_terms(word))
    if not any(holders[table.page(file)] for file in shown) and (word := next(asked, None)):
        chunks = map(ranking.chunk, within.ranking(word, 1).hits)
        if places := [f"{clipped(name_of(chunk.file), _NAME_CHARS)}:{chunk.line}" for chunk in chunks]:
            inquiry.note("not_in_results", clipped(word, WORD_CHARS), places)


def _note_nearest(inquiry: Inquiry, ranking: Ranking) -> None:
    table = ranking.table
    if not table.visible_pages:
        inquiry.note("no_documents")
        return
    if "docs_language" in inquiry.findings and inquiry.request.compact:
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
    has_text = id_of(first.file) or first.file.rendition
    inquiry.note("rest_by_id" if has_text and not inquiry.package else "rest_by_path")
    if first.lost and packer.left_at is None:
        inquiry.note("match_left_out", first.lost)
