"""Taking the analysis of identical files from the other index folders of a cache, such as another worktree's.

Analysis depends only on a file's path and content, and on the code that a folder's name stands for. Each
table of chunks records the fingerprint of both for its files. A folder's `sample` holds the lowest
fingerprints of each table (uint64), so one small read tells whether the folder is worth a closer look.

A sibling is only read, without its lock. Whatever is missing or fails its checksum is passed over.
"""

import contextlib
import mmap
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from indexer.analysis.model import ChunkKind
from indexer.store.arrays import Array, Arrays, DamagedError, check_seal
from indexer.store.chunks import Chunks
from indexer.store.location import folders_like
from indexer.store.segment import file_name
from kartoteka.system import read_regular_file

SAMPLE = "sample"

_SAMPLED = 64  # of each table
_SAMPLE_BYTES = 2**20
_MOST_SIBLINGS = 8
_LEAST_WORK, _FEWEST_FILES = 64 * 1024, 8  # less is an edit, which is parsed sooner than a sibling is found
_TABLE_BYTES_A_WORK = 4  # a larger table takes longer to sift than its few files take to parse
# What reading a file that is gone, cut short or overwritten raises, before its checksum is known.
_UNREADABLE = (OSError, ValueError, LookupError, TypeError, OverflowError, DamagedError)


def sample_of(tables: Iterable[Chunks]) -> bytes:
    lowest = (np.sort(each.fingerprints[each.fingerprints > 0])[:_SAMPLED] for each in tables)
    return b"".join(each.tobytes() for each in lowest)


def borrowed(own: Path, kind: ChunkKind, fingerprints: Array, work: Array) -> Iterator[tuple[bytes, Array]]:
    """Tables for `merge_chunks`, which never give one file twice.

    The arrays are by the number of a file in the segment. Its work is 0 if it needs no analysis.
    """
    if work.sum() < _LEAST_WORK and np.count_nonzero(work) < _FEWEST_FILES:
        return
    missing = {int(fingerprints[number]): number for number in np.flatnonzero(work).tolist()}
    samples = {folder: _sample(folder) for folder in folders_like(own)}
    for _ in range(_MOST_SIBLINGS):
        if (folder := _likeliest(samples, missing)) is None:
            return
        del samples[folder]
        for path in _tables(Path(folder), kind):
            with contextlib.suppress(*_UNREADABLE):
                if table := _worthwhile(path, missing, work):
                    theirs = Chunks(table).fingerprints.tolist()
                    yield table, np.array([missing.pop(each, -1) for each in theirs])


def _sample(folder: str) -> Array:
    sample = read_regular_file(f"{folder}/{SAMPLE}", _SAMPLE_BYTES) or b""
    return np.frombuffer(sample, np.uint64, len(sample) // np.uint64().nbytes)


def _likeliest(samples: dict[str, Array], missing: dict[int, int]) -> str | None:
    if not (samples and missing):
        return None
    wanted, sampled = np.sort(np.fromiter(missing, np.uint64)), np.concatenate(list(samples.values()))
    owners = np.repeat(np.arange(len(samples)), list(map(len, samples.values())))
    hits = owners[wanted.take(wanted.searchsorted(sampled), mode="clip") == sampled]
    return list(samples)[np.bincount(hits).argmax()] if len(hits) else None


def _tables(folder: Path, kind: ChunkKind) -> list[Path]:
    """Those that no commit lists are as good as the others. Another user's are not trusted."""
    with contextlib.suppress(OSError):
        if not hasattr(os, "getuid") or folder.stat().st_uid == os.getuid():
            return sorted(filter(Path.is_file, folder.glob(file_name(kind, "*"))))
    return []


def _worthwhile(path: Path, missing: dict[int, int], work: Array) -> bytes | None:
    """A copy, so that nothing that happens to the file afterwards matters."""
    with open(path, "rb") as file:
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
            size, theirs = len(mapped), Arrays(mapped)["fingerprints"].tolist()
        if work[[missing[each] for each in missing.keys() & theirs]].sum() * _TABLE_BYTES_A_WORK < size:
            return None
        table = file.read()
    check_seal(table)
    return table
