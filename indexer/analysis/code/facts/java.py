"""Java. Only local names are bound here: a member may be inherited, so its look-up waits for the query."""

import re

from tree_sitter import Node

from indexer.analysis.code.facts import table
from indexer.analysis.code.facts.terms import NOTHING, UNKNOWN
from indexer.analysis.code.facts.walker import Walker, arity, child_of, children

_NEGATION = re.compile(r"!\s*+\(")
_BASES = ("superclass", "super_interfaces", "extends_interfaces")
# Methods of collections, streams and Optional that give each element to a lambda.
_VISITING = frozenset(
    ["allMatch", "anyMatch", "filter", "flatMap", "forEach", "ifPresent", "map", "noneMatch", "removeIf"]
)


class Java(Walker):
    language = "java"
    skipped = "line_comment block_comment break_statement continue_statement module_declaration"
    scopes = "block constructor_body for_statement try_with_resources_statement catch_clause switch_block"
    transparent = "parenthesized_expression annotated_type wildcard type_bound"
    built_in = "string_literal integral_type floating_point_type boolean_type void_type"

    def __init__(self, path: str, text: bytes) -> None:
        super().__init__(path, text)
        self.facts.namespaces.append("")

    def free(self, name: str) -> str:
        return f"#{self.scope.owner} :{name}" if self.scope.owner else f":{name}"

    def on_package_declaration(self, node: Node) -> str:
        if name := child_of(node, "identifier", "scoped_identifier"):
            self.facts.namespaces[0] = self.plain(self.name(name))
        return UNKNOWN

    def on_import_declaration(self, node: Node) -> str:
        if name := child_of(node, "identifier", "scoped_identifier"):
            term = self._imported(name)
            if child_of(node, "asterisk"):
                self.bring_all(term)
            elif last := name.child_by_field_name("name"):
                self.add(self.name(last), table.IMPORT, last, term)
        return UNKNOWN

    def _imported(self, node: Node) -> str:
        scope, name = node.child_by_field_name("scope"), node.child_by_field_name("name")
        if scope and name and (text := self.name(node)) != text.lower():
            return self.member(self._imported(scope), name)
        return f"@{self.plain(self.name(node))}"

    # Declarations

    def on_class_declaration(self, node: Node) -> str:
        if (name := node.child_by_field_name("name")) is None:
            return self.descend(node)
        kind = table.INTERFACE if node.type == "interface_declaration" else table.CLASS
        declared = self.declare(name, kind, bind=self.scope.prefix is None)
        self.visit(child_of(node, "modifiers"))
        outer = self.scope.owner
        self.enter_type(declared)
        self.scope.owner = outer  # the header does not see the members that it brings
        self.field(node, "type_parameters")
        for part in node.named_children:
            if part.type in _BASES:
                declared.bases += self.each(child_of(part, "type_list") or part)
        self.scope.owner = declared.path
        if node.type == "enum_declaration":
            declared.bases.append("!Enum")
            self.add(f"{declared.path}.values", table.FUNCTION, node, self.container(f"#{declared.path} *"))
            self.add(f"{declared.path}.valueOf", table.FUNCTION, node, f"#{declared.path} *")
        for component in children(node.child_by_field_name("parameters")):
            self.visit(child_of(component, "modifiers"))
            if own := component.child_by_field_name("name"):
                term = self.declare(own, table.VARIABLE, self.field(component, "type"), bind=False).term
                self.declare(own, table.FUNCTION, term, bind=False).signature = arity(0, 0)
        self.visit(child_of(node, "permits"))
        self.field(node, "body")
        self.leave()
        return UNKNOWN

    on_interface_declaration = on_enum_declaration = on_record_declaration = on_class_declaration
    on_annotation_type_declaration = on_class_declaration

    def on_type_parameters(self, node: Node) -> str:
        for position, parameter in enumerate(children(node)):
            if name := child_of(parameter, "type_identifier"):
                bounds = self.each(child_of(parameter, "type_bound"))
                self.type_parameter(name, position, self.either(bounds) if bounds else UNKNOWN)
        return UNKNOWN

    def _subclass(self, node: Node, base: str, body: Node) -> str:
        declared = self.anonymous(node)
        declared.bases = [base]
        self.enter_type(declared)
        self.descend(body)
        self.leave()
        return f"#{declared.path} +"

    def on_enum_constant(self, node: Node) -> str:
        term, name = f"#{self.scope.owner} *", node.child_by_field_name("name")
        self.visit(child_of(node, "modifiers"))
        self.field(node, "arguments")
        if name:
            self.declare(name, table.VARIABLE, term, bind=False)
            if body := node.child_by_field_name("body"):
                self._subclass(body, term, body)
        return UNKNOWN

    def on_method_declaration(self, node: Node) -> str:
        if (name := node.child_by_field_name("name")) is None:
            return self.descend(node)
        declared = self.declare(name, table.FUNCTION, bind=False)
        modifiers = child_of(node, "modifiers")
        self.visit(modifiers)
        self.enter_function()
        self.field(node, "type_parameters")
        declared.term = self.field(node, "type")
        parameters = [each.type for each in children(node.child_by_field_name("parameters"))]
        count = parameters.count("formal_parameter")
        declared.signature = arity(count, None if "spread_parameter" in parameters else count)
        if modifiers and any(each.type in ("static", "private") for each in modifiers.children):
            declared.signature += table.FINAL
        declared.parameters = self.each(node.child_by_field_name("parameters"))
        written = children(node.child_by_field_name("parameters"))
        if node.child_by_field_name("type_parameters"):
            self.passing(
                declared,
                node.child_by_field_name("type"),
                [each.child_by_field_name("type") for each in written],
            )
        for part in ("value", "body"):
            self.field(node, part)
        self.visit(child_of(node, "throws"))
        self.leave()
        return UNKNOWN

    on_constructor_declaration = on_compact_constructor_declaration = on_method_declaration
    on_annotation_type_element_declaration = on_method_declaration

    def on_field_declaration(self, node: Node) -> str:
        self.visit(child_of(node, "modifiers"))
        written = node.child_by_field_name("type")
        term = None if written is None or self.name(written) == "var" else self.visit(written)
        for declarator in node.children_by_field_name("declarator"):
            name = declarator.child_by_field_name("name")
            value = self._expecting(declarator.child_by_field_name("value"), term or UNKNOWN)
            own = self.container(term) if term and child_of(declarator, "dimensions") else term or value
            if name and self.scope.prefix:
                self.declare(name, table.VARIABLE, own, bind=False)
            else:
                self.bind(name, own)
        return UNKNOWN

    on_constant_declaration = on_local_variable_declaration = on_field_declaration

    def on_formal_parameter(self, node: Node, implied: str = "") -> str:
        if (name := node.child_by_field_name("name")) is None:
            return self.descend(node)
        self.visit(child_of(node, "modifiers"))
        value, written = self.field(node, "value"), node.child_by_field_name("type")
        term = value + implied if written and self.name(written) == "var" else self.visit(written)
        self.bind(name, term)
        return term

    on_resource = on_formal_parameter

    def on_enhanced_for_statement(self, node: Node) -> str:
        self.enter()
        self.on_formal_parameter(node, " [0")
        self.field(node, "body")
        self.leave()
        return UNKNOWN

    def on_spread_parameter(self, node: Node) -> str:
        if len(parts := children(node)) > 1:
            *_, term = map(self.visit, parts[:-1])
            self.bind(parts[-1].child_by_field_name("name"), self.container(term))
        return UNKNOWN

    def on_catch_formal_parameter(self, node: Node) -> str:
        self.bind(node.child_by_field_name("name"), self.either(self.each(child_of(node, "catch_type"))))
        return UNKNOWN

    def on_instanceof_expression(self, node: Node) -> str:
        self.field(node, "left")
        self.field(node, "pattern")
        self.bind(node.child_by_field_name("name"), self.field(node, "right"))
        return "!"

    def on_if_statement(self, node: Node) -> str:
        """A pattern's variable outlives the statement only where the test is negated."""
        condition = node.child_by_field_name("condition")
        return (
            self.descend(node) if condition and _NEGATION.search(self.name(condition)) else self.scoped(node)
        )

    def on_type_pattern(self, node: Node) -> str:
        if len(parts := children(node)) > 1:
            self.bind(parts[-1], self.visit(parts[-2]))
        return UNKNOWN

    on_record_pattern_component = on_type_pattern

    def on_lambda_expression(self, node: Node, expected: str = UNKNOWN) -> str:
        self.enter_function()
        parameters = node.child_by_field_name("parameters")
        if parameters is None or parameters.type == "formal_parameters":
            self.visit(parameters)
        else:
            names = [parameters] if parameters.type == "identifier" else children(parameters)
            for position, name in enumerate(names):
                self.bind(name, f"{expected} >{position}")
        self.field(node, "body")
        self.leave()
        return UNKNOWN

    # Types and expressions

    on_identifier = Walker.read

    def on_type_identifier(self, node: Node) -> str:
        return f"{self.read(node)} *"

    def on_scoped_type_identifier(self, node: Node) -> str:
        if len(parts := children(node)) < 2:
            return self.descend(node)
        return f"{self.member(self.visit(parts[0]).removesuffix(' *'), parts[-1])} *"

    def on_scoped_identifier(self, node: Node) -> str:
        return self.member(self.field(node, "scope"), node.child_by_field_name("name"))

    def on_generic_type(self, node: Node) -> str:
        return self.generic(self.visit(node.named_child(0)), self.each(child_of(node, "type_arguments")))

    def on_array_type(self, node: Node) -> str:
        return self.container(self.field(node, "element"))

    def on_null_literal(self, node: Node) -> str:
        return NOTHING

    def on_this(self, node: Node) -> str:
        return f"#{self.scope.owner} *"

    def on_super(self, node: Node) -> str:
        return f"#{self.scope.owner} * ^"

    def on_field_access(self, node: Node) -> str:
        receiver, name = self.field(node, "object"), node.child_by_field_name("field")
        return f"{receiver} *" if name and name.type == "this" else self.member(receiver, name)

    def on_method_invocation(self, node: Node) -> str:
        arguments, name = children(node.child_by_field_name("arguments")), node.child_by_field_name("name")
        visited = ""
        if name is None:
            return self.descend(node)
        if written := node.child_by_field_name("object"):
            receiver = self.visit(written)
            if written.type != "super" and child_of(node, "super"):
                receiver += " +"
            term = self.member(receiver, name, f"/{len(arguments)}")
            visited = receiver if self.name(name) in _VISITING else ""
        else:
            term = self.use(self.free(f"{self.name(name)}/{len(arguments)}"), name)
        self.field(node, "type_arguments")
        given = []
        for position, each in enumerate(arguments):
            is_visitor = visited and each.type == "lambda_expression"
            elements = self.returning(UNKNOWN, f"{visited} [0", f"{visited} []") if is_visitor else ""
            given.append(self._expecting(each, elements or f"{term} >{position}"))
        return self.called(term, given)

    def _expecting(self, node: Node | None, expected: str) -> str:
        is_lambda = node and node.type == "lambda_expression"
        return self.on_lambda_expression(node, expected) if node and is_lambda else self.visit(node)

    def on_method_reference(self, node: Node) -> str:
        receiver, parts = self.visit(node.named_child(0)), children(node)
        if len(parts) > 1 and parts[-1].type == "identifier":
            self.member(receiver if parts[0].type == "super" else f"{receiver} *", parts[-1], "/*")
        return UNKNOWN

    def on_object_creation_expression(self, node: Node) -> str:
        written, term = node.child_by_field_name("type"), UNKNOWN
        for child in node.named_children:
            if child == written:
                term = self.visit(child)
            elif child.type == "class_body" and written:
                return self._subclass(written, term, child)
            else:
                self.visit(child)
        return f"{term} +"

    def on_cast_expression(self, node: Node) -> str:
        term = self.either(map(self.visit, node.children_by_field_name("type")))
        self._expecting(node.child_by_field_name("value"), term)
        return term

    def on_ternary_expression(self, node: Node) -> str:
        return self.either(self.each(node)[1:])

    def on_array_access(self, node: Node) -> str:
        self.field(node, "index")
        return f"{self.field(node, 'array')} []"

    def on_class_literal(self, node: Node) -> str:
        return self.generic("!Class", self.each(node))

    def on_annotation(self, node: Node) -> str:
        term = self.field(node, "name")
        for argument in children(node.child_by_field_name("arguments")):
            if key := argument.child_by_field_name("key"):
                self.member(term, key, "/0")
            self.visit(argument.child_by_field_name("value") if key else argument)
        return UNKNOWN

    def on_switch_label(self, node: Node) -> str:
        """An enum's constant stands here without its type."""
        for child in children(node):
            self.member(UNKNOWN, child) if child.type == "identifier" else self.visit(child)
        return UNKNOWN
