"""Go. A package is a folder, and a method extends its receiver's type, which another file may declare."""

import re

from tree_sitter import Node

from indexer.analysis.code.facts import table
from indexer.analysis.code.facts.table import Declared
from indexer.analysis.code.facts.terms import LOCAL, NOTHING, TUPLE, UNKNOWN, last_name
from indexer.analysis.code.facts.walker import Walker, arity, child_of, children

IMPORTED = "imported"  # the list of packages whose name is only guessed from their path

_PACKAGE_NAME = re.compile(r"(?:go-)?(\w+)(?:[.-]\w+)?(?:/v\d+)?$")
_QUALIFIER = re.compile(r"\w+\.(?=\w)|\s", re.ASCII)
# A function of any library but the standard one may be generic too.
_MAYBE_GENERIC = re.compile(r"@(?:cmp|iter|maps|slices|sync|unique|weak|[\w-]+\.\S+) \.\w+")
_CONTAINERS = frozenset({"slice_type", "array_type", "implicit_length_array_type", "map_type"})


class Go(Walker):
    language = "go"
    scopes = (
        "block if_statement for_statement expression_switch_statement expression_case default_case "
        "communication_case"
    )
    transparent = "parenthesized_expression parenthesized_type pointer_type type_constraint literal_element"
    built_in = "interpreted_string_literal raw_string_literal"

    def __init__(self, path: str, text: bytes) -> None:
        super().__init__(path, text)
        self.facts.namespaces.append(self.plain(self.path.rpartition("/")[0]))
        self._extended: set[str] = set()

    def on_package_clause(self, node: Node) -> str:
        name = self.name(node).split()[-1]
        if name.endswith("_test"):
            self.facts.namespaces[0] += "_test"
        elif name != self.facts.namespaces[0].rpartition("/")[2]:
            self.facts.namespaces.append("package")  # so that importers can find it by this name
            self.add(f"package:{name}", table.VARIABLE, node)
        return UNKNOWN

    def on_import_spec(self, node: Node) -> str:
        if path := node.child_by_field_name("path"):
            spec, name = self.plain(self.name(path)[1:-1]), node.child_by_field_name("name")
            if name is None:
                self.bring_all(f"@{spec}", IMPORTED)
            elif name.type == "dot":
                self.bring_all(f"@{spec}")
            if own := self.name(name) if name else (guess := _PACKAGE_NAME.search(spec)) and guess[1]:
                self.top.names[own] = f"@{spec}", self.uses[f"={own}"]
        return UNKNOWN

    # Declarations

    def on_type_spec(self, node: Node) -> str:
        name, written = node.child_by_field_name("name"), node.child_by_field_name("type")
        if name is None or written is None:
            return self.descend(node)
        kind = table.INTERFACE if written.type == "interface_type" else table.CLASS
        declared = self.declare(name, table.TYPE if node.type == "type_alias" else kind)
        self.enter_type(declared)
        self.field(node, "type_parameters")
        if declared.kind == table.TYPE:
            declared.term = self.visit(written)
            self.alias(last_name(declared.term), self.name(name))
        elif written.type in ("struct_type", "interface_type"):
            self._members(declared, written)
        else:
            declared.bases.append(self.visit(written))
        self.leave()
        return UNKNOWN

    on_type_alias = on_type_spec

    def on_type_parameter_list(self, node: Node) -> str:
        names = [(name, each) for each in children(node) for name in each.children_by_field_name("name")]
        for position, (name, declaration) in enumerate(names):
            bound = self.field(declaration, "type")
            # A function's result may be of this type, which its caller chooses.
            self.type_parameter(name, position, bound if self.scope.prefix else self.either([bound, UNKNOWN]))
        return UNKNOWN

    def on_struct_type(self, node: Node) -> str:
        declared = self.anonymous(node, table.INTERFACE if node.type == "interface_type" else table.CLASS)
        self.enter_type(declared)
        self._members(declared, node)
        self.leave()
        return f"#{declared.path} *"

    def on_interface_type(self, node: Node) -> str:
        return self.on_struct_type(node) if children(node) else "!"

    def _members(self, declared: Declared, node: Node) -> None:
        for member in children(child_of(node, "field_declaration_list") or node):
            names = member.children_by_field_name("name")
            if member.type == "method_elem" and names:
                self._function(member, self.declare(names[0], table.FUNCTION, bind=False))
                continue
            term = self.visit(member.child_by_field_name("type") or member)
            for name in names:
                self.declare(name, table.VARIABLE, term, bind=False)
            if not names:
                declared.bases.append(term)
                if declared.kind == table.CLASS and (embedded := last_name(term)):
                    field = self.add(f"{declared.path}.{embedded}", table.VARIABLE, member, term)
                    field.signature = table.EMBEDDED

    def on_function_declaration(self, node: Node) -> str:
        name = node.child_by_field_name("name")
        return self._function(node, name and self.declare(name, table.FUNCTION, bind=False))

    def on_method_declaration(self, node: Node) -> str:
        name, receiver = node.child_by_field_name("name"), node.child_by_field_name("receiver")
        owner = children(receiver)[0].child_by_field_name("type") if children(receiver) else None
        arguments = None
        while owner and owner.type != "type_identifier":
            arguments = owner.child_by_field_name("type_arguments") or arguments
            owner = owner.named_child(0) if owner.named_child_count else None
        if name is None or owner is None:
            return self.descend(node)
        if (own := self.name(owner)) not in self._extended:
            self._extended.add(own)
            self.extend(own, owner, f":{own}")
        self.enter()
        for argument in children(arguments):
            self.bind(argument, f":{own} .{self.plain(self.name(argument))}")
        self.visit(receiver)
        self._function(node, self.add(f"+{own}.{self.name(name)}", table.FUNCTION, name))
        self.leave()
        return UNKNOWN

    def on_func_literal(self, node: Node) -> str:
        return self._function(node, None)

    on_function_type = on_func_literal

    def _function(self, node: Node, declared: Declared | None) -> str:
        self.enter_function()
        self.field(node, "type_parameters")
        parameters, result = node.child_by_field_name("parameters"), node.child_by_field_name("result")
        self.visit(parameters)
        term = self.visit(result) if result else NOTHING
        if declared:
            declared.term = term
            declared.signature = f"{arity(0, None)} {self._types(parameters)} {self._types(result)}"
        self.field(node, "body")
        self.leave()
        return UNKNOWN if declared else self.returning(term)

    def _types(self, node: Node | None) -> str:
        """As an interface and its implementer both spell them."""
        if node is None:
            return ""
        if node.type == "parameter_list":
            return ",".join(
                self._types(each.child_by_field_name("type"))
                for each in children(node)
                for _ in each.children_by_field_name("name") or [each]
            )
        text = _QUALIFIER.sub("", self.name(node)).replace("interface{}", "any")
        return "func" if "func(" in text else text

    def on_parameter_list(self, node: Node) -> str:
        terms = []
        for each in children(node):
            term, names = self.field(each, "type"), each.children_by_field_name("name")
            for name in names:
                self.bind(name, self.container(term) if each.type.startswith("variadic") else term)
            terms += [term] * (len(names) or 1)
        return terms[0] if len(terms) == 1 else self.generic(f"!{TUPLE}", terms)

    def on_const_declaration(self, node: Node) -> str:
        term = "!"
        for spec in children(node):
            term = self.on_var_spec(spec, term)
        return UNKNOWN

    def on_var_spec(self, node: Node, repeated: str = "!") -> str:
        """A constant without a value repeats the one before it."""
        names = [name for name in node.children_by_field_name("name") if name.is_named]
        written, terms = node.child_by_field_name("type"), self._values(node, "value", len(names))
        if written or not node.child_by_field_name("value"):
            terms = [self.visit(written) if written else repeated] * len(names)
        for name, term in zip(names, terms, strict=False):
            if self.scope is self.top:
                self.declare(name, table.VARIABLE, term, bind=False)
            else:
                self.bind(name, term)
        return terms[0] if terms else repeated

    def on_short_var_declaration(self, node: Node) -> str:
        names = children(node.child_by_field_name("left"))
        for name, term in zip(names, self._values(node, "right", len(names)), strict=False):
            earlier = self.scope.names.get(self.name(name))
            self.bind(name, earlier[0] if earlier else term)
        return UNKNOWN

    def _values(self, node: Node, field: str, count: int) -> list[str]:
        values = children(node.child_by_field_name(field))
        terms = list(map(self.visit, values))
        if len(values) == 1 < count and values[0].type == "call_expression":
            return [f"{terms[0]} [{position}" for position in range(count)]
        return terms + ["!"] * count

    def on_range_clause(self, node: Node) -> str:
        source, names = self.field(node, "right"), children(node.child_by_field_name("left"))
        terms = [f"{source} [0", f"{source} []"] if node.type == "range_clause" else [source, "!"]
        is_new = any(child.type == ":=" for child in node.children)
        for name, term in zip(names, terms, strict=False):
            self.bind(name, term) if is_new else self.visit(name)
        return UNKNOWN

    on_receive_statement = on_range_clause

    def on_type_switch_statement(self, node: Node) -> str:
        self.enter()
        self.field(node, "initializer")
        value, aliases = self.field(node, "value"), children(node.child_by_field_name("alias"))
        for case in node.named_children:
            if case.type in ("type_case", "default_case"):
                types = [self.visit(each) for each in case.children_by_field_name("type") if each.is_named]
                self.enter()
                for alias in aliases:
                    self.bind(alias, types[0] if len(types) == 1 else value)
                self.visit(child_of(case, "statement_list"))
                self.leave()
        self.leave()
        return UNKNOWN

    # Types and expressions

    on_identifier = Walker.read

    def on_type_identifier(self, node: Node) -> str:
        return f"{self.read(node)} *"

    def on_qualified_type(self, node: Node) -> str:
        package = node.child_by_field_name("package")
        return (
            f"{self.member(self.read(package) if package else UNKNOWN, node.child_by_field_name('name'))} *"
        )

    def on_generic_type(self, node: Node) -> str:
        return self.generic(self.field(node, "type"), self.each(node.child_by_field_name("type_arguments")))

    def on_type_elem(self, node: Node) -> str:
        return self.either(self.each(node))

    def on_slice_type(self, node: Node) -> str:
        return self.container(self.last(node))

    on_array_type = on_implicit_length_array_type = on_channel_type = on_slice_type

    def on_map_type(self, node: Node) -> str:
        return self.container(*self.each(node))

    def on_selector_expression(self, node: Node) -> str:
        return self.member(self.field(node, "operand"), node.child_by_field_name("field"))

    def on_call_expression(self, node: Node) -> str:
        callee, arguments = self.field(node, "function"), self.each(node.child_by_field_name("arguments"))
        self.field(node, "type_arguments")
        if arguments and callee in (":new", ":make", ":append"):
            return arguments[0] if callee == ":append" else f"{arguments[0]} *"
        is_open = set(arguments) - {"!"} and _MAYBE_GENERIC.fullmatch(callee)
        return self.assuming(callee, UNKNOWN) if is_open else f"{callee} ()"

    def on_index_expression(self, node: Node) -> str:
        self.field(node, "index")
        return f"{self.field(node, 'operand')} []"

    def on_slice_expression(self, node: Node) -> str:
        return next(iter(self.each(node)), UNKNOWN)

    def on_unary_expression(self, node: Node) -> str:
        term = self.field(node, "operand")
        return f"{term} []" if self.text.startswith("<-", node.start_byte) else term

    def on_type_assertion_expression(self, node: Node) -> str:
        self.field(node, "operand")
        return self.field(node, "type")

    on_type_conversion_expression = on_type_assertion_expression

    def on_composite_literal(self, node: Node) -> str:
        written = node.child_by_field_name("type")
        term = self.visit(written)
        self._literal(node.child_by_field_name("body"), term, bool(written and written.type in _CONTAINERS))
        return term

    def _literal(self, node: Node | None, term: str, is_container: bool) -> None:
        for element in children(node):
            *keys, value = children(element) if element.type == "keyed_element" else [element]
            for key in keys:
                if is_container or not (name := child_of(key, "identifier")):
                    self.visit(key)
                elif self.lookup(self.name(name)):
                    self.member(term, name)
                else:
                    self.use(f"{term} {LOCAL}{self.name(name)}", name)
            if inner := child_of(value, "literal_value"):
                self._literal(inner, f"{term} []", False)
            else:
                self.visit(value)
