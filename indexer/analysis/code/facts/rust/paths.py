"""Rust's paths, types and patterns, also as they stand among the tokens of a macro's arguments.

`0 ~a/b:` is the file's inline module `a::b`. A name's suffix chooses among Rust's namespaces: `/<` for a
type or a module, `/*` for a function, `/!` for a macro.
"""

from tree_sitter import Node

from indexer.analysis.code.facts.terms import TUPLE, UNKNOWN, last_name, words
from indexer.analysis.code.facts.walker import Walker, children

# If they are the standard library's, they stand for what they point to.
POINTERS = words(
    "Arc Box Cow Future Lazy LazyCell LazyLock ManuallyDrop MutexGuard Pin Rc Ref RefMut "
    "RwLockReadGuard RwLockWriteGuard"
)
_ROOTS = ("crate", "self", "super")
_ALSO_NAMES = ("default", "primitive_type", "union")  # tokens that the grammar takes for keywords
_MARKERS = ("Copy", "Send", "Sized", "Sync", "Unpin")


class RustPaths(Walker):
    module = ""  # the prefix of the paths in the inline module that is being read

    def free(self, name: str) -> str:
        return f"0 ~{self.module} :{name}"

    @property
    def own_type(self) -> str:
        return (self.lookup("Self") or (UNKNOWN,))[0]

    def form_of(self, node: Node) -> str:
        """Of a value. Variants, tuple structs and constants start with a capital."""
        return "" if self.name(node)[:1].isupper() else "/*"

    def path_of(self, node: Node | None, form: str | None, base: str = "") -> str:
        """`form` is the suffix of its last name, or None for that of a value."""
        if node is None:
            return base or "@::"
        if node.type in ("scoped_identifier", "scoped_type_identifier"):
            head = self.path_of(node.child_by_field_name("path"), "/<", base)
            return self.path_of(node.child_by_field_name("name"), form, head)
        if not node.type.endswith("identifier") and node.type not in _ROOTS + _ALSO_NAMES:
            return self.visit(node)
        name, form = self.name(node), self.form_of(node) if form is None else form
        if name in _ROOTS:
            return f"{base} .{name}" if base else self.free(name)
        if base:
            return self.member(base, node, form)
        if name == "Self":
            return self.own_type
        local = self.lookup(name)
        # A variable does not hide a module or a macro of its name.
        is_item = local and local[0].startswith(f"#{name}@") and " " not in local[0]
        if local and (is_item or form not in ("/<", "/!") or name[:1].isupper()):
            return self.read(node)
        return self.use(self.free(name + form), node)

    def on_identifier(self, node: Node) -> str:
        return self.path_of(node, None)

    on_scoped_identifier = on_identifier

    def on_self(self, node: Node) -> str:
        return self.own_type

    # Types

    def on_type_identifier(self, node: Node) -> str:
        term = self.path_of(node, "/<")
        return term if self.name(node) == "Self" else f"{term} *"

    on_scoped_type_identifier = on_type_identifier

    def on_primitive_type(self, node: Node) -> str:
        return f"!{self.name(node)}"

    def on_generic_type(self, node: Node) -> str:
        term = f"{self.path_of(node.child_by_field_name('type'), '/<')} *"
        written = children(node.child_by_field_name("type_arguments"))
        arguments, name = [self.visit(each) for each in written if each.type != "lifetime"], last_name(term)
        term = self.generic(term, arguments[:1] if name == "Result" else arguments)
        return f"{term} ~&" if name in POINTERS else term

    on_generic_type_with_turbofish = on_generic_type

    def on_array_type(self, node: Node) -> str:
        self.field(node, "length")
        return self.generic("!array_type", [self.field(node, "element")])

    def on_tuple_type(self, node: Node) -> str:
        return self.generic(f"!{TUPLE}", self.each(node))

    on_tuple_expression = on_tuple_type

    def on_function_type(self, node: Node) -> str:
        parameters = self.each(node.child_by_field_name("parameters"))
        return self.generic("!()", [self.field(node, "return_type"), *parameters])

    def on_qualified_type(self, node: Node) -> str:
        trait, term = self.field(node, "alias"), self.field(node, "type")
        return trait if term.startswith(UNKNOWN) else term

    def bounds(self, node: Node | None) -> list[str]:
        terms = [
            self.visit(each)
            for each in children(node)
            if each.type not in ("lifetime", "removed_trait_bound")
        ]
        return [term for term in terms if last_name(term) not in _MARKERS]

    def on_bounded_type(self, node: Node) -> str:
        return self.either(self.bounds(node) or [UNKNOWN])

    # Patterns

    def pattern(self, node: Node | None, value: str) -> None:
        if node is None or node.type in ("mutable_specifier", "remaining_field_pattern"):
            return
        parts = children(node)
        match node.type:
            case "identifier" | "shorthand_field_identifier" if not self.name(node)[:1].isupper():
                self.bind(node, value)
            case "tuple_pattern":
                self._positions(parts, value)
            case "tuple_struct_pattern":
                named = self.path_of(parts[0], "")
                if (name := self.name(parts[0])) in ("Some", "Ok", "Err"):
                    self.pattern(
                        parts[-1] if parts[1:] else None, UNKNOWN if name == "Err" else f"{value} [0"
                    )
                else:
                    self._positions(parts[1:], named)
            case "struct_pattern":
                named = self.path_of(parts[0], "")
                for each in parts[1:]:
                    if key := each.child_by_field_name("name"):
                        is_short = key.type == "shorthand_field_identifier"
                        inner = key if is_short else each.child_by_field_name("pattern")
                        self.pattern(inner, self.member(named, key))
            case "slice_pattern" | "captured_pattern":
                for each in parts:
                    self.pattern(each, UNKNOWN)
            case "ref_pattern" | "mut_pattern" | "reference_pattern" | "or_pattern":
                for each in parts:
                    self.pattern(each, value)
            case _:
                self.visit(node)

    def _positions(self, parts: list[Node], value: str) -> None:
        """Of a tuple's pattern. A `_` is no named node, so the commas are counted."""
        position: int | None = 0
        for each in parts[0].parent.children if parts and parts[0].parent else ():
            if each.type == "," and position is not None:
                position += 1
            elif each.type == "remaining_field_pattern":
                position = None
            elif each in parts:
                self.pattern(each, UNKNOWN if position is None else f"{value} .{position}")

    # Macros

    def on_macro_invocation(self, node: Node) -> str:
        written = node.child_by_field_name("macro")
        name = written and (written.child_by_field_name("name") or written)
        if name is None or self.name(name).startswith("quote"):
            return UNKNOWN
        self.use(self.free(f"{self.name(name)}/!"), name)
        term = self.visit(node.children[-1])
        if self.name(name) == "vec":
            return self.generic("!Vec", [term])
        return (
            "0"
            if self.name(name) in ("panic", "todo", "unimplemented", "unreachable")
            else "!String"
            if self.name(name) == "format"
            else UNKNOWN
        )

    def on_token_tree(self, node: Node) -> str:
        """Chains of names are read as expressions. Gives the last one, if it is all there is."""
        self.enter()
        tokens = [each for each in node.children if not each.is_extra]
        kinds = ["", *("identifier" if each.type in _ALSO_NAMES else each.type for each in tokens), "", ""]
        term, is_binding, is_chain = UNKNOWN, False, True
        for place, token in enumerate(tokens[1:-1], 1):
            before, kind, after = kinds[place : place + 3]
            if kind == "token_tree":
                self.visit(token)
                is_call = self.name(token)[0] == "(" and before == "identifier"
                term = f"{term} ()" if is_call else UNKNOWN
            elif (
                kind == "identifier"
                and (is_binding or before in ("let", "for"))
                and before not in (":", "::")
                and not self.name(token)[0].isupper()
            ):
                written = tokens[place + 2] if after == ":" and kinds[place + 3] == "identifier" else None
                self.bind(
                    token,
                    f"{self.dotted(self.name(written))} *"
                    if written and kinds[place + 4] in ",|="
                    else UNKNOWN,
                )
            elif kind in ("identifier", *_ROOTS):
                term = self._token(token, before, tokens[place + 1 : place + 3], term)
            elif kind == "?":
                term = f"{term} [0"
            elif kind not in (".", "::"):
                is_opening = kind == "|" and not is_binding and before in ("(", ",", "=", "move")
                is_binding = is_opening or kind == "let" or (is_binding and kind not in ("|", "=", ";"))
                term, is_chain = UNKNOWN, False
        self.leave()
        return term if is_chain else UNKNOWN

    def _token(self, token: Node, before: str, following: list[Node], term: str) -> str:
        after, name = "".join(self.name(each)[:2] for each in following), self.name(token)
        is_call = after.startswith(("(", "::<"))
        if before == ".":
            return self.member(term, token, "/*" if is_call else "")
        if after.startswith("!") and not after.startswith("!="):
            self.use(self.free(f"{name}/!"), token)
            return UNKNOWN
        form = "/<" if after.startswith("::") and not (is_call and name.islower()) else None
        if before == "::":
            return self.path_of(token, form, term)
        if name == "self" and form is None:
            return self.own_type
        is_key = after.startswith((":", "=")) and not after.startswith(("::", "==", "=>"))
        is_known = form or is_call or name[0].isupper() or self.lookup(name)
        return self.path_of(token, form) if is_known and not is_key and before != "fn" else UNKNOWN
