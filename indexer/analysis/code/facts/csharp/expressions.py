"""The types, expressions and statements of C#. Only its place tells a type's name from a variable's."""

from tree_sitter import Node

from indexer.analysis.code.facts.implicit import ImplicitWalker
from indexer.analysis.code.facts.terms import NOTHING, TUPLE, UNKNOWN, words
from indexer.analysis.code.facts.walker import child_of, children

_NAMES = ("identifier", "generic_name")
_LAMBDAS = ("lambda_expression", "anonymous_method_expression")
# The methods of LINQ and of lists that give each element to a lambda.
_VISITING = words(
    "All Any Count DistinctBy Exists Find FindAll First FirstOrDefault ForEach GroupBy Last "
    "LastOrDefault Max MaxBy Min MinBy OrderBy OrderByDescending RemoveAll Select SelectMany Single "
    "SingleOrDefault SkipWhile Sum TakeWhile ThenBy ThenByDescending ToDictionary ToLookup Where"
)


class CSharpExpressions(ImplicitWalker):
    skipped = "comment goto_statement preproc_region preproc_endregion preproc_pragma"
    scopes = "for_statement using_statement fixed_statement catch_clause switch_section"
    transparent = "parenthesized_expression postfix_unary_expression ref_expression checked_expression"
    built_in = "integer_literal real_literal boolean_literal character_literal"
    _tested = UNKNOWN  # what `?.` or a pattern is applied to

    def __init__(self, path: str, text: bytes) -> None:
        super().__init__(path, text)
        self._type_names: set[str] = set()  # of type parameters, the only local names of types

    def hide(self, node: Node | None) -> None:
        super().hide(node)
        self._type_names.add(self.name(node) if node else "")

    # Types

    def type_of(self, node: Node | None) -> str:
        if node is None or self.name(node) in ("var", "dynamic"):
            return UNKNOWN
        match node.type:
            case "nullable_type" | "ref_type" | "pointer_type" | "scoped_type" | "tuple_element":
                return self.type_of(node.child_by_field_name("type"))
            case "identifier" | "generic_name" | "qualified_name" | "alias_qualified_name":
                term, arguments = self._type_name(node)
                return self.generic(f"{term} *", arguments)
        return self.visit(node)

    def _type_name(self, node: Node) -> tuple[str, list[str]]:
        name, arguments = self._split(node.child_by_field_name("name") or node)
        form = f"<{len(arguments) or ''}"
        if qualifier := node.child_by_field_name("qualifier"):
            return self.member(self._type_name(qualifier)[0], name, f"/{form}"), arguments
        if node.type == "alias_qualified_name":
            return self.member("@", name, f"/{form}"), arguments
        if self.name(name) in self._type_names and self.lookup(self.name(name)):
            return self.read(name), arguments
        return self.use(self.free(f"{self.name(name)}/{form}"), name), arguments

    def _split(self, node: Node) -> tuple[Node, list[str]]:
        if node.type != "generic_name":
            return node, []
        written = child_of(node, "type_argument_list")
        omitted = [UNKNOWN] * (self.name(node).count(",") + 1)
        return node.children[0], [self.type_of(each) for each in children(written)] or omitted

    def on_qualified_name(self, node: Node) -> str:
        return self._type_name(node)[0]

    on_generic_name = on_alias_qualified_name = on_qualified_name

    def on_predefined_type(self, node: Node) -> str:
        return f"!{self.name(node).capitalize()}"

    def on_array_type(self, node: Node) -> str:
        self.field(node, "rank")
        return self.generic("!Array", [self.type_of(node.child_by_field_name("type"))])

    def on_tuple_type(self, node: Node) -> str:
        return self.generic(f"!{TUPLE}", [self.type_of(each) for each in children(node)])

    def on_attribute(self, node: Node) -> str:
        name, term = node.child_by_field_name("name"), UNKNOWN
        if name:
            term, last = self._type_name(name)[0], self._split(name.child_by_field_name("name") or name)[0]
            stem, _, form = term.rpartition("/")
            term = self.use(f"{stem}Attribute/{form}", last) if stem else term
        for each in children(child_of(node, "attribute_argument_list")):
            key = each.child_by_field_name("name")
            self.member(f"{term} *", key)
            for value in children(each)[bool(key) :]:
                self.visit(value)
        return UNKNOWN

    # Variables

    def parameters(self, node: Node | None, given: str = UNKNOWN) -> list[str]:
        """Binds them, and gives their types. `given` is the type of the lambda that they belong to."""
        types: list[str] = []
        for each in children(node):
            written, name = each.child_by_field_name("type"), each.child_by_field_name("name")
            # Each branch of an `#if` may declare the same one.
            is_again = written and name and self.name(name) != "_" and self.name(name) in self.scope.names
            if each.type == "parameter" and not is_again:
                types.append(self.type_of(written) if written else f"{given} >{len(types)}")
                self.bind(name, types[-1])
                for part in (part for part in children(each) if part not in (written, name)):
                    self.visit(part)
        if node and (name := node.child_by_field_name("name")):  # that of `params`
            types.append(self.type_of(node.child_by_field_name("type")))
            self.bind(name, types[-1])
        return types

    def on_variable_declaration(self, node: Node) -> str:
        term = self.type_of(node.child_by_field_name("type"))
        for each in (each for each in children(node) if each.type == "variable_declarator"):
            values = [self.expecting(value, term) for value in children(each)[1:]]
            self._designate(each.named_child(0), values[-1] if values and term == UNKNOWN else term)
        return UNKNOWN

    def _designate(self, node: Node | None, term: str) -> None:
        if node and node.type == "identifier":
            self.bind(node, term)
        elif node:
            for position, each in enumerate(children(node)):
                self._designate(each, f"{term} ~part{position}")

    def on_declaration_expression(self, node: Node, value: str = UNKNOWN) -> str:
        term = self.type_of(node.child_by_field_name("type"))
        name = node.child_by_field_name("name") or child_of(node, "parenthesized_variable_designation")
        self._designate(name, value if term == UNKNOWN else term)
        return term

    on_catch_declaration = on_declaration_pattern = on_var_pattern = on_declaration_expression

    def on_recursive_pattern(self, node: Node) -> str:
        term = self.on_declaration_expression(node)
        self.visit(child_of(node, "positional_pattern_clause"))
        for each in children(child_of(node, "property_pattern_clause")):
            for position, part in enumerate(parts := children(each)):
                is_key = not position and len(parts) > 1 and part.type == "identifier"
                self.member(term, part) if is_key else self.visit(part)
        return UNKNOWN

    def on_foreach_statement(self, node: Node) -> str:
        self.enter()
        term, element = self.type_of(node.child_by_field_name("type")), f"{self.field(node, 'right')} [*"
        self._designate(node.child_by_field_name("left"), element if term == UNKNOWN else term)
        self.field(node, "body")
        self.leave()
        return UNKNOWN

    def on_query_expression(self, node: Node) -> str:
        self.enter()
        for clause in children(node):
            name = clause if clause.type == "identifier" else clause.child_by_field_name("name")
            self.bind(name, UNKNOWN)
            terms = [self.visit(each) for each in children(clause) if each != name]
            if terms and clause.type in ("from_clause", "let_clause"):
                self.bind(name, terms[-1] + " [*" * (clause.type == "from_clause"))
        self.leave()
        return UNKNOWN

    # Expressions

    def on_identifier(self, node: Node) -> str:
        return self.read(node) if self.lookup(self.name(node)) else self.use(self.free(self.name(node)), node)

    def on_null_literal(self, node: Node) -> str:
        return NOTHING

    def on_string_literal(self, node: Node) -> str:
        self.descend(node)
        return "!String"

    on_interpolated_string_expression = on_verbatim_string_literal = on_raw_string_literal = on_string_literal

    def on_this(self, node: Node) -> str:
        return f"#{self.scope.owner} *"

    def on_base(self, node: Node) -> str:
        return f"#{self.scope.owner} * ^"

    def _receiver(self, node: Node) -> str:
        return self._tested if node.type == "member_binding_expression" else self.field(node, "expression")

    def on_member_access_expression(self, node: Node) -> str:
        receiver, written = self._receiver(node), node.child_by_field_name("name")
        if written is None:
            return UNKNOWN
        name, arguments = self._split(written)
        return self.member(receiver, name, f"/<{len(arguments)}" if arguments else "")

    on_member_binding_expression = on_member_access_expression

    def on_conditional_access_expression(self, node: Node) -> str:
        self._tested = self.field(node, "condition")
        return self.visit(children(node)[-1])

    def on_element_access_expression(self, node: Node) -> str:
        receiver = self.field(node, "expression")
        self.field(node, "subscript")
        return f"{receiver} []"

    def on_element_binding_expression(self, node: Node) -> str:
        receiver = self._tested
        self.descend(node)
        return f"{receiver} []"

    def on_invocation_expression(self, node: Node) -> str:
        called, arguments = (
            node.child_by_field_name("function"),
            children(node.child_by_field_name("arguments")),
        )
        written = called and (called if called.type in _NAMES else called.child_by_field_name("name"))
        if called is None or written is None:
            return self.descend(node)
        receiver = "" if written == called else self._receiver(called)
        (name, types), form = self._split(written), str(len(arguments))
        callee = self.member(receiver, name, f"/{form}") if receiver else self.named(name, form)
        text, element = self.name(name), f"{receiver} [*"
        given = self.generic("!()", [UNKNOWN, element]) if receiver and text in _VISITING else ""
        held = f"{receiver} []" if receiver and text == "TryGetValue" else UNKNOWN
        results = [
            self._argument(each, callee, given or f"{callee} >{n}", held) for n, each in enumerate(arguments)
        ]
        if text in ("Select", "Cast", "OfType"):
            return self.assuming(callee, self.generic("!IEnumerable", types[-1:] or results[-1:]))
        return f"{callee} ()"

    def _argument(self, node: Node, callee: str, expected: str, held: str = UNKNOWN) -> str:
        """For a lambda it gives the result."""
        if key := node.child_by_field_name("name"):
            self.use(f"{callee} ={self.name(key)}", key)
        value = node.children[-1] if node.children else node
        if value.type == "declaration_expression":
            return self.on_declaration_expression(value, held)
        if value.type in _LAMBDAS:
            return self._lambda(value, UNKNOWN if key else expected)
        self.visit(value)
        return UNKNOWN

    def on_argument(self, node: Node) -> str:
        return self.visit(node.children[-1]) if node.children else UNKNOWN

    def expecting(self, node: Node, term: str) -> str:
        """A value that may take its type from where it stands."""
        if node.type in _LAMBDAS:
            return self.returning(self._lambda(node, term))
        if node.type == "implicit_object_creation_expression":
            return self._created(node, term)
        return self.visit(node)

    def on_lambda_expression(self, node: Node) -> str:
        return self.expecting(node, UNKNOWN)

    on_anonymous_method_expression = on_implicit_object_creation_expression = on_lambda_expression

    def _lambda(self, node: Node, given: str) -> str:
        self.enter_function()
        parameters = node.child_by_field_name("parameters")
        if parameters and parameters.type == "implicit_parameter":
            self.bind(parameters, f"{given} >0")
        else:
            self.parameters(parameters, given)
        result = self.visit(node.child_by_field_name("body") or child_of(node, "block"))
        self.leave()
        return result

    def on_object_creation_expression(self, node: Node) -> str:
        return self._created(node, self.type_of(node.child_by_field_name("type")))

    on_array_creation_expression = on_object_creation_expression

    def _created(self, node: Node, term: str) -> str:
        for each in children(child_of(node, "argument_list")):
            self._argument(each, term.partition(" *")[0], UNKNOWN)
        self._initialize(child_of(node, "initializer_expression"), term)
        return term

    def _initialize(self, node: Node | None, term: str) -> None:
        for each in children(node):
            key, value = each.child_by_field_name("left"), each.child_by_field_name("right")
            if each.type != "assignment_expression" or not key or not value or key.type != "identifier":
                self.expecting(each, f"{term} .Add/1 >0")
            elif value.type == "initializer_expression":
                self._initialize(value, self.member(term, key))
            else:
                self.expecting(value, self.member(term, key))

    def on_implicit_array_creation_expression(self, node: Node) -> str:
        return self.generic("!Array", [self.either(self.each(child_of(node, "initializer_expression")))])

    def on_anonymous_object_creation_expression(self, node: Node) -> str:
        for each in children(node):
            if each.next_sibling and each.next_sibling.type == "=":
                self.use(f"={self.name(each)}", each)
            else:
                self.visit(each)
        return UNKNOWN

    def on_with_expression(self, node: Node) -> str:
        term = self.visit(node.children[0])
        for each in (each for each in children(node) if each.type == "with_initializer"):
            self.member(term, each.named_child(0))
            self.visit(each.children[-1])
        return term

    def on_tuple_expression(self, node: Node) -> str:
        return self.generic(f"!{TUPLE}", self.each(node))

    def on_assignment_expression(self, node: Node) -> str:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left and left.type == "declaration_expression":
            return self.on_declaration_expression(left, self.visit(right))
        term = self.visit(left)
        if right:
            self.expecting(right, term)
        return term

    def on_cast_expression(self, node: Node) -> str:
        self.field(node, "value")
        return self.type_of(node.child_by_field_name("type"))

    def on_typeof_expression(self, node: Node) -> str:
        self.on_cast_expression(node)
        return "!Type"

    on_default_expression = on_type_pattern = on_cast_expression

    def on_as_expression(self, node: Node) -> str:
        self.field(node, "left")
        return self.type_of(node.child_by_field_name("right"))

    def on_await_expression(self, node: Node) -> str:
        return f"{self.visit(node.children[-1])} ~await"

    def on_binary_expression(self, node: Node) -> str:
        terms, operator = (
            [self.field(node, "left"), self.field(node, "right")],
            node.child_by_field_name("operator"),
        )
        return self.either(terms) if operator and operator.type == "??" else UNKNOWN

    def on_conditional_expression(self, node: Node) -> str:
        self.field(node, "condition")
        return self.either([self.field(node, "consequence"), self.field(node, "alternative")])

    def on_throw_expression(self, node: Node) -> str:
        self.descend(node)
        return NOTHING

    def on_switch_expression_arm(self, node: Node) -> str:
        return self.scoped(node)
