"""When the query is just a name, what defines it stands above all that mentions it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from indexer.analysis.code.chunks import FUNCTION, TYPE, VALUE, tag_of
from indexer.deadline import Deadline
from indexer.search.ranking.code.paths import names_of
from indexer.search.symbols.definitions import code_definitions_of
from indexer.search.symbols.symbol import Symbol
from indexer.search.symbols.words import word_search
from indexer.store.corpus import Corpus, StoredChunk
from indexer.store.snapshot import File, Snapshot
from indexer.text.globs import Globs
from indexer.text.terms import terms

VERBATIM_WEIGHT = 1.0  # the chunk has the name as written
DEFINITION_WEIGHT = 20.0  # more than any mention can earn
# Of several definitions of a name, the type is meant before the function, and a member last.
KIND_SHARES = {TYPE: 1.0, FUNCTION: 0.8, VALUE: 0.6}
MODULE_SHARE = 0.7  # a file defines its own name, which a value often only passes on
MEMBER_SHARE = 0.6  # for each owner that the query does not name

_MOST_DEFINITIONS = 30
_VERBATIM_BYTES = 64 * 1024


def defining_chunks(
    snapshot: Snapshot, symbol: Symbol, globs: Globs | None, limit: int
) -> Iterator[StoredChunk]:
    """Also for a short value, which has no chunk in the index."""
    # Views that are still being parsed are left out here too: the answer says it is incomplete.
    parsed = replace(snapshot, views=snapshot.derived(Corpus, "code").views)
    search = word_search(parsed, symbol.name, globs, Deadline.current())
    for outline, definition in islice(code_definitions_of(search, symbol), max(limit, _MOST_DEFINITIONS)):
        file, lines = outline.file, (definition.line, definition.end_line)
        end = file.view.files.line_offset(file.number, definition.end_line + 1) - file.offset
        yield StoredChunk(
            file, *lines, definition.signature_start, end, definition.name, tag_of(definition.kind)
        )


def standing_of(symbol: Symbol, definition: StoredChunk) -> float:
    return KIND_SHARES[definition.tag] * MEMBER_SHARE ** max(
        0, definition.label.count(".") - len(symbol.owners)
    )


def is_module(symbol: Symbol, file: File) -> bool:
    return not symbol.owners and terms(names_of(file).name) == terms(symbol.name)


def has_verbatim(symbol: Symbol, chunk: StoredChunk) -> bool:
    return symbol.name in chunk.file.between(chunk.start, min(chunk.end, chunk.start + _VERBATIM_BYTES))
