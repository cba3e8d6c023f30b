"""Ranked answers from the documents: `get_doc_context` and `search_docs`."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from indexer.search.ranking.docs.excerpts import excerpt
from indexer.search.ranking.docs.pieces import Piece
from indexer.search.ranking.docs.ranking import Hit, Ranking
from indexer.search.ranking.docs.shelf import Shelf
from server.call import Call
from server.tools.answers import LINE_CHARS, Answer, counted, json_chars, room
from server.tools.arguments import FileGlob, MaxResults, globs_of
from server.tools.packing import Packer
from server.tools.registry import tool
from server.tools.sources import SEPARATOR, Source, clipped, id_of, name_of, source_of

DEFAULT_CHARS = 5000
LEAST_CHARS = 100
MOST_CHARS = 40_000
LONGEST_QUESTION = 4000
_DEFAULT_RESULTS = 8
_CHARS_A_HIT = 500
_FEWEST_HITS = 10
_NAMED_IN_HINT = 3
_HINT_NAME_CHARS = 70
_HINT_WORD_CHARS = 30


class Context(Answer):
    topic: str
    found: bool = False
    matched_file: str | None = None
    content: str = ""
    sources: list[Source] = Field(default_factory=list)


class Result(Source):
    within: str  # the headings above its own
    excerpt: str
    score: float


class Results(Answer):
    results: list[Result]


@tool("docs")
def get_doc_context(
    call: Call,
    topic: Annotated[
        str,
        Field(min_length=1, max_length=LONGEST_QUESTION, description="A question, or a document's name"),
    ],
    max_chars: Annotated[int, Field(ge=LEAST_CHARS, le=MOST_CHARS)] = DEFAULT_CHARS,
) -> Context:
    """Get the sections of the project's documentation that answer a question, as Markdown with their
    sources. Use it first for how and why questions. If found is false, the docs do not say."""
    ranking = Ranking(call.snapshot("docs"), topic, max(_FEWEST_HITS, max_chars // _CHARS_A_HIT))
    answer = Context(topic=clipped(topic, LINE_CHARS))
    if not ranking.found:
        answer.hint = _joined("No source covers this.", _missing(ranking), _nearest(ranking))
        return answer
    file = ranking.chunk(ranking.hits[0]).file
    answer.found, answer.matched_file = True, name_of(file)
    answer.hint = _joined(_corrected(ranking), _missing(ranking))
    packer = Packer(ranking, max_chars, room(max_chars, DEFAULT_CHARS) - json_chars(answer.model_dump()))
    if ranking.named is None:
        packer.add_hits()
    else:
        packer.add_page(ranking.named)
    answer.content, answer.sources = packer.content, packer.sources
    answer.hint = _joined(answer.hint, _left_out(packer))
    return answer


@tool("docs")
def search_docs(
    call: Call,
    query: Annotated[
        str, Field(min_length=1, max_length=LONGEST_QUESTION, description="Words or a question")
    ],
    file_glob: FileGlob = None,
    max_results: MaxResults = _DEFAULT_RESULTS,
) -> Results:
    """Rank the documentation's sections for a query and return short excerpts, best first. Use it to see
    where a subject is covered; get_doc_context returns the text itself."""
    snapshot, globs = call.snapshot("docs"), globs_of(file_glob)
    ranking = Ranking(snapshot, query, max_results, globs)
    chars, results = room(max_results, _DEFAULT_RESULTS), list[Result]()
    for hit in ranking.hits:
        result = _result(ranking, hit)
        if (chars := chars - json_chars(result) - 1) < 0 and results:
            break
        results.append(result)
    if not results:
        elsewhere = globs is not None and Ranking(snapshot, query, 1).hits
        reason = "Only documents outside file_glob match." if elsewhere else _nearest(ranking)
        return Results(results=[], hint=_joined(_missing(ranking), reason))
    dropped = len(ranking.hits) - len(results)
    cut = f"{counted(dropped, 'further result')} did not fit; narrow with file_glob." if dropped else None
    return Results(results=results, hint=_joined(_corrected(ranking), _missing(ranking), cut))


def _result(ranking: Ranking, hit: Hit) -> Result:
    chunk, section = ranking.chunk(hit), ranking.shelf.section(hit.passage)
    first, last = map(ranking.shelf.corpus.chunk, (section[0], section[-1]))
    headings = tuple(chunk.label.split("\n"))
    return {
        **source_of(Piece(chunk.file, headings, first.line, last.end_line, "")),
        "within": clipped(SEPARATOR.join(headings[:-1])),
        "excerpt": excerpt(ranking.question.shares, chunk.text()) or clipped(headings[-1]),
        "score": round(hit.score, 3),
    }


def _joined(*sentences: str | None) -> str | None:
    return " ".join(filter(None, sentences)) or None


def _quoted(words: Iterable[str]) -> list[str]:
    return [f'"{clipped(word, _HINT_WORD_CHARS)}"' for word in words]


def _corrected(ranking: Ranking) -> str | None:
    corrections = ranking.corrections()
    pairs = zip(_quoted(corrections.values()), _quoted(corrections), strict=True)
    return f"Searched for {', '.join(map(' instead of '.join, pairs))}." if corrections else None


def _missing(ranking: Ranking) -> str | None:
    unknown = _quoted(ranking.question.unknown[:_NAMED_IN_HINT])
    return f"No document has {' or '.join(unknown)}." if unknown and ranking.named is None else None


def _nearest(ranking: Ranking) -> str:
    shelf = ranking.shelf
    if not shelf.visible_pages:
        return "There are no documents: no Markdown, reStructuredText or AsciiDoc file is indexed."
    pages = list(dict.fromkeys(hit.page for hit in ranking.hits))[:_NAMED_IN_HINT]
    names = [_page_name(shelf, page) for page in pages or shelf.front_pages(_NAMED_IN_HINT)]
    lead = "Nearest" if pages else "Try other words, in the language of the docs. They include"
    return f"{lead}: {', '.join(names)}."


def _page_name(shelf: Shelf, page: int) -> str:
    title, name = (clipped(text, _HINT_NAME_CHARS) for text in (shelf.title(page), name_of(shelf.file(page))))
    return f'"{title}" ({name})' if title else name


def _left_out(packer: Packer) -> str | None:
    first = packer.pieces[0]
    reader = "read_document" if id_of(first.file) else "read_file_snippet"
    if packer.left_at is not None:
        return f"The document goes on from line {packer.left_at}. Raise max_chars, or use {reader}."
    lost = first.lost and f"The match is on line {first.lost}"
    return (
        None
        if first.whole
        else _joined(f"The best section is shortened. Raise max_chars, or use {reader}.", lost)
    )
