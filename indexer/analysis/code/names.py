"""From a name's node to its text, through the wrappers that a query cannot follow to any depth."""

from collections.abc import Sequence

from tree_sitter import Node

# Nodes whose children are the components of a name: A::b, A.b, A\b.
_PATHS = frozenset(
    {
        "dot_index_expression",
        "dotted_key",
        "member_expression",
        "method_index_expression",
        "namespace_name",
        "nested_identifier",
        "nested_namespace_specifier",
        "qualified_identifier",
        "qualified_name",
        "alias_qualified_name",
        "relative_name",
        "scope_resolution",
        "stable_type_identifier",
        "user_type",
    }
)
# Nodes around one name, which is in the given field or else the first child: *T, T<U>, f[3].
_WRAPPERS = {
    "array_declarator": "declarator",
    "attributed_declarator": "declarator",
    "dependent_name": "name",
    "dynamic_type": "trait",
    "function_declarator": "declarator",
    "generic_name": "name",
    "generic_type": "type",
    "init_declarator": "declarator",
    "nullable_type": "type",
    "parenthesized_declarator": "declarator",
    "parenthesized_type": "type",
    "pointer_declarator": "declarator",
    "pointer_type": "type",
    "reference_declarator": "declarator",
    "reference_type": "type",
    "scoped_type_identifier": "name",
    "template_function": "name",
    "template_method": "name",
    "template_type": "name",
}
_NOT_COMPONENTS = frozenset({"type_arguments", "optional_chain", "comment", "ERROR"})
_INDIRECTIONS = frozenset({"pointer_declarator", "reference_declarator", "array_declarator"})
# Owners that say how a JavaScript function is published, not where it belongs.
_PLUMBING = frozenset({"exports", "module", "prototype", "this", "window", "globalThis"})
_QUOTED = frozenset({"double_quote_scalar", "quoted_key", "single_quote_scalar", "string"})
_MAX_NAME_BYTES = 1000


Name = tuple[str, int]
"""With the offset of its last component."""


def read(node: Node, owners: Sequence[Node], kind: str, text: bytes) -> Name | None:
    """The name that `node` defines, if it defines one of this kind."""
    if not owners and not node.child_count:
        return _token(node, text)
    if node.type.endswith("_declarator") and not _fits(node, kind):
        return None
    parts = [_token(part, text) for whole in (*owners, node) for part in components(whole)]
    if not parts or parts[-1] is None:
        return None
    qualifiers = [part[0] for part in parts[:-1] if part]
    if node.type == "member_expression":
        qualifiers = [qualifier for qualifier in qualifiers if qualifier not in _PLUMBING]
    return ".".join([*qualifiers, parts[-1][0]]), parts[-1][1]


def components(node: Node) -> list[Node]:
    """The parts of a name, outermost first."""
    parts, pending = [], [node]
    while pending:
        node = pending.pop()
        if node.type in _PATHS:
            pending += [child for child in reversed(node.named_children) if child.type not in _NOT_COMPONENTS]
        elif inner := _unwrap(node):
            pending.append(inner)
        else:
            parts.append(node)
    return parts


def bound_by(pattern: Node) -> list[Node]:
    """The variables of a destructuring pattern, without its keys and default values."""
    variables, pending = [], [pattern]
    while pending:
        node = pending.pop()
        if node.type in ("identifier", "shorthand_property_identifier_pattern"):
            variables.append(node)
        elif node.type.endswith(("_pattern", "pattern_list")):
            inner = node.child_by_field_name("left") or node.child_by_field_name("value")
            pending += [inner] if inner else node.named_children
    return variables


def _unwrap(node: Node) -> Node | None:
    field = _WRAPPERS.get(node.type)
    if field is None or not node.named_child_count:
        return None
    return node.child_by_field_name(field) or node.named_child(0)


def _fits(declarator: Node, kind: str) -> bool:
    """In C the wrapper nearest the name decides: `*f()` is a function, `(*f)()` a variable."""
    is_function = False
    node: Node | None = declarator
    while node:
        if node.type == "function_declarator" or node.type in _INDIRECTIONS:
            is_function = node.type == "function_declarator"
        node = _unwrap(node)
    return kind == "type" or is_function == (kind in ("function", "method"))


def _token(node: Node, text: bytes) -> Name | None:
    start, end = node.byte_range
    node_type = node.type
    if node_type in ("simple_symbol", "atom"):
        start += len(":")
    elif node_type in _QUOTED:
        start, end = start + 1, end - 1
    elif node_type == "keyword":
        end = start + len(text[start:end].rstrip(b": \n"))
    elif node_type == "operator_cast" and (parameters := node.child_by_field_name("declarator")):
        end = parameters.start_byte
    # Error recovery invents empty names.
    if not 0 < end - start <= _MAX_NAME_BYTES:
        return None
    name = text[start:end]
    # One token may be a whole path: Elixir's `A.B`, a key such as "editor.fontSize".
    last = 0 if name.endswith(b".") else name.rfind(b".") + 1
    return name.decode(errors="replace"), start + last
