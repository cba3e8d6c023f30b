"""TypeScript's types, and the expressions of TypeScript and JavaScript that declare nothing."""

import re

from tree_sitter import Node

from indexer.analysis.code.facts.terms import NOTHING, SOME_MODULE, TUPLE, UNKNOWN
from indexer.analysis.code.facts.walker import Walker, children

# Their instances have the members of their first argument. Awaiting changes no term, so a promise is one.
_WRAPPERS = frozenset(
    f":{name}"
    for name in (
        *("Awaited", "Exclude", "Extract", "NonNullable", "Omit", "Partial", "Pick"),
        *("Promise", "PromiseLike", "Readonly", "Required"),
    )
)
_GUARD = re.compile(r"[.:#]is(?:[A-Z]\w*)? \(\S+$")  # a call of what is named like one
_SAME = frozenset({":Object .freeze", ":Object .assign", ":Object .seal", ":Promise .resolve"})


class TypeScriptExpressions(Walker):
    language = "javascript"
    skipped = "comment jsx_text hash_bang_line"
    scopes = "for_statement switch_body class_static_block"
    transparent = (
        "parenthesized_expression await_expression non_null_expression sequence_expression type_annotation "
        "parenthesized_type readonly_type optional_type constraint type_query"
    )
    built_in = "string number regex true false"

    on_identifier = on_shorthand_property_identifier = Walker.read

    def module(self, source: Node | None) -> str:
        if source is None or source.type != "string":
            return SOME_MODULE
        return f"@{self.plain(self.name(source)[1:-1])}"

    def on_null(self, node: Node) -> str:
        return NOTHING

    on_undefined = on_null

    def on_this(self, node: Node) -> str:
        return f"#{self.scope.owner} $" if self.scope.owner else UNKNOWN

    on_this_type = on_this

    def on_super(self, node: Node) -> str:
        return f"{self.on_this(node)} ^"

    def on_template_string(self, node: Node) -> str:
        self.descend(node)
        return "!"

    def on_member_expression(self, node: Node) -> str:
        receiver = self.field(node, "object")
        term = self.member(receiver, node.child_by_field_name("property"))
        if term == ":module .exports":
            return ":exports"
        if term.endswith(" .prototype"):
            return f"{receiver} +"
        return f"{receiver} %" if term.endswith(" .constructor") else term

    on_nested_identifier = on_member_expression

    def on_subscript_expression(self, node: Node) -> str:
        receiver, index = self.field(node, "object"), node.child_by_field_name("index")
        self.visit(index)
        return f"{receiver} [{self.name(index)}" if index and index.type == "number" else f"{receiver} []"

    def result(self, callee: str, arguments: list[str]) -> str:
        if arguments and callee in _SAME:
            return arguments[0]
        if arguments and callee in (":Array .from", ":Object .values"):
            return self.container(f"{arguments[0]} []" if len(arguments) == 1 else UNKNOWN)
        return self.called(callee, arguments)

    def expecting(self, node: Node | None, expected: str) -> str:
        """Visits a node in a place that expects a type."""
        match node and expected != UNKNOWN and node.type:
            case "array" if node:
                return self.on_array(node, f"{expected} []")
            case "ternary_expression" if node:
                return self.on_ternary_expression(node, expected)
            case "parenthesized_expression" if len(parts := children(node)) == 1:
                return self.expecting(parts[0], expected)
        return self.visit(node)

    def on_ternary_expression(self, node: Node, expected: str = UNKNOWN) -> str:
        first = self.guarded(node, "condition", "consequence", expected)
        return self.either([first, self.expecting(node.child_by_field_name("alternative"), expected)])

    def on_binary_expression(self, node: Node) -> str:
        sign = (operator := node.child_by_field_name("operator")) and operator.type
        if sign == "&&":
            return self.guarded(node, "left", "right")
        left, right = self.field(node, "left"), self.field(node, "right")
        if sign not in ("||", "??"):
            return "!"
        return left if right == "!" else self.either([left, right])

    def on_if_statement(self, node: Node) -> str:
        self.guarded(node, "condition", "consequence")
        return self.field(node, "alternative")

    def guarded(self, node: Node, test: str, then: str, expected: str = UNKNOWN) -> str:
        """One field of a node, with what the test in another has proved."""
        self.enter()
        self._test(node.child_by_field_name(test))
        term = self.expecting(node.child_by_field_name(then), expected)
        self.leave()
        return term

    def _test(self, node: Node | None) -> None:
        parts = children(node)
        sign = node and (operator := node.child_by_field_name("operator")) and operator.type
        if sign == "&&" or (node and node.type == "parenthesized_expression"):
            for part in parts:
                self._test(part)
        elif sign == "instanceof" and len(parts) == 2:
            self.visit(parts[0])
            self.narrow(parts[0], f"{self.visit(parts[1])} *")
        elif _GUARD.search(term := self.visit(node)) and node and node.type == "call_expression":
            for tested in (children(parts[-1]) or children(parts[0]))[:1]:
                if before := self.lookup(self.name(tested)):
                    self.narrow(tested, self.either([before[0], f"{term} [0"]))

    def on_array(self, node: Node, element: str = UNKNOWN) -> str:
        elements = [self.expecting(each, element) for each in children(node)]
        return "!" if set(elements) <= {"!"} else self.container(self.either(elements))

    def on_spread_element(self, node: Node) -> str:
        return f"{self.last(node)} []"

    def on_as_expression(self, node: Node) -> str:
        if len(parts := children(node)) != 2:
            return self.last(node)
        value = self.expecting(parts[0], written := self.visit(parts[1]))
        return value if node.type == "satisfies_expression" else written

    on_satisfies_expression = on_as_expression

    def on_type_assertion(self, node: Node) -> str:
        if len(parts := children(node)) != 2:
            return self.descend(node)
        self.visit(parts[1])
        return self.last(parts[0])

    def on_jsx_opening_element(self, node: Node) -> str:
        for child in node.named_children:
            if child.type == "identifier" and self.text[child.start_byte].islower():
                self.use(f"={self.name(child)}", child)  # a tag of HTML
            else:
                self.visit(child)
        return UNKNOWN

    on_jsx_closing_element = on_jsx_self_closing_element = on_jsx_opening_element

    def on_jsx_attribute(self, node: Node) -> str:
        if (name := node.named_child(0)) and name.type == "property_identifier":
            self.member(UNKNOWN, name)
        return self.descend(node)

    # Types

    def on_predefined_type(self, node: Node) -> str:
        return UNKNOWN if self.name(node) in ("any", "unknown", "object") else "!"

    def on_literal_type(self, node: Node) -> str:
        return NOTHING if self.name(node) in ("null", "undefined") else "!"

    def on_type_identifier(self, node: Node) -> str:
        binding = self.lookup(name := self.name(node))
        if binding and binding[1] is self.uses.get(f"={name}"):  # a type parameter, or a value of that name
            return self.read(node)
        return f"{self.read(node)} *"

    def on_nested_type_identifier(self, node: Node) -> str:
        return f"{self.member(self.field(node, 'module'), node.child_by_field_name('name'))} *"

    def on_generic_type(self, node: Node) -> str:
        return self.applied(self.field(node, "name"), node.child_by_field_name("type_arguments"))

    def applied(self, instance: str, written: Node | None) -> str:
        return self.with_arguments(instance, self.each(written))

    def with_arguments(self, instance: str, arguments: list[str]) -> str:
        named = instance[:-2]
        if arguments and named in _WRAPPERS:
            return arguments[0]
        if arguments and named in (":ReturnType", ":InstanceType"):
            return f"{arguments[0]} ()"
        return self.generic(instance, arguments)

    def on_array_type(self, node: Node) -> str:
        return self.container(self.last(node))

    def on_tuple_type(self, node: Node) -> str:
        return self.generic(f"!{TUPLE}", self.each(node))

    def on_union_type(self, node: Node) -> str:
        return self.either(self.each(node))

    on_intersection_type = on_union_type

    def on_conditional_type(self, node: Node) -> str:
        return self.either(self.each(node)[2:])

    def on_type_predicate_annotation(self, node: Node) -> str:
        """A guard returns a built-in, whose argument is the type that it proves."""
        predicate = node.named_child(0)
        return self.container(self.field(predicate, "type")) if predicate else UNKNOWN

    def on_lookup_type(self, node: Node) -> str:
        if len(parts := children(node)) != 2:
            return self.descend(node)
        owner, key = self.visit(parts[0]), self.name(parts[1])
        self.visit(parts[1])
        return f"{owner} .{key[1:-1]}" if key[1:-1].isidentifier() and key[0] in "'\"" else f"{owner} []"

    def on_type_parameters(self, node: Node) -> str:
        for position, parameter in enumerate(children(node)):
            if name := parameter.child_by_field_name("name"):
                self.field(parameter, "value")
                self.type_parameter(name, position, self.field(parameter, "constraint"))
        return UNKNOWN
