"""Kotlin's types, expressions and statements. The steps that start with `~` are in its rules."""

from collections.abc import Iterator

from tree_sitter import Node

from indexer.analysis.code.facts.implicit import ImplicitWalker
from indexer.analysis.code.facts.terms import NOTHING, RECEIVER, TUPLE, UNKNOWN, last_name, words
from indexer.analysis.code.facts.walker import child_of, children

TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type")

# The standard library's functions that take a lambda, by what they hand to it.
_AS_IT = words("also let takeIf takeUnless use")
_AS_THIS = words("apply run with")
_VISITING = words(
    "all any associate associateBy associateWith count distinctBy dropWhile filter filterNot find "
    "findLast first firstOrNull flatMap forEach forEachIndexed groupBy indexOfFirst joinToString last "
    "lastOrNull map mapIndexed mapNotNull maxByOrNull maxOf minByOrNull minOf none onEach partition "
    "removeAll single singleOrNull sortedBy sortedByDescending sumOf takeWhile"
)
_COLLECTIONS = {"arrayOf": "Array", "sequenceOf": "Sequence"} | {
    maker: kind
    for kind in ("List", "Set", "Map")
    for maker in (f"{kind.lower()}Of", f"mutable{kind}Of", f"empty{kind}")
}


class KotlinExpressions(ImplicitWalker):
    skipped = "line_comment block_comment shebang"
    scopes = "while_statement do_while_statement"
    transparent = (
        "parenthesized_expression parenthesized_type nullable_type type_projection unary_expression "
        "annotated_expression delegation_specifier"
    )
    built_in = "number_literal float_literal character_literal"

    def __init__(self, path: str, text: bytes) -> None:
        super().__init__(path, text)
        self.extending: set[str] = set()  # the terms of functions, and of their types, that take a receiver

    def name(self, node: Node) -> str:
        return self.plain(super().name(node))

    def read(self, node: Node) -> str:
        name = self.name(node)
        if name in ("null", "true", "false", "break", "continue"):
            return "!Boolean" if name in ("true", "false") else NOTHING
        return super().read(node) if self.lookup(name) else self.use(self.free(name), node)

    def on_identifier(self, node: Node) -> str:
        return self.read(node)

    def on_string_literal(self, node: Node) -> str:
        self.descend(node)
        return "!String"

    on_multiline_string_literal = on_string_literal

    # Types

    def on_user_type(self, node: Node) -> str:
        term, arguments = "", list[str]()
        for part in children(node):
            if part.type == "identifier":
                term = self.member(term, part, "/<") if term else self.named(part, "<")
            else:
                arguments = self.each(part)
        return self.generic(f"{term} *", arguments) if term else UNKNOWN

    def on_function_type(self, node: Node) -> str:
        *receivers, result = [self.visit(each) for each in children(node) if each.type in TYPES] or [UNKNOWN]
        parameters = [
            self.visit(child_of(each, *TYPES) if each.type == "parameter" else each)
            for each in children(child_of(node, "function_type_parameters"))
        ]
        receivers = [self.generic(f"!{RECEIVER}", [each]) for each in receivers]
        term = self.generic("!()", [result, *parameters, *receivers])
        if receivers:
            self.extending.add(term)
        return term

    # Names and calls

    def on_this_expression(self, node: Node) -> str:
        if (label := child_of(node, "identifier")) is None:
            return f"|{self.listed(self.receivers)} ~first"
        classes = (each for each in self.receivers if each[0] == "#" and last_name(each) == self.name(label))
        return next(classes, UNKNOWN)

    def on_super_expression(self, node: Node) -> str:
        if written := child_of(node, *TYPES):
            return f"{self.visit(written)} +"
        return UNKNOWN if child_of(node, "identifier") else f"#{self.scope.owner} * ^"

    def on_navigation_expression(self, node: Node) -> str:
        if len(parts := children(node)) < 2:
            return self.descend(node)
        receiver = self.visit(parts[0])
        if not any(each.type == "::" for each in node.children):
            return self.member(receiver, parts[-1])
        if self.name(parts[-1]) == "class":
            return "!KClass"
        self.member(f"{receiver} *", parts[-1], "/*")
        return "!()"

    def on_callable_reference(self, node: Node) -> str:
        if len(parts := children(node)) > 1:
            return self.on_navigation_expression(node)
        if parts:
            self.named(parts[0], "*")
        return "!()"

    def on_infix_expression(self, node: Node) -> str:
        if len(parts := children(node)) != 3:
            return self.descend(node)
        left, right = self.visit(parts[0]), self.visit(parts[2])
        term = f"{self.member(left, parts[1], '/1')} ()"
        return self.generic(f"!{TUPLE}", [left, right]) if self.name(parts[1]) == "to" else term

    def on_call_expression(self, node: Node) -> str:
        called, parts = children(node)[0], children(node)[1:]
        if called.type == "call_expression" and [each.type for each in parts] == ["annotated_lambda"]:
            called, *parts = *children(called), *parts
        arguments = [each for part in parts if part.type == "value_arguments" for each in children(part)]
        lambdas = [child_of(part, "lambda_literal") for part in parts if part.type == "annotated_lambda"]
        receiver, name, callee = self._callee(called, len(arguments) + len(lambdas))
        types = [term for part in parts if part.type == "type_arguments" for term in self.each(part)]
        values = [self._argument(each, callee, position) for position, each in enumerate(arguments)]
        if name == "with" and values:
            receiver = values[0]
        for trailing in filter(None, lambdas):
            return self._with_lambda(trailing, receiver, name, callee)
        if name in _COLLECTIONS and not receiver:
            pairs = _COLLECTIONS[name] == "Map"
            held = [f"{each} [{n}" for each in values[:1] for n in "01"] if pairs else [self.either(values)]
            return self.assuming(callee, self.generic(f"!{_COLLECTIONS[name]}", types or held))
        if name in ("checkNotNull", "requireNotNull") and values:
            return self.assuming(callee, values[0])
        if name == "filterIsInstance":
            return self.assuming(callee, self.generic("!List", types))
        return self.generic(f"{callee} ()", types if name[:1].isupper() else [])

    def _callee(self, node: Node, count: int) -> tuple[str, str, str]:
        """The receiver if one is written, the name and the term."""
        if node.type == "unary_expression" and (inner := node.child_by_field_name("argument")):
            node = inner  # the grammar binds a prefix more tightly than a call
        receiver, name = "", node
        if node.type == "navigation_expression" and len(parts := children(node)) > 1:
            receiver, name = self.visit(parts[0]), parts[-1]
        if name.type != "identifier":
            return "", "", self.visit(node)
        text = self.name(name)
        # A local variable hides a function only if it can be called.
        local = (self.lookup(text) or ("",))[0]
        if local in self.extending or (not receiver and local.startswith(("!()", f"#{text}@"))):
            return receiver, text, self.read(name)
        if receiver:
            return receiver, text, self.member(receiver, name, f"/{count}")
        return "", text, self.use(self.free(f"{text}/{count}"), name)

    def _argument(self, node: Node, callee: str, position: int) -> str:
        if not (parts := children(node)):
            return UNKNOWN
        is_named = len(parts) > 1 and parts[0].type == "identifier"
        if is_named:
            self.use(f"{callee} ={self.name(parts[0])}", parts[0])
        if parts[-1].type != "lambda_literal":
            return self.visit(parts[-1])
        self._expected(parts[-1], UNKNOWN if is_named else f"{callee} >{position}")
        return "!()"

    def _with_lambda(self, node: Node, receiver: str, name: str, callee: str) -> str:
        this = receiver or f"|{self.listed(self.receivers)} ~first"
        if name in _AS_IT or name in _AS_THIS:
            result = self._lambda(node, [this]) if name in _AS_IT else self._lambda(node, None, receiver)
            return result if name in ("let", "use", "run", "with") else this
        if name in _VISITING and receiver:
            result = self._lambda(node, ["!"] * name.endswith("Indexed") + [f"{receiver} [*"])
            if name.startswith("map"):
                return self.assuming(callee, self.generic("!List", [result]))
        elif name == "lazy":
            return self.generic("!Lazy", [self._lambda(node, None)])
        else:
            self._expected(node, f"{callee} ~last")
        return f"{callee} ()"

    def _expected(self, node: Node, function: str) -> None:
        function = f"|{self.listed([function])}"
        count = len(children(child_of(node, "lambda_parameters"))) or 1
        self._lambda(node, [f"{function} ~{n}" for n in range(count)], f"{function} ~{RECEIVER}")

    def on_lambda_literal(self, node: Node) -> str:
        return self.generic("!()", [self._lambda(node, [UNKNOWN], UNKNOWN)])

    def _lambda(self, node: Node, given: list[str] | None, receiver: str | None = None) -> str:
        """Gives its result. Without `given` it has no parameter, so `it` is that of a lambda around it."""
        self.enter_function()
        parameters, result = child_of(node, "lambda_parameters"), UNKNOWN
        if given and not parameters:
            self.scope.names["it"] = given[0], self.uses["=it"]
        for position, each in enumerate(children(parameters)):
            self.bind_variable(each, given[position] if given and position < len(given) else UNKNOWN)
        with self.receiving(receiver):
            for each in children(node)[bool(parameters) :]:
                result = self.visit(each)
        self.leave()
        return result

    def bind_variable(self, node: Node | None, value: str) -> None:
        if node and node.type == "multi_variable_declaration":
            for position, each in enumerate(children(node)):
                self.bind_variable(each, f"{value} ~part{position}")
        elif node:
            written = child_of(node, *TYPES)
            self.bind(child_of(node, "identifier"), self.visit(written) if written else value)

    # Other expressions, and smart casts

    def on_index_expression(self, node: Node) -> str:
        return f"{self.each(node)[0]} []"

    def on_as_expression(self, node: Node) -> str:
        self.field(node, "left")
        return self.field(node, "right")

    def on_binary_expression(self, node: Node) -> str:
        operator, left = node.child_by_field_name("operator"), node.child_by_field_name("left")
        sign, first = operator.type if operator else "", self.visit(left)
        self.enter()
        if sign in ("&&", "||"):
            self._cast(left, sign == "&&")
        second = self.field(node, "right")
        self.leave()
        return self.either([first, second]) if sign == "?:" else UNKNOWN

    def on_return_expression(self, node: Node) -> str:
        label = node.child_by_field_name("label")
        for each in children(node)[bool(label) :]:
            self.visit(each)
        return NOTHING

    on_throw_expression = on_return_expression

    def on_block(self, node: Node) -> str:
        self.enter()
        result = self.last(node)
        self.leave()
        return result

    def _cast(self, condition: Node | None, holds: bool) -> None:
        for variable, written in _tests(condition, holds):
            self.narrow(variable, self.visit(written))

    def on_if_expression(self, node: Node) -> str:
        self.visit(condition := node.child_by_field_name("condition"))
        branches, results = [each for each in children(node) if each != condition], []
        for position, branch in enumerate(branches):
            self.enter()
            self._cast(condition, not position)
            results.append(self.visit(branch))
            self.leave()
        if results[:1] == [NOTHING] and self.scope.prefix is None:
            self._cast(condition, False)
        return self.either(results)

    def on_when_expression(self, node: Node) -> str:
        self.enter()
        subject, results = children(child_of(node, "when_subject")), []
        variable = subject[-1] if subject else None
        value = self.visit(variable)
        if len(subject) > 1:
            self.bind_variable(subject[-2], value)
            variable = child_of(subject[-2], "identifier")
        for entry in (each for each in children(node) if each.type == "when_entry"):
            self.enter()
            conditions = entry.children_by_field_name("condition")
            terms = [self.last(each) if each.type == "type_test" else self.visit(each) for each in conditions]
            if len(conditions) == 1 and variable and conditions[0].children[:1]:
                if conditions[0].children[0].type == "is":
                    self.narrow(variable, terms[0])
            elif len(conditions) == 1:
                self._cast(conditions[0], True)
            results += [self.visit(each) for each in children(entry)[len(conditions) :]]
            self.leave()
        self.leave()
        return self.either(results)

    def on_for_statement(self, node: Node) -> str:
        parts = [each for each in children(node) if each.type not in ("label", "annotation")]
        if len(parts) < 2:
            return self.descend(node)
        self.enter()
        self.bind_variable(parts[0], f"{self.visit(parts[1])} [*")
        for each in parts[2:]:
            self.visit(each)
        self.leave()
        return UNKNOWN

    def on_try_expression(self, node: Node) -> str:
        return next(iter(self.each(node)), UNKNOWN)

    def on_catch_block(self, node: Node) -> str:
        self.enter()
        self.bind_variable(node, UNKNOWN)
        self.visit(child_of(node, "block"))
        self.leave()
        return UNKNOWN


def _tests(condition: Node | None, holds: bool) -> Iterator[tuple[Node, Node]]:
    """The variables whose types are known where a condition holds, or where it fails."""
    if condition is None:
        return
    left, right = condition.child_by_field_name("left"), condition.child_by_field_name("right")
    signs = {each.type for each in condition.children}
    if condition.type == "parenthesized_expression":
        yield from _tests(condition.named_child(0), holds)
    elif left and right and ("is" if holds else "!is") in signs:
        yield left, right
    elif ("&&" if holds else "||") in signs:
        yield from _tests(left, holds)
        yield from _tests(right, holds)
