"""The declarations and statements of TypeScript and JavaScript."""

from functools import partial

from tree_sitter import Node

from indexer.analysis.code.facts import table
from indexer.analysis.code.facts.jsdoc import Documented
from indexer.analysis.code.facts.table import Declared
from indexer.analysis.code.facts.terms import EXPORT, NOTHING, UNKNOWN, WHOLE, last_name
from indexer.analysis.code.facts.walker import Scope, child_of, children

_FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
_HOISTED = frozenset({"function_declaration", "generator_function_declaration"})
_NAMES = frozenset({"property_identifier", "private_property_identifier", "identifier"})
_LITERALS = frozenset(Documented.built_in.split())
_EXPORTS = frozenset({":exports", ":module .exports"})
# Methods of arrays and promises, with the step from the receiver to what a callback is given.
_VISITING = {"then": ""} | dict.fromkeys(
    ["every", "filter", "find", "findIndex", "findLast", "flatMap", "forEach", "map", "some", "sort"], " []"
)


class TypeScript(Documented):
    _result = UNKNOWN  # that the function being walked says it returns

    # Functions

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
            return self._function(node, None, "")
        declared = self.declare(name, table.FUNCTION)
        return self._function(node, declared, declared.path if self.name(name)[:1].isupper() else "")

    on_generator_function_declaration = on_function_signature = on_function_declaration

    def on_function_expression(self, node: Node, expected: str = UNKNOWN) -> str:
        self.enter()
        name = node.child_by_field_name("name")
        term = self._function(node, name and self.declare(name, table.FUNCTION), "", expected)
        self.leave()
        return term

    on_generator_function = on_function_expression

    def on_arrow_function(self, node: Node, expected: str = UNKNOWN) -> str:
        return self._function(node, None, self.scope.owner, expected)

    on_function_type = on_constructor_type = on_construct_signature = on_arrow_function

    def on_call_signature(self, node: Node) -> str:
        return self._function(
            node, self.add(f"{self.scope.owner}.()", table.FUNCTION, node), self.scope.owner
        )

    def expecting(self, node: Node | None, expected: str) -> str:
        """The type that a place expects tells a function's parameters, and what an object implements."""
        match node and node.type:
            case "arrow_function" if node:
                return self.on_arrow_function(node, expected)
            case "function_expression" if node:
                return self.on_function_expression(node, expected)
            case "object" if node:
                return self.on_object(node, expected)
        return self.visit(node)

    def _function(self, node: Node, declared: Declared | None, owner: str, expected: str = UNKNOWN) -> str:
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
            self._pattern(node, term := tags.get(self.name(node.child_by_field_name("left") or node), term))
            return term
        pattern, written = node.child_by_field_name("pattern"), node.child_by_field_name("type")
        term = self.field(node, "value") if node.child_by_field_name("value") else term
        self._pattern(pattern, term := self.visit(written) if written else term)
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
        if receiver and method in _VISITING and arguments and arguments[0].type in _FUNCTIONS:
            callback = self.returning(UNKNOWN, receiver + _VISITING[method])
            return [self.expecting(each, callback) for each in arguments]
        return [self.expecting(each, f"{callee} >{position}") for position, each in enumerate(arguments)]

    # Variables

    def on_variable_declarator(self, node: Node) -> str:
        name, written = node.child_by_field_name("name"), node.child_by_field_name("type")
        value = node.child_by_field_name("value")
        expected = self.visit(written) if written else self.tags(node).get("@type", UNKNOWN)
        if name and name.type == "identifier" and value and value.type in _FUNCTIONS:
            return self._function(value, self.declare(name, table.FUNCTION), self._this(value, ""), expected)
        if name and name.type == "identifier" and value and value.type == "class":
            return self._class(value, self.declare(name, table.CLASS))
        term = self.expecting(value, expected) if value else NOTHING
        declared = expected if written or expected != UNKNOWN else term
        self._pattern(name, declared, declared.startswith("@") and _is_import(value))
        return UNKNOWN

    def on_variable_declaration(self, node: Node) -> str:
        """`var` outlives its block."""
        function = self.scope
        while function.parent and function.parent.returns is function.returns:
            function = function.parent
        self.descend(node)
        for name in (each.child_by_field_name("name") for each in children(node)):
            if name and (binding := self.scope.names.get(self.name(name))):
                function.names[self.name(name)] = binding
        return UNKNOWN

    def _this(self, function: Node, owner: str) -> str:
        return self.scope.owner if function.type == "arrow_function" else owner

    def _pattern(self, node: Node | None, term: str, is_import: bool = False) -> None:
        if node is None:
            return
        match node.type:
            case "identifier" if is_import:
                self.take(node, term)
                self.use(term, node)
            case "identifier" if self.scope.prefix is not None:
                self.declare(node, table.VARIABLE, term)
            case "identifier":
                self.bind(node, term)
            case "shorthand_property_identifier_pattern":
                term = self.member(term, node)
                if is_import:
                    self.take(node, term)
                elif self.scope.prefix is not None:
                    self.declare(node, table.VARIABLE, term)
                else:
                    self.scope.names[self.name(node)] = term, self.uses[term]
            case "pair_pattern":
                key = node.child_by_field_name("key")
                own = self.member(term, key) if key and key.type in _NAMES else self.visit(key) and UNKNOWN
                self._pattern(node.child_by_field_name("value"), own, is_import)
            case "assignment_pattern" | "object_assignment_pattern":
                self.field(node, "right")
                self._pattern(node.child_by_field_name("left"), term, is_import)
            case "object_pattern" | "rest_pattern":
                for part in children(node):
                    self._pattern(part, term, is_import and node.type != "rest_pattern")
            case "array_pattern":
                for position, part in enumerate(children(node)):
                    self._pattern(part, f"{term} [{position}")
            case _:
                self.visit(node)

    def on_for_in_statement(self, node: Node) -> str:
        self.enter()
        source, left = self.field(node, "right"), node.child_by_field_name("left")
        is_of = any(child.type == "of" for child in node.children)
        if node.child_by_field_name("kind"):
            self._pattern(left, f"{source} [*" if is_of else "!")
        else:
            self.visit(left)
        self.field(node, "body")
        self.leave()
        return UNKNOWN

    def on_catch_clause(self, node: Node) -> str:
        self.enter()
        self._pattern(node.child_by_field_name("parameter"), self.field(node, "type"))
        self.field(node, "body")
        self.leave()
        return UNKNOWN

    def on_if_statement(self, node: Node) -> str:
        test = next(iter(children(node.child_by_field_name("condition"))), None)
        self.enter()
        self._test(test)
        self.field(node, "consequence")
        self.leave()
        return self.field(node, "alternative")

    def _test(self, node: Node | None) -> None:
        operator = node and node.type == "binary_expression" and node.child_by_field_name("operator")
        if node and operator and operator.type == "&&":
            self._test(node.child_by_field_name("left"))
            self._test(node.child_by_field_name("right"))
        elif (
            node and operator and operator.type == "instanceof" and (left := node.child_by_field_name("left"))
        ):
            self.visit(left)
            self.narrow(left, f"{self.field(node, 'right')} *")
        else:
            self.visit(node)

    def on_assignment_expression(self, node: Node) -> str:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        target = self.visit(left)
        if left is None or right is None:
            return self.visit(right)
        if target == ":module .exports":
            self.is_module()
            self.export(WHOLE, node, term := self.visit(right))
            return term
        if left.type == "identifier":
            self._reassign(left, term := self.visit(right))
            return term
        receiver, name = target.rpartition(" .")[0], left.child_by_field_name("property")
        if name and receiver in _EXPORTS:
            self.is_module()
            return self._property(EXPORT + self.name(name), name, right, "")
        owner = receiver.removesuffix(" $").removesuffix(" +")
        if name and owner.startswith("#") and " " not in owner and self._is_open(receiver):
            return self._property(f"{owner[1:]}.{self.name(name)}", name, right, owner[1:])
        return self.expecting(right, target)

    def _is_open(self, receiver: str) -> bool:
        """Whether an assignment declares a member. TypeScript's classes declare theirs."""
        return not receiver.endswith(" $") or self.is_javascript

    def _reassign(self, node: Node, term: str) -> None:
        name, scope = self.name(node), self.scope
        while name not in scope.names and scope.parent:
            scope = scope.parent
        if (earlier := scope.names.get(name)) is None:
            return
        if earlier[0] == f"#{name}":
            self.add(name, table.VARIABLE, node, term)
        elif not earlier[0].endswith(" *"):
            scope.names[name] = self.either([earlier[0], term]), earlier[1]

    # Classes, interfaces and objects

    def _property(self, path: str, name: Node, value: Node, owner: str, expected: str = UNKNOWN) -> str:
        if value.type in _FUNCTIONS:
            return self._function(
                value, self.add(path, table.FUNCTION, name), self._this(value, owner), expected
            )
        if value.type == "class":
            return self._class(value, self.add(path, table.CLASS, name))
        term = self.expecting(value, expected)
        term = self.tags(value).get("@type", term)
        if path.startswith(EXPORT) and value.type == "identifier":
            self.export(path.removeprefix(EXPORT), name, term)
        else:
            self.add(path, table.VARIABLE, name, term)
        return term

    def on_class_declaration(self, node: Node) -> str:
        name = node.child_by_field_name("name")
        kind = table.INTERFACE if node.type == "interface_declaration" else table.CLASS
        return self._class(node, self.declare(name, kind) if name else self.anonymous(node))

    on_class = on_abstract_class_declaration = on_interface_declaration = on_class_declaration

    def _class(self, node: Node, declared: Declared) -> str:
        self.enter_type(declared)
        self.field(node, "type_parameters")
        for part in node.named_children:
            if part.type == "decorator":
                self.visit(part)
            elif part.type == "extends_type_clause":
                declared.bases += self.each(part)
            elif part.type == "class_heritage":
                declared.bases += [base for clause in children(part) for base in self._bases(clause)]
        self._members(node.child_by_field_name("body"))
        self.leave()
        return f"#{declared.path}"

    def _bases(self, clause: Node) -> list[str]:
        if clause.type == "implements_clause":
            return self.each(clause)
        named = self.field(clause, "value") if clause.type == "extends_clause" else self.visit(clause)
        return [self.applied(f"{named} *", clause.child_by_field_name("type_arguments"))]

    def _members(self, body: Node | None) -> None:
        for member in children(body):
            name = member.child_by_field_name("name") or member.child_by_field_name("property")
            for decorator in member.children_by_field_name("decorator"):
                self.visit(decorator)
            if member.type == "index_signature":
                self.add(f"{self.scope.owner}.[]", table.VARIABLE, member, self.field(member, "type"))
            elif member.type in _NAMES:  # of an enum
                self.declare(member, table.VARIABLE, bind=False)
            elif name is None:
                self.visit(member)
            elif member.child_by_field_name("parameters"):
                self._method(member, name, self.scope.owner)
            else:
                self._field(member, name)

    def _method(self, node: Node, name: Node, owner: str, expected: str = UNKNOWN) -> None:
        declared = None
        if name.type in _NAMES:
            marks = {child.type for child in node.children}
            kind = table.VARIABLE if marks & {"get", "set"} else table.FUNCTION
            declared = self.add(f"{owner}.{self.name(name)}", kind, name)
            declared.signature = table.FINAL * ("static" in marks)
        else:
            self.visit(name)
        self._function(node, declared, owner, expected)

    def _field(self, node: Node, name: Node) -> None:
        written, value = node.child_by_field_name("type"), node.child_by_field_name("value")
        if name.type not in _NAMES:
            self.descend(node)
        elif value and (not written or value.type in _FUNCTIONS):
            path = f"{self.scope.prefix}{self.name(name)}"
            self._property(path, name, value, self.scope.owner, self.visit(written))
        else:
            term = self.visit(written) if written else self.tags(node).get("@type", UNKNOWN)
            self.expecting(value, self.declare(name, table.VARIABLE, term, bind=False).term)

    def on_object(self, node: Node, base: str = UNKNOWN) -> str:
        path, first = f"@{node.start_byte}", len(self.facts.declarations)
        for part in children(node):
            key, value = part.child_by_field_name("key"), part.child_by_field_name("value")
            if part.type == "method_definition" and (name := part.child_by_field_name("name")):
                self._method(part, name, path, self._member_of(base, name))
            elif part.type == "shorthand_property_identifier":
                self.add(f"{path}.{self.name(part)}", table.IMPORT, part, self.read(part))
                self.member(base, part)
            elif key and value and key.type in _NAMES:
                if value.type not in _LITERALS:
                    self._property(f"{path}.{self.name(key)}", key, value, path, self._member_of(base, key))
                if value.type not in _FUNCTIONS:
                    self.member(base, key)
            else:
                self.descend(part)
        if len(self.facts.declarations) == first:
            return UNKNOWN
        self.anonymous(node).bases = [base] * (base != UNKNOWN)
        return f"#{path} +"

    def _member_of(self, base: str, name: Node) -> str:
        return f"{base} .{self.name(name)}" if base != UNKNOWN and name.type in _NAMES else UNKNOWN

    def on_object_type(self, node: Node) -> str:
        return f"{self._shape(self.anonymous(node, table.INTERFACE), node)} *"

    def _shape(self, declared: Declared, body: Node | None) -> str:
        self.enter_type(declared)
        self._members(body)
        self.leave()
        return f"#{declared.path}"

    def on_enum_declaration(self, node: Node) -> str:
        name = node.child_by_field_name("name")
        return self._shape(self.declare(name, table.CLASS), child_of(node, "enum_body")) if name else UNKNOWN

    def on_type_alias_declaration(self, node: Node) -> str:
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        if name is None or value is None:
            return self.descend(node)
        declared = self.declare(name, table.INTERFACE if value.type == "object_type" else table.TYPE)
        self.enter_type(declared)
        self.field(node, "type_parameters")
        if declared.kind == table.INTERFACE:
            self._members(value)
        else:
            declared.term = self.visit(value)
            self.alias(last_name(declared.term), self.name(name))
        self.leave()
        return UNKNOWN

    def on_internal_module(self, node: Node) -> str:
        name, body, outer = node.child_by_field_name("name"), node.child_by_field_name("body"), self.scope
        parts = []
        while name and name.type in ("nested_identifier", "member_expression"):
            parts.append(name.child_by_field_name("property"))
            name = name.child_by_field_name("object")
        for part in filter(None, [name, *reversed(parts)]):
            if part.type in _NAMES:
                self.scope = Scope(self.scope, f"{self.declare(part, table.CLASS).path}.", "", [])
        if self.scope is outer:
            self.enter()
        if body:
            self.descend(body)
        self.scope = outer
        return UNKNOWN

    on_module = on_internal_module


def _is_import(value: Node | None) -> bool:
    """Whether it is `require(...)` or `await import(...)`, or a member of one."""
    while value and value.type in ("member_expression", "await_expression", "parenthesized_expression"):
        value = value.named_child(0)
    function = value and value.child_by_field_name("function")
    return bool(function and function.text in (b"require", b"import"))
