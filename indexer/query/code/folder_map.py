"""A folder's definitions, the most referenced first."""

import sys
from collections.abc import Iterator

import numpy as np

from indexer.analysis.code.parts import BETWEEN, TYPE
from indexer.analysis.code.symbols import reference_key
from indexer.files.tiers import GENERATED, SOURCE, TESTS
from indexer.query.code.collection import Collection, collection_of, place_of
from indexer.query.code.definitions import Defined
from indexer.query.code.outlines import outline_of
from indexer.store.arrays import Array
from indexer.store.parts import symbol_hash
from indexer.store.snapshot import Snapshot

# A member shares its name with members of types defined elsewhere (`get`, `append`), so few of the
# files that use the name mean this one.
_MEMBER_SHARE = 0.05
# A function's own header is no reference, but a type's looks like one.
_TYPE_DISCOUNT = 0.5
_MOST_PER_FILE = 8  # before any file gets more, so that one busy module does not fill the map
_CANDIDATES = 400


def folder_map(snapshot: Snapshot, folder: str) -> tuple[Iterator[Defined], int]:
    """The best definitions below a path ("" is the root), and how many there are to choose from."""
    collection = collection_of(snapshot)
    numbers, labels, tags = _definitions(collection, folder.rstrip("/") + "/" if folder else "")
    scores = _scores(collection, labels, tags)
    chosen = [
        (-scores[place], collection.corpus.part(int(numbers[place])))
        for place in collection.best(numbers, scores, _CANDIDATES).tolist()
    ]
    seen: dict[str, int] = {}
    rounds = []
    for _, part in sorted(chosen, key=lambda each: (each[0], place_of(each[1]))):
        seen[part.file.path] = earlier = seen.get(part.file.path, -1) + 1
        rounds.append((earlier // _MOST_PER_FILE, part))
    found = (
        Defined(outline, definition)
        for _, part in sorted(rounds, key=lambda each: each[0])
        if (definition := (outline := outline_of(snapshot, part.file)).at(part.line, part.label))
    )
    return found, len(numbers)


def _definitions(collection: Collection, prefix: str) -> tuple[Array, list[str], Array]:
    """Of the folder's source files; of its tests or generated code only if it has nothing else."""
    for tier in (SOURCE, TESTS, GENERATED):
        numbers, labels, tags = [], [], []
        for shard, parts, base in zip(
            collection.shards, collection.parts, collection.part_bases, strict=False
        ):
            first, end = (shard.first_from((tier, path)) for path in (prefix, prefix + chr(sys.maxunicode)))
            if first < end:
                inside = (parts.files >= first) & (parts.files < end) & (parts.tags != BETWEEN)
                own = np.flatnonzero(inside & shard.visible[parts.files])
                numbers.append(own + base)
                labels += [parts.labels[number].decode() for number in own.tolist()]
                tags.append(parts.tags[own])
        if labels:
            return np.concatenate(numbers), labels, np.concatenate(tags)
    return np.empty(0, np.intp), [], np.empty(0, np.uint8)


def _scores(collection: Collection, labels: list[str], tags: Array) -> Array:
    """The files that refer to a name, shared among the files that define it."""
    names = [label.rpartition(".")[2] for label in labels]
    users = _file_counts(collection, [symbol_hash(reference_key(name)) for name in names])
    definers = _file_counts(collection, list(map(symbol_hash, names)))
    member = np.array(["." in label for label in labels], np.bool_) & (tags != TYPE)
    scores: Array = (users / np.maximum(1, definers) - _TYPE_DISCOUNT * (tags == TYPE)).clip(0)
    return scores * np.where(member, _MEMBER_SHARE, 1)


def _file_counts(collection: Collection, hashes: list[int]) -> Array:
    keys, places = np.unique(np.array(hashes, np.uint32), return_inverse=True)
    counts = np.zeros(len(keys), np.int64)
    for shard, parts in zip(collection.shards, collection.parts, strict=True):
        symbols = parts.symbols if shard.visible.all() else parts.symbols[shard.visible[parts.symbol_files]]
        counts += symbols.searchsorted(keys, "right") - symbols.searchsorted(keys)
    return counts[places]
