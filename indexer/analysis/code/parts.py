"""A source file as parts for ranking, with its outline packed for the index."""

import marshal
import zlib

from indexer.analysis.code.languages import language_of
from indexer.analysis.model import Analysis, Definition, Outline, Part, Span
from indexer.analysis.terms import terms


def is_code(path: str) -> bool:
    return language_of(path) is not None


def analyse_code(path: str, text: bytes, *, parse: bool) -> Analysis:
    found = _outline(path, text) if parse else None
    whole = Part(1, text.count(b"\n") + 1, 0, len(text), "", 0, ([], [], terms(path), terms(text.decode())))
    if found is None:
        return Analysis([whole], set(), b"")
    packed = marshal.dumps(
        ([tuple(d) for d in found.definitions], found.calls, [tuple(s) for s in found.spans])
    )
    return Analysis([whole], {d.name.rpartition(".")[2] for d in found.definitions}, zlib.compress(packed, 1))


def unpack_outline(structure: bytes) -> Outline:
    definitions, calls, spans = marshal.loads(zlib.decompress(structure))
    return Outline([Definition(*d) for d in definitions], calls, [Span(*s) for s in spans])


def _outline(path: str, text: bytes) -> Outline | None:
    from indexer.analysis.code.outline import Unparsable, outline

    try:
        return outline(path, text)
    except Unparsable:
        return None
