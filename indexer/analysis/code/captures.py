"""What the captures in `queries/*.scm` mean.

A pattern has one capture that gives its role:

    @define.KIND     a definition. Beside it: @name; @owner, if its qualifier is written elsewhere; and
                     @body, where the signature ends, if that is not the node's field `body`
    @not_a_name      beside a definition: a token that later patterns must not take for its name
    @call            a called name, a single token
    @call.path       a called name that may be qualified or generic
    @call.token      a name among unparsed tokens: a call if a bracket follows
    @comment  @string  @import
    @interpolation   code inside a string
    @decorator       belongs to the definition after it, but not to its signature
    @modifier        belongs to the definition after it, and to its signature

Three kinds are special. `scope` qualifies what is inside it and is not itself reported (Rust's `impl`).
`open_namespace` is a namespace that lasts until the next one. `member` is a variable of a class that is
declared inside its constructor. Captures that start with `_` serve predicates.
"""

import re

from indexer.analysis.code import names
from indexer.analysis.code.findings import Candidate, Findings
from indexer.analysis.code.parsing import Match

_DEFINE = "define."
_ARGUMENTS = re.compile(rb"\(|![(\[{]")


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
    return [node.start_byte for node in nodes]


def _add_candidates(role: str, matches: list[Match], text: bytes, found: Findings) -> None:
    kind = role.removeprefix(_DEFINE)
    for match in matches:
        node = match[role][0]
        name = names.read(match["name"][0], match.get("owner", ()), kind, text)
        if name is None or name.offset in found.candidates or name.offset in found.not_names:
            continue
        body = match["body"][0] if "body" in match else node.child_by_field_name("body")
        start, end = node.byte_range
        if "not_a_name" in match:
            found.not_names.add(match["not_a_name"][0].start_byte)
        found.candidates[name.offset] = Candidate(
            start, end, kind, name.text, name.offset, body.start_byte if body else None
        )
    if kind == "open_namespace":
        _extend_namespaces(found, text)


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
