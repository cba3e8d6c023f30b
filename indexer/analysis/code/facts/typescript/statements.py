"""The variables and assignments of TypeScript and JavaScript, on top of the rest of their walker."""

from tree_sitter import Node

from indexer.analysis.code.facts import table
from indexer.analysis.code.facts.terms import EXPORT, NOTHING, UNKNOWN, WHOLE
from indexer.analysis.code.facts.typescript.classes import NAMES, Classes
from indexer.analysis.code.facts.typescript.functions import FUNCTIONS
from indexer.analysis.code.facts.walker import children


class TypeScript(Classes):
    def on_variable_declarator(self, node: Node) -> str:
        name, written = node.child_by_field_name("name"), node.child_by_field_name("type")
        value = node.child_by_field_name("value")
        expected = self.visit(written) if written else self.tags(node).get("@type", UNKNOWN)
        if name and name.type == "identifier" and value and value.type in FUNCTIONS:
            return self.function(value, self.declare(name, table.FUNCTION), self.this_of(value, ""), expected)
        if name and name.type == "identifier" and value and value.type == "class":
            return self.class_(value, self.declare(name, table.CLASS))
        term = self.expecting(value, expected) if value else NOTHING
        declared = expected if written or expected != UNKNOWN else term
        self.pattern(name, declared, declared.startswith("@") and _is_import(value))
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

    def pattern(self, node: Node | None, term: str, is_import: bool = False) -> None:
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
                self.defined.discard(node.start_byte)  # it is a use of the member as well
                if is_import:
                    self.take(node, term)
                elif self.scope.prefix is not None:
                    self.declare(node, table.VARIABLE, term)
                else:
                    self.scope.names[self.name(node)] = term, self.uses[term]
            case "pair_pattern":
                key = node.child_by_field_name("key")
                own = self.member(term, key) if key and key.type in NAMES else self.visit(key) and UNKNOWN
                self.pattern(node.child_by_field_name("value"), own, is_import)
            case "assignment_pattern" | "object_assignment_pattern":
                self.field(node, "right")
                self.pattern(node.child_by_field_name("left"), term, is_import)
            case "object_pattern" | "rest_pattern":
                for part in children(node):
                    self.pattern(part, term, is_import and node.type != "rest_pattern")
            case "array_pattern":
                for position, part in enumerate(children(node)):
                    self.pattern(part, f"{term} [{position}")
            case _:
                self.visit(node)

    def on_for_in_statement(self, node: Node) -> str:
        self.enter()
        source, left = self.field(node, "right"), node.child_by_field_name("left")
        is_of = any(child.type == "of" for child in node.children)
        if node.child_by_field_name("kind"):
            self.pattern(left, f"{source} [*" if is_of else "!")
        else:
            self.visit(left)
        self.field(node, "body")
        self.leave()
        return UNKNOWN

    def on_catch_clause(self, node: Node) -> str:
        self.enter()
        self.pattern(node.child_by_field_name("parameter"), self.field(node, "type"))
        self.field(node, "body")
        self.leave()
        return UNKNOWN

    def on_assignment_expression(self, node: Node) -> str:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        target = self.visit(left)
        if left is None or right is None:
            return self.visit(right)
        if target == ":exports" and left.type != "identifier":
            self.is_module()
            self.export(WHOLE, node, term := self.visit(right))
            self._export_parts(right)
            return term
        if left.type == "identifier":
            self._reassign(left, term := self.visit(right))
            return term
        receiver, name = target.rpartition(" .")[0], left.child_by_field_name("property")
        if name and receiver == ":exports":
            self.is_module()
            return self.assigned(EXPORT + self.name(name), name, right, "")
        owner = receiver.removesuffix(" $").removesuffix(" +")
        if name and owner.startswith("#") and " " not in owner and self._is_open(receiver):
            return self.assigned(f"{owner[1:]}.{self.name(name)}", name, right, owner[1:])
        return self.expecting(right, target)

    def _export_parts(self, exports: Node) -> None:
        """Those of `module.exports = {...}` that rename something, or pass a module on."""
        for part in children(exports) if exports.type == "object" else ():
            key, value = part.child_by_field_name("key"), part.child_by_field_name("value")
            if key and value and key.type in NAMES and value.type == "identifier":
                self.export(self.name(key), key, self.dotted(self.name(value)))
            elif part.type == "spread_element" and (spread := part.named_child(0)):
                if spread.type == "identifier":
                    self.bring_all(self.dotted(self.name(spread)))
                elif _is_import(spread):
                    self.bring_all(self.visit(spread))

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


def _is_import(value: Node | None) -> bool:
    """Whether it is `require(...)` or `await import(...)`, or a member of one."""
    while value and value.type in ("member_expression", "await_expression", "parenthesized_expression"):
        value = value.named_child(0)
    function = value and value.child_by_field_name("function")
    return bool(function and function.text in (b"require", b"import"))
