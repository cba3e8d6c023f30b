"""Rust's expressions. A reference, a smart pointer and a future all stand for what they hold."""

from tree_sitter import Node

from indexer.analysis.code.facts.rust.paths import POINTERS, RustPaths
from indexer.analysis.code.facts.terms import NOTHING, UNKNOWN, last_name, words
from indexer.analysis.code.facts.walker import children

# The methods of iterators, `Option` and `Result` that give each element to a closure.
_VISITING = words(
    "all and_then any filter filter_map find find_map flat_map for_each inspect is_some_and map "
    "map_or max_by_key min_by_key position retain skip_while sort_by_key take_while try_for_each"
)
_CELLS = ("Cell", "Mutex", "RefCell", "RwLock")


class RustExpressions(RustPaths):
    skipped = (
        "line_comment block_comment attribute_item inner_attribute_item lifetime label visibility_modifier"
    )
    transparent = (
        "parenthesized_expression reference_expression unary_expression await_expression unsafe_block "
        "async_block else_clause expression_statement type_cast_expression reference_type pointer_type "
        "dynamic_type abstract_type bracketed_type type_binding higher_ranked_trait_bound"
    )
    built_in = "integer_literal float_literal boolean_literal char_literal unit_expression"

    def on_string_literal(self, node: Node) -> str:
        return "!str"

    on_raw_string_literal = on_string_literal

    def on_let_declaration(self, node: Node) -> str:
        value, written = self.field(node, "value"), node.child_by_field_name("type")
        self.field(node, "alternative")
        self.pattern(node.child_by_field_name("pattern"), self.visit(written) if written else value)
        return UNKNOWN

    on_let_condition = on_let_declaration

    def on_field_expression(self, node: Node) -> str:
        value, name = self.field(node, "value"), node.child_by_field_name("field")
        return (
            f"{value} .{self.name(name)}"
            if name and name.type == "integer_literal"
            else self.member(value, name)
        )

    def on_call_expression(self, node: Node) -> str:
        called, types, receiver = node.child_by_field_name("function"), list[str](), ""
        if called and called.type == "generic_function":
            types = self.each(called.child_by_field_name("type_arguments"))
            called = called.child_by_field_name("function")
        if called and called.type == "field_expression":
            receiver = self.field(called, "value")
            callee = self.member(receiver, called.child_by_field_name("field"), "/*")
        else:
            callee = self.visit(called)
        *owners, name = (
            ["", *self.name(called).split("::")[-2:]] if called and not receiver else ["", last_name(callee)]
        )
        values = []
        for position, each in enumerate(children(node.child_by_field_name("arguments"))):
            if each.type != "closure_expression":
                values.append(self.visit(each))
            elif receiver and name in _VISITING:
                values.append(self._closure(each, [f"{receiver} [*"]))
            else:
                values.append(self._closure(each, [f"{callee} >{position} >{n}" for n in range(4)]))
        return self._result(callee, owners[-1], name, values, types)

    def _result(self, callee: str, owner: str, name: str, values: list[str], types: list[str]) -> str:
        first = values[0] if values else UNKNOWN
        if name in ("Some", "Ok", "Err") and not owner:
            return NOTHING if name == "Err" else self.generic("!Option", [first])
        if name[:1].isupper():
            return f"{callee} *"
        if owner in POINTERS and name in ("new", "clone", "pin") and not owner.startswith("Lazy"):
            return self.assuming(callee, first)
        if name == "map" or (owner in _CELLS and name == "new"):
            return self.assuming(callee, self.generic(f"!{owner or 'Iterator'}", [first]))
        if name in ("and_then", "filter_map", "find_map"):
            return self.assuming(callee, self.generic("!Option", [f"{first} [0"]))
        return self.assuming(callee, types[0]) if name == "collect" and types else f"{callee} ()"

    def on_closure_expression(self, node: Node) -> str:
        return self.returning(self._closure(node, []))

    def _closure(self, node: Node, given: list[str]) -> str:
        self.enter_function()
        parameters, position = node.child_by_field_name("parameters"), 0
        for each in parameters.children if parameters else ():
            position += each.type == ","
            if each.type == "parameter":
                self.pattern(each.child_by_field_name("pattern"), self.field(each, "type"))
            elif each.is_named:
                self.pattern(each, given[position] if position < len(given) else UNKNOWN)
        written, result = node.child_by_field_name("return_type"), self.field(node, "body")
        self.leave()
        return self.visit(written) if written else result

    def on_struct_expression(self, node: Node) -> str:
        named = self.path_of(node.child_by_field_name("name"), "/<")
        for each in children(node.child_by_field_name("body")):
            if each.type == "field_initializer":
                self.member(named, each.child_by_field_name("field"))
                self.field(each, "value")
            else:
                self.descend(each)
                if each.type == "shorthand_field_initializer":
                    self.member(named, each.children[-1])
        return f"{named} *"

    def on_array_expression(self, node: Node) -> str:
        return self.generic("!array_type", self.each(node)[:1])

    def on_try_expression(self, node: Node) -> str:
        return f"{self.last(node)} [0"

    def on_index_expression(self, node: Node) -> str:
        term = self.each(node)[0]
        return f"{term} ~slice" if children(node)[-1].type == "range_expression" else f"{term} []"

    def on_return_expression(self, node: Node) -> str:
        self.descend(node)
        return NOTHING

    on_break_expression = on_continue_expression = on_return_expression

    def on_if_expression(self, node: Node) -> str:
        self.enter()
        self.field(node, "condition")
        first = self.visit(node.child_by_field_name("consequence") or node.child_by_field_name("body"))
        self.leave()
        return self.either([first, self.field(node, "alternative")])

    on_while_expression = on_if_expression

    def on_for_expression(self, node: Node) -> str:
        value = self.field(node, "value")
        self.enter()
        self.pattern(node.child_by_field_name("pattern"), f"{value} [*")
        self.field(node, "body")
        self.leave()
        return UNKNOWN

    def on_match_expression(self, node: Node) -> str:
        value, results = self.field(node, "value"), []
        for arm in children(node.child_by_field_name("body")):
            if (whole := arm.child_by_field_name("pattern")) is None:
                self.visit(arm)
                continue
            self.enter()
            condition = whole.child_by_field_name("condition")
            for each in children(whole):
                self.visit(each) if each == condition else self.pattern(each, value)
            results.append(self.field(arm, "value"))
            self.leave()
        return self.either(results)
