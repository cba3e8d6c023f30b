"""The functions and calls of TypeScript and JavaScript."""

from functools import partial

from tree_sitter import Node

from indexer.analysis.code.facts import table
from indexer.analysis.code.facts.table import Declared
from indexer.analysis.code.facts.terms import UNKNOWN, WHOLE
from indexer.analysis.code.facts.typescript.jsdoc import Documented
from indexer.analysis.code.facts.walker import children

FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
_HOISTED = frozenset({"function_declaration", "generator_function_declaration"})
# Methods of arrays and promises, with the step from the receiver to what a callback is given.
_VISITING = {"then": ""} | dict.fromkeys(
    ["every", "filter", "find", "findIndex", "findLast", "flatMap", "forEach", "map", "some", "sort"], " []"
)


class Functions(Documented):
    _result = UNKNOWN  # that the function being walked says it returns

    def on_object(self, node: Node, base: str = UNKNOWN) -> str:
        raise NotImplementedError

    def pattern(self, node: Node | None, term: str, is_import: bool = False) -> None:
        raise NotImplementedError

    def on_statement_block(self, node: Node) -> str:
        self.enter()
        for child in node.named_children:
            if child.type in _HOISTED and (name := child.child_by_field_name("name")):
                term = f"#{self.name(name)}@{name.start_byte}"
                self.scope.names[self.name(name)] = term, self.uses[term]
        self.descend(node)
        self.leave()
        return UNKNOWN

    def on_function_declaration(self, node: Node) -> str:
        if (name := node.child_by_field_name("name")) is None:
            return self.function(node, None, "")
        declared = self.declare(name, table.FUNCTION)
        return self.function(node, declared, declared.path if self.name(name)[:1].isupper() else "")

    on_generator_function_declaration = on_function_signature = on_function_declaration

    def on_function_expression(self, node: Node, expected: str = UNKNOWN) -> str:
        self.enter()
        name = node.child_by_field_name("name")
        term = self.function(node, name and self.declare(name, table.FUNCTION), "", expected)
        self.leave()
        return term

    on_generator_function = on_function_expression

    def on_arrow_function(self, node: Node, expected: str = UNKNOWN) -> str:
        return self.function(node, None, self.scope.owner, expected)

    on_function_type = on_constructor_type = on_construct_signature = on_arrow_function

    def on_call_signature(self, node: Node) -> str:
        return self.function(node, self.add(f"{self.scope.owner}.()", table.FUNCTION, node), self.scope.owner)

    def expecting(self, node: Node | None, expected: str) -> str:
        """The type that a place expects tells a function's parameters, and what an object implements."""
        match node and node.type:
            case "arrow_function" if node:
                return self.on_arrow_function(node, expected)
            case "function_expression" if node:
                return self.on_function_expression(node, expected)
            case "object" if node:
                return self.on_object(node, expected)
        return super().expecting(node, expected)

    def function(self, node: Node, declared: Declared | None, owner: str, expected: str = UNKNOWN) -> str:
        """`owner` is what `this` is an instance of."""
        self.enter_function()
        self.scope.owner, tags = owner, self.tags(node)
        self.field(node, "type_parameters")
        single = node.child_by_field_name("parameter")
        written = [single] if single else children(node.child_by_field_name("parameters"))
        written = [each for each in written if not self.name(each).startswith("this:")]
        parameters = [
            self._parameter(each, expected if expected == UNKNOWN else f"{expected} >{position}", tags)
            for position, each in enumerate(written)
        ]
        returned = node.child_by_field_name("return_type") or node.child_by_field_name("type")
        result = self.visit(returned) if returned else tags.get("@returns", UNKNOWN)
        if declared:
            declared.term, declared.parameters = (
                result,
                parameters if set(parameters) - {"!", UNKNOWN} else [],
            )
            self.passing(declared, returned, [each.child_by_field_name("type") for each in written])
        if body := node.child_by_field_name("body"):
            self.postpone(partial(self._body, body, result, declared if result == UNKNOWN else None))
        self.leave()
        return f"#{declared.path}" if declared else self.returning(result, *parameters * (body is None))

    def _body(self, body: Node, result: str, inferred: Declared | None) -> None:
        self._result = result
        returns, term = self.scope.returns, self.expecting(body, result)
        if inferred:
            inferred.term = self.either(returns) if body.type == "statement_block" else term

    def on_return_statement(self, node: Node) -> str:
        self.scope.returns.extend(self.expecting(each, self._result) for each in children(node))
        return UNKNOWN

    def _parameter(self, node: Node, term: str, tags: dict[str, str]) -> str:
        if not node.type.endswith("_parameter"):
            self.pattern(node, term := tags.get(self.name(node.child_by_field_name("left") or node), term))
            return term
        pattern, written = node.child_by_field_name("pattern"), node.child_by_field_name("type")
        term = self.field(node, "value") if node.child_by_field_name("value") else term
        self.pattern(pattern, term := self.visit(written) if written else term)
        for child in node.children:
            if child.type == "decorator":
                self.visit(child)
            elif child.type in ("accessibility_modifier", "readonly") and pattern and self.scope.owner:
                path = self.add(
                    f"{self.scope.owner}.{self.name(pattern)}", table.VARIABLE, pattern, term
                ).path
                self.scope.names[self.name(pattern)] = term, self.uses[f"#{path}"]
                break
        return term

    def on_call_expression(self, node: Node) -> str:
        function, written = node.child_by_field_name("function"), node.child_by_field_name("arguments")
        callee, arguments = self.visit(function), children(written)
        if arguments and (callee == ":require" or (function and function.type == "import")):
            self.each(written)
            return self.module(arguments[0]) + f" .{WHOLE}" * (callee == ":require")
        self.field(node, "type_arguments")
        return self.result(callee, self._arguments(callee, arguments))

    def on_new_expression(self, node: Node) -> str:
        callee = self.field(node, "constructor")
        self._arguments(callee, children(node.child_by_field_name("arguments")))
        return self.applied(f"{callee} +", node.child_by_field_name("type_arguments"))

    def _arguments(self, callee: str, arguments: list[Node]) -> list[str]:
        receiver, _, method = callee.rpartition(" .")
        if receiver and method in _VISITING and arguments and arguments[0].type in FUNCTIONS:
            callback = self.returning(UNKNOWN, receiver + _VISITING[method])
            return [self.expecting(each, callback) for each in arguments]
        return [self.expecting(each, f"{callee} >{position}") for position, each in enumerate(arguments)]

    def this_of(self, function: Node, owner: str) -> str:
        return self.scope.owner if function.type == "arrow_function" else owner
