"""Python's expressions and annotations."""

import re
import sys

from tree_sitter import Node

from indexer.analysis.code.facts.spelled_types import spelled_type
from indexer.analysis.code.facts.terms import CLASS_TYPE, NOTHING, SOME_MODULE, TUPLE, UNKNOWN, last_name
from indexer.analysis.code.facts.walker import Walker, children

_WRAPPERS = frozenset({"Annotated", "Awaitable", "ClassVar", "Final", "NotRequired", "Required"})
_COPYING = frozenset(
    [f":{name}" for name in ("frozenset", "iter", "list", "reversed", "set", "sorted", "tuple")]
    + ["@copy .copy", "@copy .deepcopy", "@dataclasses .replace"]
)
_LONGEST_TUPLE = 8  # whose elements are told apart
_IMPORTING = frozenset({":__import__", "@importlib .import_module"})
_IMPORTED_CLASS = re.compile(r"@(\w++)\S*+(?: \.\w++(?!\Z))*+ \.([A-Z]\w*+)")
_STANDING_IN = ("Mock", "Proxy", "LazyObject")  # what the names of such classes end with


class PythonExpressions(Walker):
    language = "python"
    skipped = "comment line_continuation"
    built_in = "integer float true false"
    transparent = "parenthesized_expression await list_splat"

    on_identifier = Walker.read

    def on_none(self, node: Node) -> str:
        return NOTHING

    def on_string(self, node: Node) -> str:
        if self.text[node.start_byte] not in "'\"":
            self.descend(node)
        return "!"

    def on_attribute(self, node: Node) -> str:
        parts = node.named_children
        receiver = self.read(parts[0]) if parts[0].type == "identifier" else self.visit(parts[0])
        term = self.member(receiver, parts[-1])
        return f"{receiver} %" if term.endswith(".__class__") else term

    def on_dotted_name(self, node: Node) -> str:
        first, *rest = node.named_children
        term = self.read(first)
        for part in rest:
            term = self.member(term, part)
        return term

    def on_call(self, node: Node) -> str:
        parts = node.named_children
        function, given = parts[0], parts[-1]
        callee = self.on_attribute(function) if function.type == "attribute" else self.visit(function)
        if given.type != "argument_list":
            self.visit(given)
            return f"{callee} ()"
        arguments: list[str] = []
        for child in given.named_children:
            if not arguments and callee == "@typing .cast":
                arguments.append(self.annotation(child))
            elif (kind := child.type) != "keyword_argument":
                arguments.append(self._handlers.get(kind, Walker.descend)(self, child))
            elif name := child.child(0):
                self.use(f"{callee} ={self.name(name)}", name)
                value = self.field(child, "value")
                if callee == "@typing .TypeVar" and self.name(name) == "bound" and value != "!":
                    return value
        if self._may_stand_in(callee):
            return self.assuming(callee, UNKNOWN)
        return (callee[0] in ":@" and self._special(callee, arguments)) or self.called(callee, arguments)

    def _may_stand_in(self, callee: str) -> bool:
        """Whether a library's object may give another's members: a proxy, or a descriptor in a class."""
        if not (callee[0] == "@" and (found := _IMPORTED_CLASS.fullmatch(callee))):
            return False
        is_field = bool(self.scope.prefix) and found[1] not in sys.stdlib_module_names
        return is_field or found[2].endswith(_STANDING_IN)

    def _special(self, callee: str, arguments: list[str]) -> str | None:
        if callee == ":super":
            owner = arguments[0] if arguments else f"#{self.scope.owner}"
            return f"{owner} $ ^" if arguments or self.scope.owner else UNKNOWN
        if not arguments:
            return None
        first = arguments[0]
        if callee in _COPYING:
            return first if callee[0] == "@" else self.container(f"{first} [~")
        if callee in _IMPORTING:
            return SOME_MODULE
        match callee:
            case ":type" if len(arguments) == 1:
                return f"{first} %"
            case ":next":
                return f"{first} [~"
            case ":enumerate":
                return self.container(self.generic(f"!{TUPLE}", ["!", f"{first} [~"]))
            case ":zip":
                return self.container(self.generic(f"!{TUPLE}", [f"{each} [~" for each in arguments]))
            case "@typing .cast":
                return first
        return None

    def on_subscript(self, node: Node) -> str:
        if len(parts := children(node)) < 2:
            return self.descend(node)
        value, *_ = map(self.visit, parts)
        if parts[1].type == "slice":
            return value
        return f"{value} [{self.name(parts[1])}" if parts[1].type == "integer" else f"{value} []"

    def on_conditional_expression(self, node: Node) -> str:
        return self.either(self.each(node)[::2])

    def on_boolean_operator(self, node: Node) -> str:
        terms, operator = self.each(node), node.child_by_field_name("operator")
        if operator and operator.type == "or":
            return self.either(terms[:1] if terms[1:] == ["!"] else terms)
        return self.either(terms[1:])

    def on_list(self, node: Node) -> str:
        elements = self.each(node)
        return "!" if set(elements) <= {"!"} else self.container(self.either(elements))

    on_set = on_list

    def on_tuple(self, node: Node) -> str:
        elements = self.each(node)
        if len(elements) > _LONGEST_TUPLE:
            return self.container(self.either(elements))
        return "!" if set(elements) <= {"!"} else self.generic(f"!{TUPLE}", elements)

    on_expression_list = on_tuple

    def on_dictionary(self, node: Node) -> str:
        self.descend(node)
        return "!"

    def on_type(self, node: Node) -> str:
        return self.annotation(node)

    def annotation(self, node: Node | None) -> str:
        parts = children(node)
        match node and node.type:
            case None:
                return UNKNOWN
            case "type" | "parenthesized_expression" if parts:
                return self.annotation(parts[0])
            case "union_type" | "binary_operator":
                return self.either(map(self.annotation, parts))
            case "generic_type" | "subscript" if parts:
                given = children(parts[-1]) if parts[-1].type == "type_parameter" else parts[1:]
                return self._applied(self.visit(parts[0]), list(map(self.annotation, given)))
            case "string" if node:
                return spelled_type(self, self.name(node).lstrip("rbuRBU"), self._quoted)
        return self._applied(self.visit(node), [])

    def _quoted(self, name: str, arguments: list[str]) -> str:
        return NOTHING if name == "None" else self._applied(self.dotted(name), arguments)

    def _applied(self, named: str, arguments: list[str]) -> str:
        name = last_name(named) if named.startswith(("@typing", "@collections.abc", ":")) else ""
        if named == NOTHING:
            return NOTHING
        if name in ("Any", "object") or " (" in named:  # or a call has made it, as `TypeVar` does
            return UNKNOWN
        if name == "Self":
            return f"#{self.scope.owner} $"
        if not arguments:
            return f"{named} *"
        if name in _WRAPPERS:
            return arguments[0]
        match name:
            case "Optional" | "Union":
                return self.either(arguments)
            case "Type" | "type":
                return self.generic(f"!{CLASS_TYPE}", arguments)
            case "Callable":
                return self.returning(arguments[-1])
            case "Coroutine":
                return arguments[-1]
            case "Generator" | "AsyncGenerator":
                return self.container(arguments[0])
            case "Tuple" | "tuple":
                is_open = arguments[-1].startswith(UNKNOWN)  # the ellipsis
                return self.container(arguments[0]) if is_open else self.generic(f"!{TUPLE}", arguments)
        return self.generic(f"{named} *", arguments)
