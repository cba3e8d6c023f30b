"""The chunks of a segment's files, of one kind: what ranking and symbol look-up read.

Chunks name their file by its number in the segment, so they die with it.

    per chunk    files, places (line, end_line, start, end), labels, tags, lengths (one a field)
    per term    terms (sorted), posting_ends
    postings    posting_chunks; posting_counts: the field in the top two bits, the count in the rest
    per file    structures: its packed outline or sections; failed: it is to be parsed again;
                oversized: it is past a limit of analysis
    symbols     sorted 32-bit hashes of defined names, beside symbol_files
"""

import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import count

import numpy as np

from indexer.analysis.model import FIELDS, Analysis
from indexer.store.arrays import Array, Arrays, Buffer, ends_of, pack, string_column
from indexer.store.derived import Immutable

COUNT_BITS = 6
MAX_COUNT = 2**COUNT_BITS - 1  # BM25 is within 2% of its ceiling by then
_PLACE = 4


def symbol_hash(name: str) -> int:
    return zlib.crc32(name.encode())


class Chunks(Immutable):
    def __init__(self, buffer: Buffer) -> None:
        self.arrays = arrays = Arrays(buffer)
        self.files = arrays["files"]
        self.places = arrays["places"].reshape(-1, _PLACE)
        self.labels = arrays.strings("labels")
        self.tags = arrays["tags"]
        self.lengths = arrays["lengths"].reshape(-1, len(FIELDS))
        self.terms = arrays.strings("terms")
        self.structures = arrays.strings("structures")
        self.failed = arrays["failed"]
        self.oversized = arrays["oversized"]
        self.posting_ends = arrays.ints("posting_ends")
        self.posting_chunks = arrays["posting_chunks"]
        self.posting_counts = arrays["posting_counts"]
        self.symbols = arrays["symbols"]
        self.symbol_files = arrays["symbol_files"]

    def __len__(self) -> int:
        return len(self.files)

    def files_defining(self, name: str) -> Array:
        """May include a file whose name only shares the hash."""
        key = np.uint32(symbol_hash(name))
        return self.symbol_files[self.symbols.searchsorted(key) : self.symbols.searchsorted(key, "right")]


def build_chunks(name: str, analyses: Mapping[int, Analysis], file_count: int) -> bytes:
    """Packs the analyses of some of a segment's files, given by file number."""
    chunks = [(number, chunk) for number, analysis in analyses.items() for chunk in analysis.chunks]
    vocabulary: defaultdict[str, int] = defaultdict(count().__next__)
    term_numbers, counts = array("I"), array("I")
    distinct: list[int] = []
    for _, chunk in chunks:
        for counted in map(Counter, chunk.fields):
            term_numbers.extend(map(vocabulary.__getitem__, counted))
            counts.extend(counted.values())
            distinct.append(len(counted))
    owners, fields = np.divmod(np.repeat(np.arange(len(distinct), dtype=np.uint32), distinct), len(FIELDS))
    packed = (fields << COUNT_BITS | np.minimum(counts, MAX_COUNT)).astype(np.uint8)
    terms = list(map(str.encode, vocabulary))
    del fields, counts, vocabulary  # they would be a third of the peak
    symbols = [
        (symbol_hash(symbol), number) for number, found in analyses.items() for symbol in found.symbols
    ]
    arrays: dict[str, Array] = {
        "files": np.array([number for number, _ in chunks], np.uint16),
        "places": np.array([chunk[:_PLACE] for _, chunk in chunks], np.uint32),
        "tags": np.array([chunk.tag for _, chunk in chunks], np.uint8),
        "lengths": np.array(
            [[min(len(f), 2**16 - 1) for f in chunk.fields] for _, chunk in chunks], np.uint16
        ),
        **string_column("labels", [chunk.label.encode() for _, chunk in chunks]),
        **string_column(
            "structures", [analyses[n].structure if n in analyses else b"" for n in range(file_count)]
        ),
        "failed": np.array([n in analyses and analyses[n].failed for n in range(file_count)], np.bool_),
        "oversized": np.array([n in analyses and analyses[n].oversized for n in range(file_count)], np.bool_),
        **_postings(terms, np.asarray(term_numbers), owners, packed),
        **_symbols(*np.array(symbols, np.uint32).reshape(-1, 2).T),
    }
    return pack(name, arrays)


def merge_chunks(name: str, sources: Sequence[tuple[bytes, Array]], file_count: int) -> bytes:
    """Joins packed chunks. Beside each is the new number of each of its files, or -1 to drop the file."""
    vocabulary: defaultdict[bytes, int] = defaultdict(count().__next__)
    columns: defaultdict[str, list[Array]] = defaultdict(list)
    labels: list[bytes] = []
    structures = [b""] * file_count
    flags = {key: np.zeros(file_count, np.bool_) for key in ("failed", "oversized")}
    for buffer, renumbered in sources:
        chunks = Chunks(buffer)
        kept = renumbered[chunks.files] >= 0
        held = kept[chunks.posting_chunks]
        terms = np.array([vocabulary[chunks.terms[n]] for n in range(len(chunks.terms))], np.uint32)
        defined = renumbered[chunks.symbol_files] >= 0
        for key, column in {
            "files": renumbered[chunks.files[kept]].astype(np.uint16),
            "places": chunks.places[kept],
            "tags": chunks.tags[kept],
            "lengths": chunks.lengths[kept],
            "terms": np.repeat(terms, np.diff(chunks.posting_ends))[held],
            "owners": (np.cumsum(kept) - 1 + len(labels)).astype(np.uint32)[chunks.posting_chunks[held]],
            "packed": chunks.posting_counts[held],
            "symbols": chunks.symbols[defined],
            "symbol_files": renumbered[chunks.symbol_files[defined]],
        }.items():
            columns[key].append(column)
        labels += [chunks.labels[n] for n in np.flatnonzero(kept).tolist()]
        for key, flag in flags.items():
            flag[renumbered[chunks.arrays[key] & (renumbered >= 0)]] = True
        for old in np.flatnonzero(renumbered >= 0).tolist():
            structures[renumbered[old]] = chunks.structures[old] or structures[renumbered[old]]
    arrays = {key: np.concatenate(pieces) for key, pieces in columns.items()} | flags
    arrays |= _postings(list(vocabulary), arrays.pop("terms"), arrays.pop("owners"), arrays.pop("packed"))
    arrays |= _symbols(arrays["symbols"], arrays["symbol_files"])
    return pack(name, arrays | string_column("labels", labels) | string_column("structures", structures))


def _postings(vocabulary: list[bytes], terms: Array, owners: Array, packed: Array) -> dict[str, Array]:
    """Groups postings by term. Within a term they keep their order: by chunk, then by field."""
    frequencies = np.bincount(terms, minlength=len(vocabulary))
    used = sorted(np.flatnonzero(frequencies).tolist(), key=vocabulary.__getitem__)
    ranks = np.zeros(len(vocabulary), np.uint32)
    ranks[used] = np.arange(len(used))
    order = np.argsort(ranks[terms], kind="stable")
    return {
        **string_column("terms", [vocabulary[number] for number in used]),
        "posting_ends": ends_of(frequencies[used]),
        "posting_chunks": owners[order].astype(np.uint16 if owners.max(initial=0) < 2**16 else np.uint32),
        "posting_counts": packed[order],
    }


def _symbols(hashes: Array, files: Array) -> dict[str, Array]:
    """Sorted by file too: the symbols come from sets, whose order differs from one process to the next."""
    pairs = np.sort(hashes.astype(np.uint64) << np.uint64(16) | files.astype(np.uint64))
    return {"symbols": (pairs >> np.uint64(16)).astype(np.uint32), "symbol_files": pairs.astype(np.uint16)}
