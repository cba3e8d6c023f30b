"""Kotlin's declarations. The grammar names few fields, so most parts are known by their order."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from indexer.analysis.code.facts import table
from indexer.analysis.code.facts.kotlin.expressions import TYPES, KotlinExpressions
from indexer.analysis.code.facts.table import Declared
from indexer.analysis.code.facts.terms import COMPANION, NOTHING, SOME_MODULE, UNKNOWN, last_name
from indexer.analysis.code.facts.walker import Scope, arity, child_of, children

_JVM_NAME = re.compile(r'@file:\s*JvmName\(\s*"(\w+)"')


class Kotlin(KotlinExpressions):
    language = "kotlin"

    def __init__(self, path: str, text: bytes) -> None:
        super().__init__(path, text)
        self._constructors: dict[str, Scope] = {}  # the parameters that each class's initializers see

    def on_package_header(self, node: Node) -> str:
        self.facts.namespaces[0] = ".".join(map(self.name, children(child_of(node, "qualified_identifier"))))
        # To Java the file's functions are members of a class, and take their receiver as an argument.
        if given := _JVM_NAME.search(self.text):
            self.add(given[1], table.VARIABLE, node, SOME_MODULE)
        return UNKNOWN

    def on_import(self, node: Node) -> str:
        parts, alias = children(child_of(node, "qualified_identifier")), child_of(node, "identifier")
        names, is_all = list(map(self.name, parts)), any(each.type == "*" for each in node.children)
        first = next((n for n, name in enumerate(names) if name[:1].isupper()), len(names) - (not is_all))
        term = "@" + ".".join(names[:first])
        for part in parts[first:]:
            term = self.member(term, part, "/?").removesuffix("/?")
        if is_all:
            self.bring_all(term)
        elif parts:
            self.add(self.name(alias or parts[-1]), table.IMPORT, alias or parts[-1], term)
            self.alias(names[-1], self.name(alias or parts[-1]))
        return UNKNOWN

    def _declared(self, name: Node, kind: str) -> Declared:
        declared = self.declare(name, kind, bind=self.scope.prefix is None)
        outer, _, inner = self.scope.owner.rpartition(".")
        if self.scope.prefix and inner == COMPANION:
            lent = self.name(name)
            self.add(f"{outer}.{lent}", table.IMPORT, name, f"#{outer}.{inner} + .{lent}/?")
        return declared

    def _modifiers(self, node: Node) -> set[str]:
        self.visit(modifiers := child_of(node, "modifiers"))
        return self.modifiers(modifiers)

    # Types

    def on_class_declaration(self, node: Node) -> str:
        if (name := node.child_by_field_name("name")) is None:
            return self.descend(node)
        is_interface = any(each.type == "interface" for each in node.children)
        declared = self._declared(name, table.INTERFACE if is_interface else table.CLASS)
        modifiers = self._modifiers(node)
        declared.signature = self.signature("", None, modifiers)
        if "enum" in modifiers:
            declared.bases.append("!Enum")
            self.add(f"{declared.path}.entries", table.VARIABLE, node, self.container(f"#{declared.path} *"))
            self.add(f"{declared.path}.values", table.FUNCTION, node, self.container(f"#{declared.path} *"))
            self.add(f"{declared.path}.valueOf", table.FUNCTION, node, f"#{declared.path} *")
        if "data" in modifiers:
            self.add(f"{declared.path}.copy", table.FUNCTION, node, f"#{declared.path} $")
        return self._class(node, declared)

    on_object_declaration = on_class_declaration

    def on_companion_object(self, node: Node) -> str:
        declared = self.add(f"{self.scope.owner}.{COMPANION}", table.CLASS, node)
        if (name := node.child_by_field_name("name")) and self.name(name) != COMPANION:
            self.declare(name, table.TYPE, f"#{declared.path} *", bind=False)
        return self._class(node, declared)

    def on_object_literal(self, node: Node) -> str:
        return self._class(node, self.anonymous(node))

    def on_enum_entry(self, node: Node) -> str:
        term = f"#{self.scope.owner} *"
        self._modifiers(node)
        self.visit(child_of(node, "value_arguments"))
        if name := child_of(node, "identifier"):
            self.declare(name, table.VARIABLE, term, bind=False)
        if child_of(node, "class_body"):
            declared = self.anonymous(node.named_children[-1])
            declared.bases.append(term)
            self._class(node, declared)
        return UNKNOWN

    def _class(self, node: Node, declared: Declared) -> str:
        self.enter_type(declared)
        self._type_parameters(node)
        self._constructors[declared.path] = Scope(self.scope, None, declared.path, [])
        # The header sees the nested types, but not what its own bases bring.
        with self.receiving(f"#{declared.path} ~own"):
            self.visit(child_of(node, "primary_constructor"))
            with self._initializing():
                declared.bases += self.each(child_of(node, "delegation_specifiers"))
        with self.receiving(f"#{declared.path} *"):
            self.visit(child_of(node, "class_body", "enum_class_body"))
        self.leave()
        return f"#{declared.path} +"

    @contextmanager
    def _initializing(self) -> Iterator[None]:
        scope = self.scope
        self.scope = self._constructors.get(scope.owner, scope) if scope.prefix else scope
        yield
        self.scope = scope

    def on_anonymous_initializer(self, node: Node) -> str:
        with self._initializing():
            return self.descend(node)

    def on_class_parameter(self, node: Node) -> str:
        if (name := child_of(node, "identifier")) is None:
            return self.descend(node)
        modifiers, written = self._modifiers(node), child_of(node, *TYPES)
        term = self.container(self.visit(written)) if "vararg" in modifiers else self.visit(written)
        is_property = any(each.type in ("val", "var") for each in node.children)
        if is_property:
            self.declare(name, table.VARIABLE, term, bind=False).signature = self.signature(
                "", None, modifiers
            )
        with self._initializing():
            self.visit(_after(node, "="))
            if is_property:
                self.scope.names[self.name(name)] = term, self.uses[f"#{self.scope.owner}.{self.name(name)}"]
            else:
                self.bind(name, term)
        return UNKNOWN

    def on_constructor_invocation(self, node: Node) -> str:
        return next(iter(self.each(node)), UNKNOWN)

    on_explicit_delegation = on_constructor_invocation

    def _type_parameters(self, node: Node) -> None:
        constraints = [children(each) for each in children(child_of(node, "type_constraints"))]
        for position, parameter in enumerate(children(child_of(node, "type_parameters"))):
            if name := child_of(parameter, "identifier"):
                self.hide(name)
                bounds = [each[-1] for each in constraints if each and self.name(each[0]) == self.name(name)]
                bounds += filter(None, [child_of(parameter, *TYPES)])
                self.type_parameter(
                    name, position, self.either(map(self.visit, bounds)) if bounds else UNKNOWN
                )

    def on_type_alias(self, node: Node) -> str:
        if name := node.child_by_field_name("type"):
            declared = self._declared(name, table.TYPE)
            self.enter_type(declared)
            self._type_parameters(node)
            declared.term = self.visit(_after(node, "="))
            self.leave()
        return UNKNOWN

    # Functions and properties

    def on_function_declaration(self, node: Node) -> str:
        name, parameters = node.child_by_field_name("name"), child_of(node, "function_value_parameters")
        if node.type == "secondary_constructor":
            name = next((each for each in node.children if each.type == "constructor"), None)
        if parameters is None:
            return self.descend(node)
        declared = self._declared(name, table.FUNCTION) if name else Declared("", "", 0, UNKNOWN)
        modifiers, types = self._modifiers(node), [each for each in children(node) if each.type in TYPES]
        self.enter_function()
        for each in children(child_of(node, "type_parameters")):
            self.hide(child_of(each, "identifier"))
        results = [self.visit(each) for each in types if each.start_byte > parameters.start_byte]
        self._type_parameters(node)
        extended = next((self.visit(each) for each in types if each.start_byte < parameters.start_byte), None)
        if extended:
            self.extending.add(f"#{declared.path}")
        with self.receiving(extended):
            taken, written = self._parameters(parameters)
            self.visit(child_of(node, "constructor_delegation_call"))
            body = self.visit(child_of(node, "function_body", "block"))
        self.leave()
        declared.signature, declared.parameters = self.signature(taken, extended, modifiers), written
        declared.term = results[0] if results else body
        return "!()"

    on_secondary_constructor = on_anonymous_function = on_function_declaration

    def on_function_body(self, node: Node) -> str:
        term = self.last(node)
        return term if _after(node, "=") else "!Unit"

    def _parameters(self, node: Node) -> tuple[str, list[str]]:
        """The arity with the types' names, and the types that a lambda may be passed for."""
        types, optional, is_open, is_many = list[str](), 0, False, False
        for each in children(node):
            if each.type == "parameter_modifiers":
                self.descend(each)
                is_many = "vararg" in self.modifiers(each)
            elif each.type == "parameter":
                term = self.visit(child_of(each, *TYPES))
                self.bind(child_of(each, "identifier"), self.container(term) if is_many else term)
                types.append(term)
                optional, is_open, is_many = optional + is_many, is_open or is_many, False
            else:
                self.visit(each)
                optional += 1
        kept = [term if term.startswith("!()") or term is types[-1] else NOTHING for term in types]
        taken = arity(max(len(types) - optional, 0), None if is_open else len(types))
        return f"{taken} ({''.join(f'{last_name(each)},' for each in types)})", kept

    def on_property_declaration(self, node: Node) -> str:
        variable = child_of(node, "variable_declaration", "multi_variable_declaration")
        modifiers = self._modifiers(node)
        self.enter()
        self._type_parameters(node)
        extended = self.visit(written) if (written := child_of(node, *TYPES)) else None
        self.leave()
        with self._initializing():
            value = self.visit(_after(node, "=") or child_of(node, "property_delegate"))
        name = variable and child_of(variable, "identifier")
        if variable is None or name is None or self.scope.prefix is None:
            self.bind_variable(variable, value)
            return UNKNOWN
        declared, written = self._declared(name, table.VARIABLE), child_of(variable, *TYPES)
        declared.term = self.visit(written) if written else value
        declared.signature = self.signature("", extended, modifiers)
        with self.receiving(extended):
            for accessor in (each for each in children(node) if each.type in ("getter", "setter")):
                result = self._accessor(accessor, declared.term)
                declared.term = result if declared.term == UNKNOWN else declared.term
        return UNKNOWN

    def _accessor(self, node: Node, term: str) -> str:
        self.enter_function()
        self.scope.names["field"] = term, self.uses["=field"]
        self.bind(child_of(node, "identifier"), term)
        result = self.visit(child_of(node, "function_body"))
        self.leave()
        return result if node.type == "getter" else UNKNOWN

    def on_property_delegate(self, node: Node) -> str:
        term = self.last(node)
        return f"{term} [0" if term.startswith("!Lazy ") else UNKNOWN


def _after(node: Node, token: str) -> Node | None:
    mark = next((each.start_byte for each in node.children if each.type == token), None)
    return None if mark is None else next((each for each in children(node) if each.start_byte > mark), None)
