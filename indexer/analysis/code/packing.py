"""An outline as the index stores it: small, and quick to ask about one place in a file.

The file is cut into pages by byte offset, and each page is packed alone, so a question about a
generated header of many megabytes unpacks only a sliver of it.

    outline   the number of pages, the first line that was not parsed or 0, where each page ends (uint32);
              the pages; then the file's facts, if it has any (`facts/table.py`)
    page      zlib of: HEADER; every column as int32, split into byte planes; the strings, joined by NUL
    columns   of definitions, DEFINITION_COLUMNS; the calls; the spans' starts, lengths and kinds

Ascending columns hold differences. A name is a string (its qualifier) followed by a stretch of the
file's own text. A page begins with the definitions of earlier pages that are still open.
"""

import mmap
import struct
import zlib
from collections import defaultdict
from itertools import count
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from indexer.analysis.model import Definition, Outline, SpanKind

Table = NDArray[np.int32]

PAGE_BYTES = 128 * 1024
HEADER = struct.Struct("<4I")  # how many definitions, of them from earlier pages, calls and spans
WORD = struct.Struct("<I")
SPAN_KINDS: tuple[SpanKind, ...] = get_args(SpanKind)
SPAN_COLUMNS = 3
DEFINITION_COLUMNS = 9
OFFSET, LINE, LINES_BEFORE, LINES_AFTER, BYTES_BEFORE, BYTES_AFTER, LENGTH, QUALIFIER, KIND = range(
    DEFINITION_COLUMNS
)

# On a single long line every definition looks open, and carrying them all would be quadratic.
_MOST_CARRIED = 32
_LEVEL = 4


def pack_outline(outline: Outline, text: bytes) -> bytes:
    definitions = sorted(outline.definitions, key=lambda definition: definition.name_offset)
    offsets = np.array([definition.name_offset for definition in definitions], np.int32)
    end_lines = np.array([definition.end_line for definition in definitions], np.int32)
    calls = np.array(outline.calls, np.int32)
    spans = np.array(
        [(start, end, SPAN_KINDS.index(kind)) for start, end, kind in outline.spans], np.int32
    ).reshape(-1, SPAN_COLUMNS)
    pages, line = [], 1
    for start in range(0, len(text) + 1, PAGE_BYTES):
        edges = start, start + PAGE_BYTES
        first, end = offsets.searchsorted(edges).tolist()
        carried = np.flatnonzero(end_lines[:first] >= line)[-_MOST_CARRIED:].tolist() if first else []
        pages.append(
            _pack_page(
                [definitions[number] for number in carried] + definitions[first:end],
                len(carried),
                calls[slice(*calls.searchsorted(edges))],
                spans[(spans[:, 1] > start) & (spans[:, 0] < edges[1])],
                text,
            )
        )
        line += text.count(b"\n", *edges)
    ends = np.cumsum([0, *map(len, pages)]) + WORD.size * (len(pages) + 3)
    flaw = min(outline.flaws, default=0)
    return b"".join([WORD.pack(len(pages)), WORD.pack(flaw), ends.astype("<u4").tobytes(), *pages])


def _pack_page(definitions: list[Definition], carried: int, calls: Table, spans: Table, text: bytes) -> bytes:
    strings: defaultdict[str, int] = defaultdict(count().__next__)
    rows = [_row(definition, strings, text) for definition in definitions]
    table = np.array(rows, np.int32).reshape(-1, DEFINITION_COLUMNS).T
    starts, ends, kinds = spans.T
    columns = [*map(_steps, table[: LINE + 1]), *table[LINE + 1 :], _steps(calls)]
    numbers = np.concatenate([*columns, _steps(starts), ends - starts, kinds]).astype("<i4")
    planes = numbers.view(np.uint8).reshape(-1, WORD.size).T.tobytes()
    header = HEADER.pack(len(definitions), carried, len(calls), len(spans))
    return zlib.compress(header + planes + "\0".join(strings).encode(), _LEVEL)


def _steps(ascending: Table) -> Table:
    return np.ediff1d(ascending, to_begin=ascending[:1])


def _row(definition: Definition, strings: dict[str, int], text: bytes) -> tuple[int, ...]:
    name, kind, line, start_line, end_line, offset, signature_start, signature_end = definition
    qualifier, dot, last = name.rpartition(".")
    own = last.encode()
    if not text.startswith(own, offset):
        qualifier, dot, own = name, "", b""
    return (
        offset,
        line,
        line - start_line,
        end_line - line,
        offset - signature_start,
        signature_end - offset,
        len(own),
        strings[(qualifier + dot).replace("\0", " ")],
        strings[kind],
    )


def page_count(packed: bytes) -> int:
    return int(WORD.unpack_from(packed)[0]) if packed else 0


def outline_end(buffer: bytes | mmap.mmap, start: int) -> int:
    """Of the outline that starts at an offset of a buffer."""
    pages = WORD.unpack_from(buffer, start)[0]
    return start + int(WORD.unpack_from(buffer, start + WORD.size * (pages + 2))[0])


def flaw_line(packed: bytes) -> int:
    return int(WORD.unpack_from(packed, WORD.size)[0]) if packed else 0


def page_of(packed: bytes, number: int) -> bytes:
    start, end = struct.unpack_from("<2I", packed, WORD.size * (number + 2))
    return packed[start:end]


def unpack_page(page: bytes) -> tuple[Table, int, Table, Table, list[str]]:
    """The definitions' columns, how many of them are carried, the calls, the spans' columns, the strings."""
    raw = zlib.decompress(page)
    definitions, carried, calls, spans = HEADER.unpack_from(raw)
    first_call = definitions * DEFINITION_COLUMNS
    size = first_call + calls + spans * SPAN_COLUMNS
    planes = np.frombuffer(raw, np.uint8, size * WORD.size, HEADER.size).reshape(WORD.size, size)
    interleaved = np.empty((size, WORD.size), np.uint8)
    for place, plane in enumerate(planes):
        interleaved[:, place] = plane
    numbers = interleaved.view("<i4").reshape(size)
    table = numbers[:first_call].reshape(DEFINITION_COLUMNS, definitions)
    call_offsets = numbers[first_call : first_call + calls]
    span_table = numbers[first_call + calls :].reshape(SPAN_COLUMNS, spans)
    for column in (table[OFFSET], table[LINE], call_offsets, span_table[0]):
        np.add.accumulate(column, out=column)
    return table, carried, call_offsets, span_table, raw[HEADER.size + planes.size :].decode().split("\0")
