"""The classes, interfaces, objects and namespaces of TypeScript and JavaScript."""

from tree_sitter import Node

from indexer.analysis.code.facts import table
from indexer.analysis.code.facts.table import Declared
from indexer.analysis.code.facts.terms import EXPORT, UNKNOWN, last_name
from indexer.analysis.code.facts.typescript.functions import FUNCTIONS, Functions
from indexer.analysis.code.facts.walker import Scope, child_of, children

NAMES = frozenset({"property_identifier", "private_property_identifier", "identifier"})
_LITERALS = frozenset(Functions.built_in.split())


class Classes(Functions):
    def assigned(self, path: str, name: Node, value: Node, owner: str, expected: str = UNKNOWN) -> str:
        if value.type in FUNCTIONS:
            return self.function(
                value, self.add(path, table.FUNCTION, name), self.this_of(value, owner), expected
            )
        if value.type == "class":
            return self.class_(value, self.add(path, table.CLASS, name))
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
        return self.class_(node, self.declare(name, kind) if name else self.anonymous(node))

    on_class = on_abstract_class_declaration = on_interface_declaration = on_class_declaration

    def class_(self, node: Node, declared: Declared) -> str:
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
            elif member.type in NAMES:  # of an enum
                self.declare(member, table.VARIABLE, bind=False)
            elif name is None:
                self.visit(member)
            elif member.child_by_field_name("parameters"):
                self._method(member, name, self.scope.owner)
            else:
                self._field(member, name)

    def _method(self, node: Node, name: Node, owner: str, expected: str = UNKNOWN) -> None:
        declared = None
        if name.type in NAMES:
            marks = {child.type for child in node.children}
            kind = table.VARIABLE if marks & {"get", "set"} else table.FUNCTION
            declared = self.add(f"{owner}.{self.name(name)}", kind, name)
            declared.signature = table.FINAL * ("static" in marks)
        else:
            self.visit(name)
        self.function(node, declared, owner, expected)

    def _field(self, node: Node, name: Node) -> None:
        written, value = node.child_by_field_name("type"), node.child_by_field_name("value")
        if name.type not in NAMES:
            self.descend(node)
        elif value and (not written or value.type in FUNCTIONS):
            path = f"{self.scope.prefix}{self.name(name)}"
            self.assigned(path, name, value, self.scope.owner, self.visit(written))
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
            elif key and value and key.type in NAMES:
                if value.type not in _LITERALS:
                    self.assigned(f"{path}.{self.name(key)}", key, value, path, self._member_of(base, key))
                if value.type not in FUNCTIONS:
                    self.member(base, key)
            else:
                self.descend(part)
        if len(self.facts.declarations) == first:
            return UNKNOWN
        self.anonymous(node).bases = [base] * (base != UNKNOWN)
        return f"#{path} +"

    def _member_of(self, base: str, name: Node) -> str:
        return f"{base} .{self.name(name)}" if base != UNKNOWN and name.type in NAMES else UNKNOWN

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
            if part.type in NAMES:
                self.scope = Scope(self.scope, f"{self.declare(part, table.CLASS).path}.", "", [])
        if self.scope is outer:
            self.enter()
        if body:
            self.descend(body)
        self.scope = outer
        return UNKNOWN

    on_module = on_internal_module
