"""The first stage of ranking: every chunk and every file against a question, in arrays."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from indexer.analysis.model import FIELDS
from indexer.search.ranking.bm25 import PATH, field_scores, idf, length_norm, saturated
from indexer.search.ranking.code.forms import forms_of
from indexer.store.arrays import Array, run_starts
from indexer.store.codec import Postings
from indexer.store.corpus import Corpus

# By field: name, context, path, body. A name is in the body too, so its weight comes on top of that.
# The path counts for the file. Its trace here lets a file be found by its name alone.
CHUNK_WEIGHTS = np.array([0.8, 0.3, 0.001, 1.0])
# What one occurrence counts for in the file as a whole.
FILE_COUNTS = np.array([3.0, 0.0, 0.0, 1.0])
FILE_K1 = 3.0  # a file repeats its subject often, so its counts saturate later than a chunk's
FILE_B = 0.6
PATH_WEIGHT = 0.3  # a word in the path, against the most that the same word can earn in the text
# The share of its rarity by which a word must lead the mean. A smaller lead is often just wording.
RARE_LEAD = 0.6
_FEWEST_BESIDE_RARE = 2


class TermScores(NamedTuple):
    """What one term, in all its forms, gives the chunks and the files that have it."""

    rarity: float
    chunks: Array  # ascending; a chunk is here once for each of its fields that has the term
    chunk_scores: Array
    files: Array
    file_scores: Array


class Scores(NamedTuple):
    chunks: Array  # by chunk number
    files: Array  # by file number


def score_terms(corpus: Corpus, terms: Iterable[str]) -> dict[str, TermScores]:
    """Of those that some chunk has."""
    scored = {}
    for term in terms:
        forms = forms_of(term).items()
        if found := [(own, weight) for form, weight in forms if len((own := corpus.postings(form)).chunks)]:
            postings = _as_one(found)
            added = field_scores(corpus, postings, CHUNK_WEIGHTS).astype(np.float32)
            files, strengths = _in_files(corpus, postings)
            # As if as many files again lacked it, so that a word that is in every file still counts.
            rarity = float(idf(len(files), corpus.file_statistics[0] + len(files)))
            scored[term] = TermScores(rarity, postings.chunks, added, files, rarity * strengths)
    return scored


def summed(corpus: Corpus, scored: Mapping[str, TermScores], weights: Mapping[str, float]) -> Scores:
    scores = Scores(np.zeros(corpus.size, np.float32), np.zeros(len(corpus.file_sizes)))
    for term, weight in weights.items():
        if own := scored.get(term):
            np.add.at(scores.chunks, own.chunks, own.chunk_scores * np.float32(weight))
            scores.files[own.files] += own.file_scores * weight
    return scores


def coverage(terms: Sequence[TermScores], numbers: Array) -> Array:
    """The share of these terms that each chunk has, rare ones counting for more."""
    covered = np.zeros(len(numbers))
    for each in terms:
        covered += each.rarity * (each.chunks.take(each.chunks.searchsorted(numbers), mode="clip") == numbers)
    return covered / (sum(each.rarity for each in terms) or 1)


def rare_word(terms: Sequence[TermScores], numbers: Array) -> Array:
    """For the chunks that have the rarest term, how far it stands out. Mostly none does."""
    if len(terms) < _FEWEST_BESIDE_RARE + 1:
        return np.zeros(len(numbers))
    *others, rarest = sorted(terms, key=lambda each: each.rarity)
    usual = sum(each.rarity for each in others) / len(others)
    lead = max(0, 1 - usual / rarest.rarity - RARE_LEAD) / (1 - RARE_LEAD)
    if not lead:
        return np.zeros(len(numbers))
    tied = [each for each in terms if each.rarity == rarest.rarity]
    return lead * coverage(tied, numbers)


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
