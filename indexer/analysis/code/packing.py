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
from collections.abc import Iterator, Sequence
from itertools import accumulate, count
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from indexer.analysis.code.macros import Macros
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
_LEVEL = 1
_SPAN_NUMBERS = {kind: number for number, kind in enumerate(SPAN_KINDS)}


def pack_outline(outline: Outline, text: bytes, macros: Sequence[Macros] = ()) -> bytes:
    strings: defaultdict[str, int] = defaultdict(count().__next__)
    rows = [n for definition in outline.definitions for n in _row(definition, strings, text)]
    tables = [np.array(rows, np.int32).reshape(-1, DEFINITION_COLUMNS).T]
    table = np.concatenate(tables + [_macro_columns(each, strings) for each in macros], axis=1)
    table = table[:, table[OFFSET].argsort(kind="stable")]
    calls = np.array(outline.calls, np.int32)
    rows = [n for start, end, kind in outline.spans for n in (start, end, _SPAN_NUMBERS[kind])]
    spans = np.array(rows, np.int32).reshape(-1, SPAN_COLUMNS).T
    if len(text) < PAGE_BYTES:
        pages = [_pack_page(table, 0, calls, spans, list(strings))]
    else:
        pages = list(_pages(table, calls, spans, list(strings), text))
    ends = accumulate(map(len, pages), initial=WORD.size * (len(pages) + 3))
    return b"".join([*map(WORD.pack, (len(pages), min(outline.flaws, default=0), *ends)), *pages])


def _pages(table: Table, calls: Table, spans: Table, strings: list[str], text: bytes) -> Iterator[bytes]:
    end_lines, line = table[LINE] + table[LINES_AFTER], 1
    for start in range(0, len(text) + 1, PAGE_BYTES):
        edges = np.array([start, start + PAGE_BYTES], np.int32)
        first, end = table[OFFSET].searchsorted(edges).tolist()
        carried = np.flatnonzero(end_lines[:first] >= line)[-_MOST_CARRIED:]
        own = np.concatenate([table[:, carried], table[:, first:end]], axis=1)
        used, numbers = np.unique(own[QUALIFIER:], return_inverse=True)
        own[QUALIFIER:] = numbers.reshape(own[QUALIFIER:].shape)
        yield _pack_page(
            own,
            len(carried),
            calls[slice(*calls.searchsorted(edges))],
            spans[:, (spans[1] > start) & (spans[0] < edges[1])],
            [strings[number] for number in used.tolist()],
        )
        line += text.count(b"\n", *edges)


def _pack_page(table: Table, carried: int, calls: Table, spans: Table, strings: list[str]) -> bytes:
    starts, ends, kinds = spans
    numbers = np.concatenate([table.ravel(), calls, starts, ends - starts, kinds], dtype="<i4")
    rows = table.shape[1]
    # The ascending columns, from where each starts.
    for first, column in (
        (0, table[OFFSET]),
        (rows, table[LINE]),
        (table.size, calls),
        (table.size + len(calls), starts),
    ):
        if len(column) > 1:
            numbers[first + 1 : first + len(column)] -= column[:-1]
    planes = numbers.view(np.uint8).reshape(-1, WORD.size).T.tobytes()
    header = HEADER.pack(rows, carried, len(calls), len(starts))
    return zlib.compress(header + planes + "\0".join(strings).encode(), _LEVEL)


def _macro_columns(macros: Macros, strings: dict[str, int]) -> Table:
    table = np.zeros((DEFINITION_COLUMNS, len(macros.names)), np.int32)
    table[OFFSET], table[LINE], table[LENGTH] = macros.name_offsets, macros.lines, macros.name_sizes
    table[LINES_BEFORE] = macros.lines - macros.start_lines
    table[BYTES_BEFORE] = macros.name_offsets - macros.signature_starts
    table[BYTES_AFTER] = macros.signature_ends - macros.name_offsets
    table[QUALIFIER], table[KIND] = strings[""], strings["macro"]
    return table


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
