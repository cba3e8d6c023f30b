"""A folder's definitions, the most referenced first."""

import sys
from collections import Counter
from collections.abc import Iterator
from operator import itemgetter

import numpy as np

from indexer.analysis.code.chunks import BETWEEN, TYPE
from indexer.analysis.code.symbols import reference_key
from indexer.deadline import Deadline
from indexer.search.ranking.top import top
from indexer.search.references.popularity import users_of
from indexer.search.references.subtypes import Subtypes
from indexer.search.symbols.definitions import Defined
from indexer.search.symbols.outlines import outline_of
from indexer.sources.worktree.tiers import GENERATED, SOURCE, TESTS
from indexer.store.arrays import Array
from indexer.store.chunks import symbol_hash
from indexer.store.corpus import Corpus
from indexer.store.snapshot import File, Snapshot

# A member shares its name with members of types defined elsewhere (`get`, `append`), so few of the
# files that use the name mean this one.
_MEMBER_SHARE = 0.15
# A function's own header is no reference, but a type's looks like one.
_TYPE_DISCOUNT = 0.5
_MOST_PER_FILE = 8  # before any file gets more, so that one busy module does not fill the map
_CANDIDATES = 200


def folder_map(snapshot: Snapshot, folder: str) -> tuple[Iterator[Defined], int]:
    """The best definitions below a path ("" is the root), and how many there are to choose from."""
    resolver = Subtypes(snapshot)
    found, total = resolver.sources.kept((folder_map, folder), lambda: _ranked(resolver, folder))
    return iter(found), total


def _ranked(resolver: Subtypes, folder: str) -> tuple[list[Defined], int]:
    """Names choose the candidates, and resolved references order them."""
    snapshot = resolver.sources.snapshot
    corpus = snapshot.derived(Corpus, "code")
    numbers, labels, tags = _definitions(corpus, folder.rstrip("/") + "/" if folder else "")
    scores, weighed = _scores(corpus, labels, tags), []
    for place in top(corpus, numbers, scores, _CANDIDATES).tolist():
        resolver.deadline.check()
        chunk = corpus.chunk(int(numbers[place]))
        if definition := (outline := outline_of(snapshot, chunk.file)).at(chunk.line, chunk.label):
            defined = Defined(outline, definition)
            weighed.append(
                ((-users_of(resolver, defined, scores[place]), chunk.file.key, chunk.start), defined)
            )
    seen: Counter[File] = Counter()
    rounds = []
    for _, defined in sorted(weighed, key=itemgetter(0)):
        rounds.append((seen[defined.outline.file] // _MOST_PER_FILE, defined))
        seen[defined.outline.file] += 1
    return [defined for _, defined in sorted(rounds, key=itemgetter(0))], len(numbers)


def _definitions(corpus: Corpus, prefix: str) -> tuple[Array, list[str], Array]:
    """Of the folder's source files; of its tests or generated code only if it has nothing else."""
    for tier in (SOURCE, TESTS, GENERATED):
        numbers, labels, tags = [], [], []
        for view, chunks, base in zip(corpus.views, corpus.chunks, corpus.bases, strict=False):
            first, end = (view.first_from((tier, path)) for path in (prefix, prefix + chr(sys.maxunicode)))
            if first < end:
                Deadline.current().check()
                inside = (chunks.files >= first) & (chunks.files < end) & (chunks.tags != BETWEEN)
                own = np.flatnonzero(inside & view.visible[chunks.files])
                numbers.append(own + base)
                labels += [chunks.labels[number].decode() for number in own.tolist()]
                tags.append(chunks.tags[own])
        if labels:
            return np.concatenate(numbers), labels, np.concatenate(tags)
    return np.empty(0, np.intp), [], np.empty(0, np.uint8)


def _scores(corpus: Corpus, labels: list[str], tags: Array) -> Array:
    """The files that refer to a name, shared among the files that define it."""
    names = [label.rpartition(".")[2] for label in labels]
    users = _file_counts(corpus, [symbol_hash(reference_key(name)) for name in names])
    definers = _file_counts(corpus, list(map(symbol_hash, names)))
    member = np.array(["." in label for label in labels], np.bool_) & (tags != TYPE)
    scores: Array = (users / np.maximum(1, definers) - _TYPE_DISCOUNT * (tags == TYPE)).clip(0)
    return scores * np.where(member, _MEMBER_SHARE, 1)


def _file_counts(corpus: Corpus, hashes: list[int]) -> Array:
    keys, places = np.unique(np.array(hashes, np.uint32), return_inverse=True)
    counts = np.zeros(len(keys), np.int64)
    for view, chunks in zip(corpus.views, corpus.chunks, strict=True):
        symbols = chunks.symbols if view.visible.all() else chunks.symbols[view.visible[chunks.symbol_files]]
        counts += symbols.searchsorted(keys, "right") - symbols.searchsorted(keys)
    return counts[places]
