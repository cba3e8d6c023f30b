"""The first stage of ranking: every chunk and every file against a question, in arrays."""

from typing import NamedTuple

import numpy as np

from indexer.analysis.code.vocabulary import FILLERS
from indexer.analysis.model import FIELDS
from indexer.search.ranking.bm25 import PATH, field_scores, idf, length_norm, saturated
from indexer.search.ranking.question import MOST_TERMS, Question
from indexer.search.ranking.synonyms import IN_CODE, SYNONYM_WEIGHT
from indexer.store.arrays import Array, run_starts
from indexer.store.codec import Postings
from indexer.store.corpus import Corpus
from indexer.text.terms import word_terms

# By field: name, context, path, body. A name is in the body too, so its weight comes on top of that.
CHUNK_WEIGHTS = np.array([0.8, 0.3, 0.0, 1.0])
# What one occurrence counts for in the file as a whole.
FILE_COUNTS = np.array([3.0, 0.0, 0.0, 1.0])
FILE_K1 = 3.0  # a file repeats its subject often, so its counts saturate later than a chunk's
FILE_B = 0.6
PATH_WEIGHT = 0.3  # a word in the path, against the most that the same word can earn in the text


class Scores(NamedTuple):
    chunks: Array  # by chunk number
    files: Array  # by file number
    holders: list[tuple[float, Array]]  # for each word asked for, its idf and the chunks that have it

    def coverage(self, numbers: Array) -> Array:
        """The share of the question that each of these chunks has, rare words counting for more."""
        covered = np.zeros(len(numbers))
        for weight, chunks in self.holders:
            covered += weight * (chunks.take(chunks.searchsorted(numbers), mode="clip") == numbers)
        return covered / (sum(weight for weight, _ in self.holders) or 1)


def forms_asked(question: Question) -> dict[str, dict[str, float]]:
    """For each term that is searched for, the weight of each of its forms. They count as one term."""
    asked = question.terms[:MOST_TERMS]
    return {
        term: {term: 1.0} | dict.fromkeys(IN_CODE.get(term, ()), SYNONYM_WEIGHT)
        for term in [term for term in asked if term not in FILLERS] or asked
    }


def score(corpus: Corpus, question: Question) -> Scores:
    scores = Scores(np.zeros(corpus.size, np.float32), np.zeros(len(corpus.file_sizes)), [])
    compounds = {word_terms(word)[0] for word in question.identifiers}
    for term, forms in forms_asked(question).items():
        found = [
            (own, weight) for form, weight in forms.items() if len((own := corpus.postings(form)).chunks)
        ]
        if found:
            postings = _as_one(found)
            added = field_scores(corpus, postings, CHUNK_WEIGHTS)
            np.add.at(scores.chunks, postings.chunks, added.astype(np.float32))
            files, strengths = _in_files(corpus, postings)
            # As if as many files again lacked it, so that a word that is in every file still counts.
            weight = float(idf(len(files), corpus.file_statistics[0] + len(files)))
            scores.files[files] += weight * strengths
            if term not in compounds:  # their pieces are asked for too
                scores.holders.append((weight, postings.chunks))
    return scores


def _as_one(found: list[tuple[Postings, float]]) -> Postings:
    """The forms of a term as if they were one, each counting by its weight."""
    if len(found) == 1:
        return found[0][0]
    chunks, fields, _, lengths = map(np.concatenate, zip(*(each for each, _ in found), strict=True))
    counts = np.concatenate([each.counts * weight for each, weight in found])
    order = np.argsort(keys := chunks * len(FIELDS) + fields, kind="stable")
    starts = np.flatnonzero(run_starts(keys[order]))
    first = order[starts]
    return Postings(chunks[first], fields[first], np.add.reduceat(counts[order], starts), lengths[first])


def _in_files(corpus: Corpus, postings: Postings) -> tuple[Array, Array]:
    """The files that hold a term, and how much each is about it. A file's chunks are neighbours."""
    owners = corpus.owners.take(postings.chunks)
    starts = np.flatnonzero(run_starts(owners))
    files = owners[starts]
    counts = np.add.reduceat(postings.counts * FILE_COUNTS.take(postings.fields), starts)
    norms = length_norm(corpus.file_sizes[files], corpus.file_statistics[1], FILE_B)
    in_path = np.logical_or.reduceat(postings.fields == PATH, starts)
    return files, saturated(counts / norms, FILE_K1) / (FILE_K1 + 1) + PATH_WEIGHT * in_path
