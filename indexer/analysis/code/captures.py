"""What the captures in `queries/*.scm` mean.

A pattern has one capture that gives its role:

    @define.KIND     a definition. Beside it: @name; @owner, if its qualifier is written elsewhere; and
                     @body, where the signature ends, if that is not the node's field `body`.
                     The body may follow the node
    @names           in place of @name: a pattern, each of whose variables is defined
    @wrapped         beside a definition, which it is only if this value wraps a function (`wrappers.py`)
    @under.WORD      beside a definition: its qualifier is this word
    @not_a_name      beside a definition: a token that later patterns must not take for its name
    @call            a called name, a single token
    @call.path       a called name that may be qualified or generic
    @call.token      a name among unparsed tokens: a call if a bracket follows
    @call.applied    a called name, unless a square bracket follows
    @not_a_call      a name that other patterns take for a call
    @comment  @string  @import
    @interpolation   code inside a string
    @decorator       belongs to the definition after it, but not to its signature
    @modifier        belongs to the definition after it, and to its signature

Some kinds are special. `scope` qualifies what is inside it and is not itself reported (Rust's `impl`).
`open_namespace` is a namespace that lasts until the next one. `member` is a variable of a class that is
declared inside its constructor. `module_function` and `module_macro` are qualified by their module, and
are no methods of it. Captures that start with `_` serve predicates.
"""

import re

from tree_sitter import Node

from indexer.analysis.code import names, wrappers
from indexer.analysis.code.findings import Candidate, Findings
from indexer.analysis.code.parsing import Match

_DEFINE, _UNDER = "define.", "under."
_ARGUMENTS = re.compile(rb"\(|![(\[{]|::<[^()\n]{1,200}?>\(")


def collect(groups: list[list[Match]], text: bytes, found: Findings) -> None:
    """Adds the matches to `found`. A pattern's role is looked up once, not for every match."""
    ranges = {
        "comment": found.comments,
        "string": found.strings,
        "import": found.imports,
        "interpolation": found.interpolations,
        "decorator": found.decorators,
        "modifier": found.modifiers,
    }
    for matches in groups:
        for role in matches[0]:
            if role in ranges:
                ranges[role] += [match[role][0].byte_range for match in matches]
            elif role == "not_a_call":
                found.not_calls.update(match[role][0].start_byte for match in matches)
            elif role.startswith("call"):
                found.calls += _calls(role, matches, text)
            elif role.startswith(_DEFINE):
                _add_candidates(role, matches, text, found)


def _calls(role: str, matches: list[Match], text: bytes) -> list[int]:
    nodes = [match[role][0] for match in matches]
    if role == "call.path":
        nodes = [part for node in nodes for part in names.components(node)[-1:]]
    elif role == "call.token":
        nodes = [node for node in nodes if _ARGUMENTS.match(text, node.end_byte)]
    elif role == "call.applied":
        nodes = [node for node in nodes if not text.startswith(b"[", node.end_byte)]
    return [node.start_byte for node in nodes]


def _add_candidates(role: str, matches: list[Match], text: bytes, found: Findings) -> None:
    kind = role.removeprefix(_DEFINE)
    under = "".join(f"{key.removeprefix(_UNDER)}." for key in matches[0] if key.startswith(_UNDER))
    for match in matches:
        node = match[role][0]
        body = match["body"][0] if "body" in match else node.child_by_field_name("body")
        no_name = match["not_a_name"][0] if "not_a_name" in match else None
        if "wrapped" in match:
            if (function := wrappers.wrapped_function(match["wrapped"][0], text)) is None:
                continue
            body, no_name = function.child_by_field_name("body"), _repeated_name(match, function, text)
        start, end = node.byte_range
        body_start, body_end = body.byte_range if body else (None, end)
        for own in match.get("name") or names.bound_by(match["names"][0]):
            if not (read := names.read(own, match.get("owner", ()), kind, text)):
                continue
            name, offset = read
            if offset in found.candidates or offset in found.not_names:
                continue
            if no_name:
                found.not_names.add(no_name.start_byte)
            last = body_end if body_end > end else end
            found.candidates[offset] = Candidate(start, last, kind, under + name, offset, body_start)
    if kind == "open_namespace":
        _extend_namespaces(found, text)


def _repeated_name(match: Match, function: Node, text: bytes) -> Node | None:
    """`const Row = memo(function Row() {})` defines one Row."""
    inner, outer = function.child_by_field_name("name"), match["name"][0]
    return inner if inner and text[slice(*inner.byte_range)] == text[slice(*outer.byte_range)] else None


def _extend_namespaces(found: Findings, text: bytes) -> None:
    end = len(text.rstrip())
    for space in sorted((c for c in found.candidates.values() if c.kind == "open_namespace"), reverse=True):
        body_start = text.find(b";", space.name_offset, space.end)
        found.candidates[space.name_offset] = space._replace(
            kind="namespace", end=end, body_start=body_start if body_start >= 0 else space.end
        )
        end = space.start
        while text[end - 1 : end].isspace():
            end -= 1
