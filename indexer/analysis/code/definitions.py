"""From candidates to definitions: nesting gives the qualified name and the kind, and rules out locals."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from indexer.analysis.code.findings import Candidate, Findings, Range
from indexer.analysis.code.headers import Headers
from indexer.analysis.code.languages import Language
from indexer.analysis.code.macros import Macros
from indexer.analysis.model import Definition, named

_FUNCTIONS = frozenset({"function", "method"})
_VALUES = frozenset({"constant", "variable"})
_HAS_METHODS = frozenset({"class", "enum", "interface", "module", "scope", "struct", "trait", "type"})
_MODULE_KINDS = {"module_function": "function", "module_macro": "macro"}
# To these grammars a definition goes on through the comments of the next.
_OVERRUNNING = frozenset({"scala", "toml", "yaml"})
# Every member repeats its qualifier, so an unbounded one would make the output quadratic.
_MAX_QUALIFIER = 300


class _Placed(NamedTuple):
    candidate: Candidate
    name: str
    kind: str
    parent: "_Placed | None"


def assemble(
    language: Language, found: Findings, text: bytes, offset: int, first_line: int, macros: list[Macros]
) -> list[Definition]:
    """The text is a slice, which starts at this offset and on this line of its file. Adds to `macros`."""
    if not (found.candidates or found.macros):
        return []
    headers = Headers(found, text)
    newlines = (np.frombuffer(text, np.uint8) == ord("\n")).nonzero()[0]
    if plain := found.macros:
        firsts, led = plain.starts.copy(), plain.follows_comment.nonzero()[0]
        firsts[led] = list(map(headers.with_preamble, firsts[led].tolist()))
        places = (each + offset for each in (plain.name_offsets, plain.starts, plain.signature_ends))
        own_lines = (newlines.searchsorted(each) + first_line for each in (plain.starts, firsts))
        macros.append(Macros(plain.names, plain.name_sizes, *own_lines, *places))
    if not (placed := [each for each in _place(found) if each.kind != "scope"]):
        return []
    candidates, names, kinds, _ = zip(*placed, strict=True)
    starts, *signatures = zip(*map(headers.locate, candidates), strict=True)
    name_offsets = [each.name_offset for each in candidates]
    ends = _last_bytes(candidates, text, found.comments if language.name in _OVERRUNNING else ())
    lines = (newlines.searchsorted([name_offsets, starts, ends]) + first_line).tolist()
    offsets = np.add([name_offsets, *signatures], offset).tolist() if offset else [name_offsets, *signatures]
    return named(Definition, zip(names, kinds, *lines, *offsets, strict=True))


def _last_bytes(candidates: Sequence[Candidate], text: bytes, comments: Sequence[Range]) -> list[int]:
    """Where indentation or the next heading ends a definition, it takes in the blank lines before that."""
    starts = {end: start for start, end in comments}
    trimmed = {each.end: each.end for each in candidates}  # nested definitions end together
    for whole in trimmed:
        end = whole
        while end in starts or (end and text[end - 1] in b" \n"):
            trimmed[whole] = end = starts.get(end, end - 1)
    return [
        end - 1 if (end := trimmed[each.end]) > each.name_offset else each.name_offset for each in candidates
    ]


def _place(found: Findings) -> Iterator[_Placed]:
    imports = {end for _, end in found.imports}
    ordered = sorted(found.candidates.values(), key=lambda c: (c.start, -c.end, c.name_offset))
    last: _Placed | None = None
    for candidate in ordered:
        if candidate.kind == "macro":
            # A macro ignores the scope that it is written in.
            yield _Placed(candidate, candidate.name, "macro", None)
            continue
        parent = _parent(candidate, last)
        if candidate.kind == "member":
            yield _Placed(candidate, _qualified(candidate, parent and parent.parent), "variable", None)
            continue
        if candidate.kind in _VALUES and (_is_unwanted(candidate, parent) or candidate.end in imports):
            continue
        last = _Placed(candidate, _qualified(candidate, parent), _kind(candidate, parent), parent)
        yield last


def _parent(candidate: Candidate, scope: _Placed | None) -> _Placed | None:
    """The nearest scope that is open and already named: `typedef struct a {} b` does not define b.a."""
    while scope and not scope.candidate.name_offset < candidate.start < scope.candidate.end:
        scope = scope.parent
    return scope


def _is_unwanted(value: Candidate, parent: _Placed | None) -> bool:
    return value.name == "_" or (parent is not None and (parent.kind in _FUNCTIONS or parent.kind == "macro"))


def _qualified(candidate: Candidate, parent: _Placed | None) -> str:
    if parent is None:
        return candidate.name
    qualifier = parent.name
    if len(qualifier) > _MAX_QUALIFIER:
        qualifier = qualifier[-_MAX_QUALIFIER:].partition(".")[2]
    return f"{qualifier}.{candidate.name}" if qualifier else candidate.name


def _kind(candidate: Candidate, parent: _Placed | None) -> str:
    kind = candidate.kind
    if kind == "function" and ("." in candidate.name or (parent and parent.kind in _HAS_METHODS)):
        return "method"
    if kind == "variable" and candidate.name.isupper():
        return "constant"
    return _MODULE_KINDS.get(kind, kind)
