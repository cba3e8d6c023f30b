"""From candidates to definitions: nesting gives the qualified name and the kind, and rules out locals."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from indexer.analysis.code.findings import Candidate, Findings, Range
from indexer.analysis.code.headers import Headers
from indexer.analysis.code.languages import Language
from indexer.analysis.model import Definition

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
    language: Language, found: Findings, text: bytes, offset: int, first_line: int
) -> list[Definition]:
    """The text is a slice, which starts at this offset and on this line of its file."""
    placed = [each for each in _place(found) if each.kind != "scope"]
    headers = Headers(found, text)
    last_byte = _last_bytes(text, found.comments if language.name in _OVERRUNNING else ())
    rows = [(own.name_offset, last_byte(own), *headers.locate(own)) for own, _, _, _ in placed]
    names, ends, starts, *signatures = np.array(rows, np.intp).reshape(-1, 5).T
    newlines = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
    lines = newlines.searchsorted([names, starts, ends]) + first_line
    numbers = np.vstack([lines, np.add([names, *signatures], offset)]).T.tolist()
    return [Definition(each.name, each.kind, *own) for each, own in zip(placed, numbers, strict=True)]


def _last_bytes(text: bytes, comments: Sequence[Range]) -> Callable[[Candidate], int]:
    """Where indentation or the next heading ends a definition, it takes in the blank lines before that."""
    starts = {end: start for start, end in comments}

    @cache  # nested definitions end together
    def trimmed(end: int) -> int:
        while end in starts or (end and text[end - 1] in b" \n"):
            end = starts.get(end, end - 1)
        return end

    return lambda candidate: max(candidate.name_offset, trimmed(candidate.end) - 1)


def _place(found: Findings) -> Iterator[_Placed]:
    imports = {end for _, end in found.imports}
    last: _Placed | None = None
    for candidate in sorted(found.candidates.values(), key=lambda c: (c.start, -c.end, c.name_offset)):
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
