"""The first stage of ranking: every chunk and every file against a question, in arrays."""

import math
from typing import NamedTuple

import numpy as np

from indexer.analysis.model import FIELDS
from indexer.search.ranking.bm25 import field_scores
from indexer.search.ranking.code.collection import Collection
from indexer.search.ranking.code.question import Concept, Question
from indexer.store.arrays import Array, run_starts
from indexer.store.corpus import Postings

# By field: name, context, path, body. A name is in the body too, so its weight comes on top of that.
CHUNK_WEIGHTS = (0.8, 0.3, 0.0, 1.0)
# What one occurrence counts for in the file as a whole.
FILE_COUNTS = (3.0, 0.0, 0.0, 1.0)
FILE_K1 = 3.0  # a file repeats its subject often, so its counts saturate later than a chunk's
FILE_B = 0.6
PATH_WEIGHT = 0.3  # a word in the path, against the most that the same word can earn in the text

_PATH = FIELDS.index("path")


class Scores(NamedTuple):
    chunks: Array  # by chunk number
    files: Array  # by the collection's file numbers
    holders: list[tuple[float, Array]]  # for each word asked for, its rarity and the chunks that have it

    def coverage(self, numbers: Array) -> Array:
        """The share of the question that each of these chunks has, rare words counting for more."""
        covered = np.zeros(len(numbers))
        for rarity, chunks in self.holders:
            covered += rarity * (chunks.take(chunks.searchsorted(numbers), mode="clip") == numbers)
        return covered / (sum(rarity for rarity, _ in self.holders) or 1)


def score(collection: Collection, question: Question) -> Scores:
    scores = Scores(np.zeros(collection.corpus.size, np.float32), np.zeros(len(collection.sizes)), [])
    for concept in question.concepts:
        _add(collection, concept, scores)
    return scores


def _add(collection: Collection, concept: Concept, scores: Scores) -> None:
    found = [(collection.corpus.postings(term), weight) for term, weight in concept.forms.items()]
    found = [(postings, weight) for postings, weight in found if len(postings.chunks)]
    if not found:
        return
    postings = _as_one(found)
    added = field_scores(collection.corpus, postings, CHUNK_WEIGHTS)
    np.add.at(scores.chunks, postings.chunks, added.astype(np.float32))
    files, strengths = _in_files(collection, postings)
    rarity = math.log(1 + collection.file_statistics[0] / len(files))
    scores.files[files] += rarity * strengths
    if not concept.whole:
        scores.holders.append((rarity, postings.chunks))


def _as_one(found: list[tuple[Postings, float]]) -> Postings:
    """The forms of a concept as if they were one term, each counting by its weight."""
    if len(found) == 1:
        return found[0][0]
    chunks, fields, _, lengths = map(np.concatenate, zip(*(each for each, _ in found), strict=True))
    counts = np.concatenate([each.counts * weight for each, weight in found])
    order = np.argsort(keys := chunks * len(FIELDS) + fields, kind="stable")
    starts = np.flatnonzero(run_starts(keys[order]))
    first = order[starts]
    return Postings(chunks[first], fields[first], np.add.reduceat(counts[order], starts), lengths[first])


def _in_files(collection: Collection, postings: Postings) -> tuple[Array, Array]:
    """The files that hold a term, and how much each is about it. A file's chunks are neighbours."""
    owners = collection.files.take(postings.chunks)
    starts = np.flatnonzero(run_starts(owners))
    files = owners[starts]
    counts = np.add.reduceat(postings.counts * np.take(FILE_COUNTS, postings.fields), starts)
    damping = FILE_K1 * (1 - FILE_B + FILE_B * collection.sizes[files] / collection.file_statistics[1])
    in_path = np.logical_or.reduceat(postings.fields == _PATH, starts)
    return files, counts / (counts + damping) + PATH_WEIGHT * in_path
