"""The files of a segment: their text, what is known of each, and the trigram index.

The lead of the buffer is every file's text in the fixed order, each ending with a line end. The
text is cut at line ends into blocks, which never span files. The trigram index names blocks, so a
match in a very large file costs one block, and a line number is counted from the block's start.

    per file    paths (joined with NUL), tiers, stamps, digests, inodes, linked, skips,
                guesses (a place in `encodings`, whose names are joined with NUL),
                unended (we added the last line end), line_counts, offsets, first_blocks,
                places and original_sizes (of a binary document on disk; else empty and 0)
    per block   block_offsets, block_files, block_lines (its first line), block_ascii
    gram_*      see grams.py; absent from a raw segment, which is scanned instead
"""

import os
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from indexer.sources.worktree.found import SKIP_REASONS
from indexer.sources.worktree.reading import FileRecord, Original
from indexer.sources.worktree.tiers import order_key
from indexer.store.arrays import Array, Arrays, Buffer, ends_of, pack, string_column
from indexer.store.grams import MAX_BLOCKS, Grams, build_grams

SKIPS = ("", *sorted(SKIP_REASONS))

# Halving it makes the index 8% of the text larger; doubling it doubles the cost of each false candidate.
BLOCK_BYTES = 8 * 1024
_MOST_FULL_BLOCKS = MAX_BLOCKS // 2  # the other numbers are for each file's last block
_NO_ORIGINAL = Original("", 0, 0)


def build_files(
    name: str, records: Iterable[FileRecord], *, raw: bool = False, tier: int | None = None
) -> bytes:
    """With `tier`, all the files are in that one, whatever their paths."""
    keyed = sorted((order_key(each.path) if tier is None else (tier, each.path), each) for each in records)
    ordered = [record for _, record in keyed]
    unended = [record.text[-1:] not in (b"", b"\n") for record in ordered]
    texts = [
        record.text + b"\n" if add else record.text for record, add in zip(ordered, unended, strict=True)
    ]
    encodings = sorted({record.guessed for record in ordered} | {""})
    originals = [record.original or _NO_ORIGINAL for record in ordered]
    arrays = _cut(texts)
    arrays |= {
        "paths": np.frombuffer(os.fsencode("".join(record.path + "\0" for record in ordered)), np.uint8),
        "tiers": np.array([tier for (tier, _), _ in keyed], np.uint8),
        "stamps": np.array([record.stamp for record in ordered], np.int64),
        "digests": np.array([record.digest for record in ordered], np.uint64),
        "inodes": np.array([record.inode for record in ordered], np.uint64),
        "linked": np.array([record.linked for record in ordered], np.bool_),
        "skips": np.array([SKIPS.index(record.skip) for record in ordered], np.uint8),
        "encodings": np.frombuffer("\0".join(encodings).encode(), np.uint8),
        "guesses": np.array([encodings.index(record.guessed) for record in ordered], np.uint8),
        "unended": np.array(unended, np.bool_),
        "original_sizes": np.array([each.size for each in originals], np.uint32),
        **string_column("places", [os.fsencode(each.place) for each in originals]),
    }
    buffer = pack(name, arrays, texts)
    return buffer if raw else with_trigrams(buffer)


def with_trigrams(raw: Buffer) -> bytes:
    arrays = Arrays(raw)
    offsets = arrays.ints("block_offsets")
    known = {key: arrays[key] for key in arrays}
    return pack(arrays.name, known | build_grams(raw, offsets), [memoryview(raw)[: offsets[-1]]])


def _cut(texts: list[bytes]) -> dict[str, Array]:
    first_blocks, block_files, block_lines, block_sizes, block_ascii, line_counts = [0], [], [], [], [], []
    size = max(BLOCK_BYTES, sum(map(len, texts)) // _MOST_FULL_BLOCKS)
    for number, text in enumerate(texts):
        lines, is_ascii, values = 0, text.isascii(), np.frombuffer(text, np.uint8)
        for start, end in _blocks_of(text, size):
            block_files.append(number)
            block_lines.append(lines + 1)
            block_sizes.append(end - start)
            block_ascii.append(is_ascii or text[start:end].isascii())
            lines += int(np.count_nonzero(values[start:end] == ord("\n")))
        first_blocks.append(len(block_files))
        line_counts.append(lines)
    block_offsets = ends_of(block_sizes)
    return {
        "line_counts": np.array(line_counts, np.uint32),
        "offsets": block_offsets[first_blocks],
        "first_blocks": np.array(first_blocks, np.uint32),
        "block_offsets": block_offsets,
        "block_files": np.array(block_files, np.intp),
        "block_lines": np.array(block_lines, np.uint32),
        "block_ascii": np.array(block_ascii, np.bool_),
    }


def _blocks_of(text: bytes, size: int) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        end = text.find(b"\n", start + size) + 1 or len(text)
        yield start, end
        start = end


class Files:
    def __init__(self, buffer: Buffer) -> None:
        self.arrays = arrays = Arrays(buffer)
        self.text = buffer
        self.paths = os.fsdecode(arrays["paths"].tobytes()).split("\0")[:-1]
        self.tiers = arrays.ints("tiers")
        self.stamps = arrays.ints("stamps")
        self.digests = arrays.ints("digests")
        self.inodes = arrays["inodes"]
        self.linked = arrays["linked"]
        self.skips = arrays["skips"]
        self.guesses = arrays["guesses"]  # 0 unless the encoding was guessed
        self._encodings = arrays["encodings"].tobytes().decode().split("\0")
        self.unended = arrays["unended"]
        self.original_sizes = arrays["original_sizes"]
        self.line_counts = arrays.ints("line_counts")
        self.offsets = arrays.ints("offsets")
        self.first_blocks = arrays.ints("first_blocks")
        self.block_offsets = arrays.ints("block_offsets")
        self.block_files = arrays["block_files"]
        self.block_lines = arrays.ints("block_lines")
        self.block_ascii = arrays["block_ascii"]
        self.grams = Grams(arrays, len(self.block_files)) if "gram_keys" in arrays else None

    def __len__(self) -> int:
        return len(self.paths)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {path: number for number, path in enumerate(self.paths)}

    @cached_property
    def sizes(self) -> Array:
        return np.diff(self.arrays["offsets"]).astype(np.int64)

    @cached_property
    def has_links(self) -> bool:
        """Whether any file is a symbolic link or has a hard one."""
        return bool(self.linked.any() or (self.skips == SKIPS.index("link")).any())

    def text_of(self, number: int) -> bytes:
        return self.text[self.offsets[number] : self.offsets[number + 1] - int(self.unended[number])]

    def head_of(self, number: int, size: int) -> bytes:
        return self.text[self.offsets[number] : min(self.offsets[number] + size, self.offsets[number + 1])]

    def guessed_encoding(self, number: int) -> str:
        """The encoding that the file was read in, or "" unless that was a guess."""
        return self._encodings[int(self.guesses[number])]

    def original(self, number: int) -> Original | None:
        if not (size := int(self.original_sizes[number])):
            return None
        return Original(os.fsdecode(self.arrays.strings("places")[number]), size, self.digests[number])

    def record(self, number: int) -> FileRecord:
        return FileRecord(
            self.paths[number],
            self.stamps[number],
            SKIPS[self.skips[number]],
            self.text_of(number),
            self.digests[number],
            int(self.inodes[number]),
            bool(self.linked[number]),
            self.guessed_encoding(number),
            self.original(number),
        )

    def line_offset(self, number: int, line: int) -> int:
        """Where a line of a file starts in the segment's text; the file's end for a line past it."""
        if line > self.line_counts[number]:
            return self.offsets[number + 1]
        block = bisect_right(self.block_lines, line, *self.first_blocks[number : number + 2]) - 1
        end = self.block_offsets[block + 1]
        rest = self.text[self.block_offsets[block] : end].split(b"\n", line - self.block_lines[block])[-1]
        return end - len(rest)
