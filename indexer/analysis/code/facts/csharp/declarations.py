"""The declarations of C#. A generic type's path ends in the number of its parameters: `Shop:Cart<1`.

Each part of a partial type declares the type, and holds its members in an extension of the first part.
"""

from tree_sitter import Node

from indexer.analysis.code.facts import table
from indexer.analysis.code.facts.csharp.expressions import CSharpExpressions
from indexer.analysis.code.facts.table import Declared
from indexer.analysis.code.facts.terms import GLOBAL, INDEXER, UNKNOWN
from indexer.analysis.code.facts.walker import arity, child_of, children

_BODIES = ("constructor_initializer", "block", "arrow_expression_clause")


class CSharp(CSharpExpressions):
    language = "csharp"

    def __init__(self, path: str, text: bytes) -> None:
        super().__init__(path, text)
        self.receivers, self._namespace, self._interfaces = ("@",), "", set[str]()

    def on_file_scoped_namespace_declaration(self, node: Node) -> str:
        if name := node.child_by_field_name("name"):
            self._namespace = f"{self._namespace}.{''.join(self.name(name).split())}".lstrip(".")
            self.facts.namespaces.extend({self._namespace}.difference(self.facts.namespaces))
            self.scope.prefix = f"{self._namespace.replace('.', '/')}:"
            self.receivers = (f"@{self._namespace}",)
        for each in children(node)[1:]:
            self.visit(each)
        return UNKNOWN

    def on_namespace_declaration(self, node: Node) -> str:
        outer = self._namespace, self.receivers
        self.enter()
        self.on_file_scoped_namespace_declaration(node)
        self.leave()
        self._namespace, self.receivers = outer
        return UNKNOWN

    def on_global_statement(self, node: Node) -> str:
        prefix, self.scope.prefix = self.scope.prefix, None
        self.descend(node)
        self.scope.prefix = prefix
        return UNKNOWN

    def on_using_directive(self, node: Node) -> str:
        """What it names is looked up without the other directives."""
        alias, parts = node.child_by_field_name("name"), children(node)
        with self.receiving(f"@{self._namespace} ~alone"):
            term = self.type_of(parts[-1]) if parts else UNKNOWN
        space = GLOBAL if node.children[0].type == "global" else ""
        if space:
            self.facts.namespaces.extend({"!"}.difference(self.facts.namespaces))
            self.add("!:using", table.VARIABLE, node)
        if alias and len(parts) > 1:
            self.add(f"{space}=:{self.name(alias)}", table.IMPORT, alias, term.removesuffix(" *"))
            self.alias(self.name(parts[-1]).partition("<")[0].rpartition(".")[2], self.name(alias))
        else:
            self.bring_all(term.removesuffix(" *"), space)
        return UNKNOWN

    def _header(self, node: Node) -> set[str]:
        for each in children(node):
            if each.type in ("attribute_list", "explicit_interface_specifier"):
                self.descend(each)
        return self.modifiers(node) | ({table.REQUIRED} if self.scope.owner in self._interfaces else set())

    # Types

    def _type(self, node: Node, name: Node, kind: str) -> Declared:
        declared = self.declare(name, kind, bind=False)
        if count := len(children(child_of(node, "type_parameter_list"))):
            declared.path += f"<{count}"
        return declared

    def on_class_declaration(self, node: Node) -> str:
        if (name := node.child_by_field_name("name")) is None:
            return self.descend(node)
        kind = table.INTERFACE if node.type == "interface_declaration" else table.CLASS
        declared = self._type(node, name, kind)
        self.alias(self.name(name), self.name(name).removesuffix("Attribute") or self.name(name))
        if "partial" in self._header(node):
            declared.signature, count = table.PARTIAL, len(_parameter_names(node))
            term = f"{self.receivers[0]} .{self.name(name)}/<{count or ''}"
            declared = self.extend(f"{self.name(name)}@{name.start_byte}", node, term)
        if kind == table.INTERFACE:
            self._interfaces.add(declared.path)
        self.enter_type(declared)
        self._type_parameters(node)
        with self.receiving(f"#{declared.path} ~own"):
            self._primary_constructor(node)
            for base in children(child_of(node, "base_list")):
                if base.type == "argument_list":
                    self.visit(base)
                else:
                    declared.bases.append(self.type_of(base))
        declared.bases += ["!Enum"] * (node.type == "enum_declaration")
        with self.receiving(f"#{declared.path} *"):
            self.field(node, "body")
        self.leave()
        return UNKNOWN

    on_interface_declaration = on_struct_declaration = on_class_declaration
    on_record_declaration = on_enum_declaration = on_class_declaration

    def _primary_constructor(self, node: Node) -> None:
        for each in children(child_of(node, "parameter_list")):
            if name := each.child_by_field_name("name"):
                term = self.type_of(each.child_by_field_name("type"))
                if node.type == "record_declaration":
                    self.declare(name, table.VARIABLE, term, bind=False)
                else:
                    self.bind(name, term)

    def on_primary_constructor_base_type(self, node: Node) -> str:
        self.visit(child_of(node, "argument_list"))
        return self.type_of(node.named_child(0))

    def _type_parameters(self, node: Node) -> None:
        clauses = [
            children(each) for each in children(node) if each.type == "type_parameter_constraints_clause"
        ]
        names = _parameter_names(node)
        for name in names:
            self.hide(name)
        for position, name in enumerate(names):
            own = (
                part
                for each in clauses
                if each and self.name(each[0]) == self.name(name)
                for part in each[1:]
            )
            bounds = [self.type_of(written) for each in own if (written := each.child_by_field_name("type"))]
            self.type_parameter(name, position, self.either(bounds) if bounds else UNKNOWN)

    def on_delegate_declaration(self, node: Node) -> str:
        if name := node.child_by_field_name("name"):
            declared = self._type(node, name, table.TYPE)
            self.enter_type(declared)
            self._type_parameters(node)
            parts = [node, *children(node.child_by_field_name("parameters"))]
            declared.term = self.generic(
                "!()", [self.type_of(each.child_by_field_name("type")) for each in parts]
            )
            self.leave()
        return UNKNOWN

    def on_enum_member_declaration(self, node: Node) -> str:
        self._header(node)
        self.field(node, "value")
        if name := node.child_by_field_name("name"):
            self.declare(name, table.VARIABLE, f"#{self.scope.owner} *", bind=False)
        return UNKNOWN

    # Members

    def on_block(self, node: Node) -> str:
        """A local function can be called above its declaration."""
        self.enter()
        for each in children(node):
            if each.type == "local_function_statement" and (name := each.child_by_field_name("name")):
                term = f"#{self.name(name)}@{name.start_byte}"
                self.scope.names[self.name(name)] = term, self.uses[term]
        self.descend(node)
        self.leave()
        return UNKNOWN

    def on_method_declaration(self, node: Node) -> str:
        modifiers, declared = self._header(node), Declared("", "", 0, UNKNOWN)
        if node.type == "indexer_declaration":
            declared = self.add(f"{self.scope.owner}.{INDEXER}", table.FUNCTION, node)
        elif name := node.child_by_field_name("name"):
            declared = self.declare(name, table.FUNCTION, bind=self.scope.prefix is None)
        self.enter_function()
        for each in _parameter_names(node):
            self.hide(each)
        declared.term = self.type_of(node.child_by_field_name("returns") or node.child_by_field_name("type"))
        self._type_parameters(node)
        parameters = node.child_by_field_name("parameters")
        types, parts = self.parameters(parameters), children(parameters)
        extended = types.pop(0) if types and "this" in self.modifiers(parts[0]) else None
        optional = sum(any(part.type == "=" for part in each.children) for each in parts)
        is_open = bool(parameters and parameters.child_by_field_name("name"))
        taken = arity(max(len(types) - optional - is_open, 0), None if is_open else len(types))
        declared.signature, declared.parameters = self.signature(taken, extended, modifiers), types
        self._body(node, declared.term)
        self.leave()
        return UNKNOWN

    on_constructor_declaration = on_destructor_declaration = on_method_declaration
    on_operator_declaration = on_conversion_operator_declaration = on_method_declaration
    on_local_function_statement = on_indexer_declaration = on_method_declaration

    def _body(self, node: Node, term: str) -> None:
        for each in children(node):
            if each.type == "accessor_list":
                self.enter()
                self.scope.names["value"] = term, self.uses["=value"]
                self.descend(each)
                self.leave()
            elif each.type in _BODIES:
                self.visit(each)

    def on_property_declaration(self, node: Node) -> str:
        term = self.type_of(node.child_by_field_name("type"))
        self._variable(node.child_by_field_name("name"), term, self._header(node))
        self.enter_function()
        self._body(node, term)
        if (value := node.child_by_field_name("value")) and value.type not in _BODIES:
            self.expecting(value, term)
        self.leave()
        return UNKNOWN

    on_event_declaration = on_property_declaration

    def on_field_declaration(self, node: Node) -> str:
        modifiers, variables = self._header(node), child_of(node, "variable_declaration")
        term = self.type_of(variables and variables.child_by_field_name("type"))
        for each in (each for each in children(variables) if each.type == "variable_declarator"):
            self._variable(each.child_by_field_name("name"), term, modifiers)
            self.enter()
            for value in children(each)[1:]:
                self.expecting(value, term)
            self.leave()
        return UNKNOWN

    on_event_field_declaration = on_field_declaration

    def _variable(self, name: Node | None, term: str, modifiers: set[str]) -> None:
        if name:
            self.scope.names.pop(self.name(name), None)  # it hides a primary constructor's parameter
            self.declare(name, table.VARIABLE, term, bind=False).signature = self.signature(
                "", None, modifiers
            )


def _parameter_names(node: Node) -> list[Node]:
    parameters = children(child_of(node, "type_parameter_list"))
    return [name for each in parameters if (name := each.child_by_field_name("name"))]
