"""The chunks of a segment's files, of one kind: what ranking and symbol look-up read.

Chunks name their file by its number in the segment, so they die with it.

    per chunk    files, places (line, end_line, start, end), labels, tags, lengths (one a field)
    per term    terms (sorted), posting_ends
    postings    posting_chunks; posting_counts: the field in the top two bits, the count in the rest
    per file    structures: its packed outline or sections; failed: it is to be parsed again;
                oversized: it is past a limit of analysis; fingerprints: see siblings.py
    symbols     sorted 32-bit hashes of defined names, beside symbol_files
"""

import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, count

import numpy as np

from indexer.analysis.model import FIELDS, Analysis
from indexer.analysis.prose import Lexicon, Prose, terms_in
from indexer.store.arrays import Array, Arrays, Buffer, ends_of, pack, run_starts, string_column
from indexer.store.derived import Immutable

COUNT_BITS = 6
MAX_COUNT = 2**COUNT_BITS - 1  # BM25 is within 2% of its ceiling by then
_PLACE = 4
_FILE_COLUMNS = {"failed": np.bool_, "oversized": np.bool_, "fingerprints": np.uint64}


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
        self.fingerprints = arrays["fingerprints"]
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
    vocabulary, rows = _occurrences([field for _, chunk in chunks for field in chunk.fields])
    lengths = np.bincount(rows & 2**32 - 1, minlength=len(chunks) * len(FIELDS))
    symbols = [found.symbols for found in analyses.values()]
    hashes = np.fromiter(map(zlib.crc32, map(str.encode, chain.from_iterable(symbols))), np.uint32)
    arrays: dict[str, Array] = {
        "files": np.array([number for number, _ in chunks], np.uint16),
        "places": np.array([chunk[:_PLACE] for _, chunk in chunks], np.uint32),
        "tags": np.array([chunk.tag for _, chunk in chunks], np.uint8),
        "lengths": np.minimum(lengths, 2**16 - 1).astype(np.uint16),
        **string_column("labels", [chunk.label.encode() for _, chunk in chunks]),
        **string_column(
            "structures", [analyses[n].structure if n in analyses else b"" for n in range(file_count)]
        ),
        "failed": np.array([n in analyses and analyses[n].failed for n in range(file_count)], np.bool_),
        "oversized": np.array([n in analyses and analyses[n].oversized for n in range(file_count)], np.bool_),
        "fingerprints": np.array(
            [analyses[n].fingerprint if n in analyses else 0 for n in range(file_count)], np.uint64
        ),
        **_postings(vocabulary, *_counted(rows)),
        **_symbols(
            hashes, np.repeat(np.array(list(analyses), np.uint16), np.fromiter(map(len, symbols), np.intp))
        ),
    }
    return pack(name, arrays)


def _occurrences(fields: Sequence[Sequence[str]]) -> tuple[list[bytes], Array]:
    """The vocabulary, and each term of each field: the term's number times 2**32, plus the field's place."""
    vocabulary: defaultdict[str, int] = defaultdict(count().__next__)
    listed, texts = list(fields), defaultdict[Lexicon, dict[int, bytes]](dict)
    for place, field in enumerate(fields):
        if type(field) is Prose:
            texts[field.lexicon][place], listed[place] = field.text, field.more
    terms = np.fromiter(map(vocabulary.__getitem__, chain.from_iterable(listed)), np.int64)
    rows = [
        terms << 32
        | np.repeat(np.arange(len(listed), dtype=np.uint32), np.fromiter(map(len, listed), np.intp))
    ]
    for lexicon, own in texts.items():
        terms, places = terms_in(lexicon, list(own.values()), vocabulary.__getitem__)
        rows.append(terms.astype(np.int64) << 32 | np.array(list(own))[places])
    return list(map(str.encode, vocabulary)), np.concatenate(rows)


def _counted(rows: Array) -> tuple[Array, Array, Array]:
    """From occurrences to postings: their terms, chunks and packed counts."""
    rows.sort()
    firsts = np.flatnonzero(run_starts(rows))
    counts, rows = np.minimum(np.diff(firsts, append=len(rows)), MAX_COUNT).astype(np.uint8), rows[firsts]
    owners, fields = np.divmod(rows.astype(np.uint32), np.uint32(len(FIELDS)))
    return rows >> 32, owners, fields.astype(np.uint8) << COUNT_BITS | counts


def merge_chunks(name: str, sources: Sequence[tuple[bytes, Array]], file_count: int) -> bytes:
    """Joins packed chunks. Beside each is the new number of each of its files, or -1 to drop the file."""
    vocabulary: defaultdict[bytes, int] = defaultdict(count().__next__)
    columns: defaultdict[str, list[Array]] = defaultdict(list)
    structures = [b""] * file_count
    by_file: dict[str, Array] = {key: np.zeros(file_count, dtype) for key, dtype in _FILE_COLUMNS.items()}
    for buffer, renumbered in sources:
        chunks, first = Chunks(buffer), sum(map(len, columns["files"]))
        terms = np.fromiter(map(vocabulary.__getitem__, _term_list(chunks)), np.uint32)
        for key, column in _kept(chunks, renumbered, terms, first).items():
            columns[key].append(column)
        taken = np.flatnonzero(renumbered >= 0)
        for key, column in by_file.items():
            column[renumbered[taken]] = chunks.arrays[key][taken]
        for old, new in zip(taken.tolist(), renumbered[taken].tolist(), strict=True):
            structures[new] = chunks.structures[old]
    arrays = {key: np.concatenate(columns.pop(key)) for key in list(columns)} | by_file
    arrays["labels_ends"] = ends_of(arrays.pop("label_sizes"))
    arrays |= _postings(list(vocabulary), arrays.pop("terms"), arrays.pop("owners"), arrays.pop("packed"))
    arrays |= _symbols(arrays["symbols"], arrays["symbol_files"])
    return pack(name, arrays | string_column("structures", structures))


def _term_list(chunks: Chunks) -> list[bytes]:
    """No term holds a NUL."""
    ended = np.insert(chunks.arrays["terms"], chunks.arrays["terms_ends"][1:].astype(np.intp), 0)
    return ended.tobytes().split(b"\0")[:-1]


def _kept(chunks: Chunks, renumbered: Array, terms: Array, first: int) -> dict[str, Array]:
    """The rows of the files that stay. `terms` are the terms' new numbers, and `first` the first chunk's."""
    kept = (renumbered >= 0)[chunks.files]
    held = slice(None) if kept.all() else kept[chunks.posting_chunks]
    defined = (renumbered >= 0)[chunks.symbol_files]
    label_sizes = np.diff(chunks.arrays["labels_ends"])
    return {
        "files": renumbered[chunks.files[kept]].astype(np.uint16),
        "places": chunks.places[kept],
        "tags": chunks.tags[kept],
        "lengths": chunks.lengths[kept],
        "labels": chunks.arrays["labels"][np.repeat(kept, label_sizes)],
        "label_sizes": label_sizes[kept],
        "terms": np.repeat(terms, np.diff(chunks.posting_ends))[held],
        "owners": (np.cumsum(kept) - 1 + first).astype(np.uint32)[chunks.posting_chunks[held]],
        "packed": chunks.posting_counts[held],
        "symbols": chunks.symbols[defined],
        "symbol_files": renumbered.astype(np.uint16)[chunks.symbol_files[defined]],
    }


def _postings(vocabulary: list[bytes], terms: Array, owners: Array, packed: Array) -> dict[str, Array]:
    """Sorts postings by term, chunk and field. Each is one integer meanwhile, as those sort fastest."""
    frequencies = np.bincount(terms, minlength=len(vocabulary))
    used = sorted(np.flatnonzero(frequencies).tolist(), key=vocabulary.__getitem__)
    owner_bits = int(owners.max(initial=0)).bit_length()
    ranks = np.zeros(len(vocabulary), np.int64)
    ranks[used] = np.arange(len(used)) << owner_bits
    rows = ranks[terms]
    rows |= owners
    rows <<= 8
    rows |= packed
    rows.sort()
    counts = rows.astype(np.uint8)
    rows >>= 8
    rows &= 2**owner_bits - 1
    return {
        **string_column("terms", [vocabulary[number] for number in used]),
        "posting_ends": ends_of(frequencies[used]),
        "posting_chunks": rows.astype(np.uint16 if owner_bits <= 16 else np.uint32),
        "posting_counts": counts,
    }


def _symbols(hashes: Array, files: Array) -> dict[str, Array]:
    """Sorted by file too: the symbols come from sets, whose order differs from one process to the next."""
    pairs = np.sort(hashes.astype(np.uint64) << np.uint64(16) | files.astype(np.uint64))
    return {"symbols": (pairs >> np.uint64(16)).astype(np.uint32), "symbol_files": pairs.astype(np.uint16)}
