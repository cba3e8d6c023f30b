"""Every passage's score from the postings alone: its own evidence and its page's."""

from typing import NamedTuple

import numpy as np

from indexer.analysis.model import FIELDS
from indexer.query.bm25 import K1, B, field_scores
from indexer.query.docs.question import Question, Term, rarity
from indexer.query.docs.shelf import BODY, CONTEXT, NAME, PATH, Shelf
from indexer.store.arrays import Array, Mask

# A word in the body saturates slowly and is normalised by a long length; one in a heading is neither. At
# these weights a word counts for more in a heading than a lone mention does, since it is mostly in both.
FIELD_WEIGHTS = np.array([0.6, 0.25, 0.0, 1.0])  # in the order of FIELDS; the path counts for the page
PAGE_WEIGHT = 1.0  # the page and the passage have an equal say
TITLE_WEIGHT = 0.6
PATH_WEIGHT = 0.4


class Evidence(NamedTuple):
    """Where one term is, by page."""

    in_text: Mask
    in_name: Mask  # the title or the path


class Scores(NamedTuple):
    passages: Array  # 0 for one that has no term or is not visible
    evidence: dict[str, Evidence]


def score(shelf: Shelf, question: Question) -> Scores:
    own, pages = np.zeros(shelf.corpus.size), np.zeros(shelf.pages)
    damping = K1 * (1 - B + B * shelf.page_lengths / shelf.average_page)
    evidence = {}
    for term in question.terms.values():
        np.add.at(own, term.postings.parts, _passage_scores(shelf, term))
        counts, names = _page_counts(shelf, term), _name_scores(shelf, term)
        found = evidence[term.text] = Evidence(counts > 0, names > 0)
        weight = term.weight * rarity(int(np.count_nonzero(counts + names)), shelf.visible_pages)
        pages += weight * ((K1 + 1) * counts / (counts + damping) + names)
        # A page that only its name speaks for is entered at the top.
        own[shelf.page_starts[:-1][found.in_name & ~found.in_text]] += weight * PATH_WEIGHT
    priors = shelf.priors_with_history if question.about_history else shelf.priors
    return Scores((own + PAGE_WEIGHT * pages[shelf.page_of]) * priors * (own > 0), evidence)


def _passage_scores(shelf: Shelf, term: Term) -> Array:
    """BM25F, with one rarity for all fields: a common word is no better for being rare in headings."""
    corpus, postings = shelf.corpus, term.postings
    by_field = np.log(max(1, corpus.count) / (np.bincount(postings.fields, minlength=len(FIELDS)) + 1)) + 1
    return field_scores(corpus, postings, (FIELD_WEIGHTS * term.weight * term.rarity / by_field).tolist())


def _page_counts(shelf: Shelf, term: Term) -> Array:
    parts, fields, counts, _ = term.postings
    return np.bincount(shelf.page_of[parts], counts * ((fields == BODY) | (fields == NAME)), shelf.pages)


def _name_scores(shelf: Shelf, term: Term) -> Array:
    """By page, for being in its title and in its path; a short name is worth more."""
    postings = term.postings
    opening = np.flatnonzero(shelf.opens_page[postings.parts])
    pages, fields = shelf.page_of[postings.parts[opening]], postings.fields[opening]
    relative = postings.lengths[opening] / shelf.average_opening[fields]
    values = (K1 + 1) / (1 + K1 * (1 - B + B * relative))
    titles, paths = np.zeros((2, shelf.pages))
    titles[shelf.listed.get(term.text, [])] = 1
    titles[pages[fields == CONTEXT]] = values[fields == CONTEXT]
    paths[pages[fields == PATH]] = values[fields == PATH]
    scores: Array = TITLE_WEIGHT * titles + PATH_WEIGHT * paths
    return scores
