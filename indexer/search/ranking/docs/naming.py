"""The page that a topic names: by its id, its path, its file's name or its title."""

import numpy as np

from indexer.analysis.documents.chunks import FRONT_PAGES, without_extension
from indexer.search.ranking.bm25 import PATH
from indexer.search.ranking.docs.editions.choice import Choice
from indexer.search.ranking.docs.pages import PageTable
from indexer.search.ranking.docs.query import QueryTerm, WeightedQuery
from indexer.search.ranking.top import top_matches
from indexer.search.ranking.wordlists import core_terms
from indexer.store.arrays import Array
from indexer.text.formats import is_document
from indexer.text.terms import folded, terms, words

LEAST_SHARE = 0.5  # of a name's words: `architecture` names mcp_architecture.md
LEAST_STANDING = 0.4  # the share times the page's prior: half a name does not name a fixture or a changelog
DEPTH_PRIOR = 0.85  # for each folder: of pages with one name, the deep one is about a special case
MOST_CANDIDATES = 24


def named_page(table: PageTable, query: WeightedQuery, scores: Array, choice: Choice) -> int | None:
    """An id or a path reaches a page in any version and language."""
    question, topic = query.question, query.question.text
    if file := table.documents.get(topic):
        page = table.page(file)
        return page if page is not None and choice.allowed[page] else None
    if (page := _page_at(table, topic, choice)) is not None:
        return page
    core = core_terms(topic)
    asked = {text for text, term in query.terms.items() if text in core or term.corrected}
    subject = {text for text in asked if query.terms[text].subject}
    best, best_merit = None, (0.0, 0.0)
    for page, score in _candidates(table, [query.terms[text] for text in subject], scores):
        if words(folded(table.title(page))) == words(folded(topic)):
            share = 1.0
        else:
            share = 0 if question.asks else _share(table, page, subject, asked)
        standing = share * float(table.priors(question.wants_history)[table.page_starts[page]])
        if share >= LEAST_SHARE and standing >= LEAST_STANDING:
            merit = standing, score * DEPTH_PRIOR ** _depth(table.file(page).path)
            if merit > best_merit:
                best, best_merit = page, merit
    return best


def _candidates(table: PageTable, subject: list[QueryTerm], scores: Array) -> list[tuple[int, float]]:
    """The best pages whose names have all of the subject, each with its best passage's score."""
    named = [term.scores.in_name for term in subject]
    if not named or not len(pages := np.flatnonzero(np.logical_and.reduce(named))):
        return []
    openings = np.zeros(len(scores))
    openings[table.page_starts[pages]] = np.maximum.reduceat(scores, table.page_starts[:-1])[pages]
    best = top_matches(table.corpus, openings, MOST_CANDIDATES)
    return [(int(table.page_of[n]), float(openings[n])) for n in best]


def _depth(path: str) -> int:
    return path.count("/") - (without_extension(path).rpartition("/")[2].lower() in FRONT_PAGES)


def _page_at(table: PageTable, path: str, choice: Choice) -> int | None:
    """The page with this path, or the most current and least deep one whose path ends with it."""
    path = path.strip().replace("\\", "/").removeprefix("./")
    name, path = terms(without_extension(path.rpartition("/")[2])), path.lower()
    if not name or not (is_document(f"docs/{path}") or "/" in path):
        return None
    postings = table.corpus.postings(name[-1])
    pages = table.page_of[postings.chunks[postings.fields == PATH]].tolist()
    matches = [
        (own != f"/{path}", not choice.pages[page], choice.editions.age[page], own.count("/"), file.key, page)
        for page, file in zip(pages, map(table.file, pages), strict=True)
        if choice.allowed[page]
        if (own := f"/{file.path.lower()}").endswith(f"/{path}")
        or without_extension(own).endswith(f"/{path}")
    ]
    return min(matches)[-1] if matches else None


def _share(table: PageTable, page: int, required: set[str], asked: set[str]) -> float:
    """The largest share of one of the page's names that the topic gives, if it has no other words."""
    file = table.file(page)
    *folders, name = without_extension(file.path).split("/")
    names = [name, table.title(page), *([file.row.id] if file.row else [])]
    names += folders[-1:] if name.lower() in FRONT_PAGES else []
    cores = [core for core in map(core_terms, names) if core and required <= core]
    return max((len(core & asked) / len(core) for core in cores), default=0.0)
