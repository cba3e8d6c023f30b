"""Python's statements: what binds a name, and to what."""

import re
from functools import partial

from tree_sitter import Node

from indexer.analysis.code.facts import table
from indexer.analysis.code.facts.python_types import PythonExpressions
from indexer.analysis.code.facts.table import Declared
from indexer.analysis.code.facts.terms import ANY_KEYWORD, INJECTED, NOTHING, UNKNOWN, last_name
from indexer.analysis.code.facts.walker import Binding, child_of, children

_PATTERNS = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list"})
_SPLATS = frozenset({"list_splat_pattern", "dictionary_splat_pattern"})
_ON_THE_CLASS = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})
_ACCESSORS = frozenset({"setter", "deleter"})
_ENUMS = ("Enum", "Flag", "Choices")  # what their bases' names end with
_ASSIGNED = re.compile(r"\n[ \t]++(\w++) = ")


class Python(PythonExpressions):
    def __init__(self, path: str, text: bytes) -> None:
        super().__init__(path, text)
        self._before: dict[str, Binding | None] = {}  # of the names that the current branch has assigned
        self._annotated: set[str] = set()  # in the current function, as are the next two
        self._global: set[str] = set()
        self._yields: list[str] = []
        self._enums: set[str] = set()

    def end_top_level(self) -> None:
        """A function may run at any time, so it sees all that a variable of the module is ever given."""
        for each in self.facts.declarations:
            if each.kind == table.VARIABLE and each.path in self.top.names:
                self.top.names[each.path] = f"#{each.path}", self.uses[f"#{each.path}"]

    # Imports

    def on_import_statement(self, node: Node) -> str:
        for child in children(node):
            if (module := child.child_by_field_name("name")) and (
                alias := child.child_by_field_name("alias")
            ):
                self._import(alias, f"@{self.plain(self.name(module))}", self.name(alias))
            elif first := child.named_child(0):
                self._import(first, f"@{self.name(first)}", self.name(first))
        return UNKNOWN

    def on_import_from_statement(self, node: Node) -> str:
        source = node.child_by_field_name("module_name")
        module = f"@{self.plain(self.name(source))}" if source else UNKNOWN
        for child in node.children_by_field_name("name"):
            name, alias = child.child_by_field_name("name") or child, child.child_by_field_name("alias")
            if (original := self.name(name)).isidentifier() or not original.isascii():
                self._import(alias or name, self.member(module, name), original)
        if child_of(node, "wildcard_import"):
            self.bring_all(module)
        return UNKNOWN

    def _import(self, node: Node, term: str, original: str) -> None:
        name = self.name(node)
        earlier = self.scope.names.get(name)
        self.bring(node, term, original)
        if " " not in term:
            self.facts.spellings[term].add(name)
        if self.scope is self.top:
            self.alias(original, name)
            if earlier and earlier[0] != term:  # `try: import a` and `except ImportError: import b as a`
                self.top.names[name] = f"#{name}", self.uses[f"#{name}"]

    # Definitions

    def on_decorated_definition(self, node: Node) -> str:
        decorators = (self.last(child) for child in node.named_children if child.type == "decorator")
        marks = {last_name(each.partition(" (")[0]) for each in decorators}
        definition = node.child_by_field_name("definition")
        if definition and definition.type == "function_definition":
            return self.on_function_definition(definition, frozenset(marks))
        return self.visit(definition)

    def on_class_definition(self, node: Node) -> str:
        if (name := node.child_by_field_name("name")) is None:
            return self.descend(node)
        bases, parameters = [], list[Node]()
        for base in children(node.child_by_field_name("superclasses")):
            if base.type == "keyword_argument":
                self.field(base, "value")
            elif last_name(term := self.annotation(base)) not in ("Generic", "Protocol"):
                bases += [term] * (self.name(base) != "object")
            elif base.type == "subscript":
                parameters = children(base)[1:]
        declared = self.declare(name, table.CLASS)
        declared.bases = bases
        if any(last_name(base).endswith(_ENUMS) for base in bases):
            self._enums.add(declared.path)
        if "Protocol" in self.text[name.end_byte : (node.child_by_field_name("body") or name).start_byte]:
            declared.kind = table.INTERFACE
        self.enter_type(declared)
        for position, parameter in enumerate(
            children(node.child_by_field_name("type_parameters")) or parameters
        ):
            while inner := parameter.named_child_count and parameter.named_child(0):
                parameter = inner
            self.type_parameter(parameter, position, UNKNOWN)
        if body := node.child_by_field_name("body"):
            self.descend(body)
        self.leave()
        return UNKNOWN

    def on_function_definition(self, node: Node, marks: frozenset[str] = frozenset()) -> str:
        if (name := node.child_by_field_name("name")) is None:
            return self.descend(node)
        parameters = self._parameters(node)
        if self.scope.prefix and parameters and "staticmethod" not in marks:
            is_class = "classmethod" in marks or self.name(name) in _ON_THE_CLASS
            parameters[0] = parameters[0][0], f"#{self.scope.owner} $" + " %" * is_class, False
        result = node.child_by_field_name("return_type")
        term = self.annotation(result)
        is_property = marks & _ACCESSORS or any(mark.lower().endswith("property") for mark in marks)
        declared = self.declare(name, table.VARIABLE if is_property else table.FUNCTION, term)
        if result:
            written = children(node.child_by_field_name("parameters"))[
                bool(self.scope.prefix and "staticmethod" not in marks) :
            ]
            self.passing(declared, result, [each.child_by_field_name("type") for each in written])
        if self.name(name) == "__init__":
            declared.parameters = [f"={self.name(each)}" for each, _, _ in parameters[1:]]
        elif parameters and (last := parameters[-1][0].parent) and last.type == "dictionary_splat_pattern":
            declared.parameters += [*(f"={self.name(each)}" for each, _, _ in parameters), ANY_KEYWORD]
        declared.signature = table.FIXTURE * ("fixture" in marks)
        is_injected = bool(declared.signature) or self.name(name).startswith("test")
        self.postpone(partial(self._body, node, parameters, None if result else declared, is_injected))
        return UNKNOWN

    def on_lambda(self, node: Node) -> str:
        self.postpone(partial(self._body, node, self._parameters(node), None, False))
        return UNKNOWN

    def _parameters(self, function: Node) -> list[tuple[Node, str, bool]]:
        """Each with its term, and whether that is from an annotation."""
        found = []
        for node in children(function.child_by_field_name("parameters")):
            if node.type == "identifier":
                found.append((node, UNKNOWN, False))
            elif node.named_child_count and (name := node.named_child(0)):
                annotation = node.child_by_field_name("type")
                term = self.annotation(annotation)
                self.field(node, "value")
                if node.type in _SPLATS or name.type in _SPLATS:
                    name, term = child_of(name, "identifier") or name, self.container(term)
                if name.type == "identifier":
                    found.append((name, term, annotation is not None))
        return found

    def _body(
        self,
        node: Node,
        parameters: list[tuple[Node, str, bool]],
        inferred: Declared | None,
        is_injected: bool,
    ) -> None:
        owner = self.scope.owner
        while self.scope.prefix:  # a class's names are not seen from its methods
            self.leave()
        returns = self.enter_function()
        self.scope.owner, self._before, self._global, self._yields = owner, {}, set(), []
        self._annotated = {self.name(name) for name, _, is_annotated in parameters if is_annotated}
        for name, term, _ in parameters:
            self.bind(name, term)
            if (spelled := self.name(name)) in ("self", "cls"):
                self.scope.names[spelled] = term, []
            elif is_injected:
                self.scope.names[spelled] = term, self.uses[self.use(INJECTED + spelled, name)]
        if body := node.child_by_field_name("body"):
            self.descend(body) if body.type == "block" else self.visit(body)
        if inferred:
            inferred.term = (
                self.container(self.either(self._yields)) if self._yields else self.either(returns)
            )

    def on_return_statement(self, node: Node) -> str:
        self.scope.returns.extend(self.each(node))
        return UNKNOWN

    def on_yield(self, node: Node) -> str:
        term, is_from = self.last(node), any(child.type == "from" for child in node.children)
        self._yields.append(f"{term} [~" if is_from else term)
        return UNKNOWN

    # Assignments

    def on_assignment(self, node: Node) -> str:
        annotation, right = node.child_by_field_name("type"), node.child_by_field_name("right")
        term, left = self.visit(right), node.child(0)
        if annotation and left:
            declared = self.annotation(annotation)
            term = term if last_name(declared) in ("Final", "TypeAlias") else declared
            self._annotated.discard(self.name(left))
        self._assign(left, term)
        if annotation and left and self.scope.prefix is None:
            self._annotated.add(self.name(left))
        return term

    def on_named_expression(self, node: Node) -> str:
        self._assign(node.child(0), term := self.field(node, "value"))
        return term

    def on_global_statement(self, node: Node) -> str:
        self._global.update(map(self.name, node.named_children))
        return self.descend(node)

    def _assign(self, target: Node | None, term: str) -> None:
        if target is None:
            return
        if (kind := target.type) == "identifier":
            self._assign_name(target, term)
        elif kind == "attribute" and (name := target.child_by_field_name("attribute")):
            receiver = self.visit(target.child(0))
            self.member(receiver, name)
            if receiver.removesuffix(" %") == f"#{self.scope.owner} $":
                self.add(f"{self.scope.owner}.{self.name(name)}", table.VARIABLE, name, term)
        elif kind in _PATTERNS:
            for position, part in enumerate(children(target)):
                self._assign(part, f"{term} [{position}")
        elif kind == "as_pattern_target":
            self._assign(target.named_child(0), term)
        elif kind in _SPLATS:
            self._assign(target.named_child(0), "!")
        else:
            self.visit(target)

    def _assign_name(self, node: Node, term: str) -> None:
        name, names = self.name(node), self.scope.names
        earlier = names.get(name)
        if self.scope.prefix is not None:
            if self.scope.owner in self._enums and not name.startswith("_"):
                term = f"#{self.scope.owner} +"
            path = self.declare(node, table.VARIABLE, term, bind=False).path
            names[name] = self.short(term), self.uses[f"#{path}"]
            if self.scope is self.top and " (" not in term:
                self.alias(last_name(term), name)
        elif name in self._global:
            self.add(name, table.VARIABLE, node, term)
            self.use(f"#{name}", node)
            return
        elif earlier and name in self._annotated:
            self.bind(node, self.either([earlier[0], term]))
        else:
            self.bind(node, term)
        self._before.setdefault(name, earlier)

    # Control flow

    def on_block(self, node: Node, narrowed: tuple[Node, str] | None = None) -> str:
        """It may not run, so after it a variable has either its new value or its old one."""
        outer, self._before, names = self._before, {}, self.scope.names
        if narrowed:
            self._before[self.name(narrowed[0])] = self.lookup(self.name(narrowed[0]))
            self.narrow(*narrowed)
        self.descend(node)
        for name, before in self._before.items():
            if before and name in names:
                names[name] = self.either([before[0], names[name][0]]), names[name][1]
            outer.setdefault(name, before)
        self._before = outer
        return UNKNOWN

    def on_if_statement(self, node: Node) -> str:
        narrowed = None
        for child in node.named_children:
            if child.type == "block":
                self.on_block(child, narrowed)
            elif self.text.startswith("isinstance(", child.start_byte):
                narrowed = self._tested(child)
            else:
                self.visit(child)
        return UNKNOWN

    on_elif_clause = on_if_statement

    def _tested(self, node: Node) -> tuple[Node, str] | None:
        arguments = children(node.child_by_field_name("arguments"))
        if len(arguments) != 2 or (function := node.child(0)) is None:
            self.visit(node)
            return None
        self.visit(function)
        self.visit(arguments[0])
        return arguments[0], self._instances(arguments[1])

    def _instances(self, classes: Node) -> str:
        return self.either(map(self.annotation, children(classes) if classes.type == "tuple" else [classes]))

    def on_for_statement(self, node: Node) -> str:
        self._assign(node.child_by_field_name("left"), f"{self.field(node, 'right')} [~")
        return self._loop(node)

    on_for_in_clause = on_for_statement

    def on_while_statement(self, node: Node) -> str:
        self.field(node, "condition")
        return self._loop(node)

    def _loop(self, node: Node) -> str:
        """What a later line of the body assigns is there on the next round."""
        if body := node.child_by_field_name("body"):
            names = self.scope.names
            for name in dict.fromkeys(_ASSIGNED.findall(self.text, body.start_byte, body.end_byte)):
                if name in names and name not in self._annotated:
                    names[name] = self.either([names[name][0], UNKNOWN]), names[name][1]
            self.visit(body)
        return self.field(node, "alternative")

    def on_list_comprehension(self, node: Node) -> str:
        self.enter()
        outer, self._before = self._before, {}
        for clause in children(node)[1:]:
            self.visit(clause)
        element = self.field(node, "body")
        self._before = outer
        self.leave()
        return self.container(element)

    on_set_comprehension = on_dictionary_comprehension = on_generator_expression = on_list_comprehension

    def on_as_pattern(self, node: Node) -> str:
        if len(parts := children(node)) != 2:
            return self.descend(node)
        if parts[0].type == "case_pattern":
            self._assign(parts[1], self.visit(parts[0]))
        elif node.parent and node.parent.type == "with_item":
            self._assign(parts[1], f"{self.visit(parts[0])} .__enter__ ()")
        else:
            self._assign(parts[1], self._instances(parts[0]))
        return NOTHING

    def on_case_pattern(self, node: Node) -> str:
        """The last child is the pattern. A name without a dot captures."""
        parts = children(node)
        if not (parts and parts[-1].type == "dotted_name" and parts[-1].named_child_count == 1):
            return self.visit(parts[-1]) if parts else UNKNOWN
        self._assign(parts[-1].named_child(0), UNKNOWN)
        return UNKNOWN

    def on_class_pattern(self, node: Node) -> str:
        instance = f"{self.visit(node.named_child(0))} *"
        for part in children(node)[1:]:
            if keyword := child_of(part, "keyword_pattern"):
                self.member(instance, keyword.named_child(0))
            self.on_case_pattern(keyword if keyword and keyword.named_child_count > 1 else part)
        return instance
