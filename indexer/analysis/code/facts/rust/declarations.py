"""Rust's items. Those of an inline module `a::b` have paths such as `a/b:name`, and a macro is `macro:name`.

A `mod` is a variable whose value is the module. Each `impl` is an extension, and its trait is its base.
"""

import re

from tree_sitter import Node

from indexer.analysis.code.facts import table
from indexer.analysis.code.facts.rust.expressions import RustExpressions
from indexer.analysis.code.facts.table import Declared
from indexer.analysis.code.facts.terms import NOTHING, UNKNOWN, last_name
from indexer.analysis.code.facts.walker import Scope, child_of, children

_PATH = re.compile(r'\bpath\s*=\s*"([^"\s|]+)"')
_ITEMS = ("function_item", "struct_item", "enum_item", "trait_item", "type_item", "const_item", "static_item")
_NO_POSITION = 99  # of an impl's parameter that is not an argument of its type


class Rust(RustExpressions):
    language = "rust"

    def __init__(self, path: str, text: bytes) -> None:
        super().__init__(path, text)
        self.facts.namespaces.extend(["", "mod", "macro"])
        self._traits: dict[str, str] = {}  # of impls, by their paths
        self._originals: dict[str, str] = {}

    def on_block(self, node: Node) -> str:
        """Its items and imports are in scope from its start."""
        self.enter()
        for each in children(node):
            if each.type == "use_declaration":
                self.visit(each)
            elif each.type in _ITEMS and (name := each.child_by_field_name("name")):
                term = f"#{self.name(name)}@{name.start_byte}"
                self.scope.names[self.name(name)] = term, self.uses[term]
        terms = [self.visit(each) for each in children(node) if each.type != "use_declaration"]
        self.leave()
        return terms[-1] if terms else UNKNOWN

    def _item(self, node: Node, kind: str) -> Declared:
        if (name := node.child_by_field_name("name")) is None:
            return Declared("", kind, 0, UNKNOWN)
        declared = self.declare(name, kind, bind=self.scope.prefix is None)
        if trait := self._traits.get(self.scope.owner):
            declared.signature = f"- {table.IMPLEMENTS}{trait}"
        elif not self.scope.owner and not child_of(node, "visibility_modifier"):
            declared.signature = f"- {table.PRIVATE}"
        return declared

    # Modules

    def on_mod_item(self, node: Node) -> str:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None:
            return UNKNOWN
        declared, outer, scope = self._item(node, table.VARIABLE), self.module, self.scope
        inner = f"{outer.replace(':', '/')}{self.name(name).removeprefix('r#')}"
        if body is None:
            paths = self._paths(node, inner)
            declared.term = "@" + "|".join(paths)
            for stem in {each.removesuffix(".rs").removesuffix("/mod").rpartition("/")[2] for each in paths}:
                self.add(f"mod:{stem}", table.VARIABLE, node, declared.term).signature = outer
            return UNKNOWN
        declared.term, self.module = f"0 ~{inner}:", f"{inner}:"
        self.scope = Scope(None, self.module, "", [])
        self.descend(body)
        self.module, self.scope = outer, scope
        return UNKNOWN

    def _paths(self, node: Node, inner: str) -> list[str]:
        """Where its file may be, from this file's folder. Only the build knows which files are crates."""
        attribute, stem = (
            node.prev_named_sibling,
            self.plain(self.path.rpartition("/")[2].removesuffix(".rs")),
        )
        given: list[str] = []
        while attribute and (attribute.type == "attribute_item" or attribute.is_extra):
            given += [] if attribute.is_extra else _PATH.findall(self.name(attribute))
            attribute = attribute.prev_named_sibling
        folders = [""] if stem in ("lib", "main", "mod") else [f"{stem}/", ""]
        return given + [f"{folder}{inner}{end}" for folder in folders for end in (".rs", "/mod.rs")]

    def on_use_declaration(self, node: Node) -> str:
        self._use(node.child_by_field_name("argument"), "", bool(child_of(node, "visibility_modifier")))
        return UNKNOWN

    def _use(self, node: Node | None, base: str, is_public: bool) -> None:
        if node is None:
            return
        if node.type == "use_list":
            for each in children(node):
                self._use(each, base, is_public)
        elif node.type == "scoped_use_list":
            path = node.child_by_field_name("path")
            self._use(
                node.child_by_field_name("list"), self.path_of(path, "/<", base) if path else base, is_public
            )
        elif node.type == "use_wildcard":
            term = self.path_of(parts[0], "/<", base) if (parts := children(node)) else base
            self.bring_all(term or UNKNOWN, self.module + ("" if is_public else table.PRIVATE))
        else:
            alias = node.child_by_field_name("alias")
            path = (alias and node.child_by_field_name("path")) or node
            term = base if path.type == "self" and base else self.path_of(path, "", base)
            self._import(alias or node, self.name(alias) if alias else last_name(term), term, is_public)

    def on_extern_crate_declaration(self, node: Node) -> str:
        if (name := node.child_by_field_name("name")) and (alias := node.child_by_field_name("alias")):
            term = self.free("crate") if self.name(name) == "self" else f"@:: .{self.name(name)}/<"
            self._import(alias, self.name(alias), term, True)
        return UNKNOWN

    def _import(self, node: Node, name: str, term: str, is_public: bool) -> None:
        if name in ("", "_"):
            return
        original = self._originals[name] = last_name(term)
        self.alias(original, name)
        if self.scope.prefix is None:
            path = f"{name}@{node.start_byte}"
            self.scope.names[name] = f"#{path}", self.uses[f"#{path}"]
        else:
            path = self.scope.prefix + name
        self.add(path, table.IMPORT, node, term).signature = "" if is_public else f"- {table.PRIVATE}"

    def on_macro_definition(self, node: Node) -> str:
        """What its rules name is decided where it is used."""
        if name := node.child_by_field_name("name"):
            self.add(f"macro:{self.name(name)}", table.FUNCTION, name)
        return UNKNOWN

    # Types

    def _generics(self, node: Node, positions: list[str] | None = None) -> None:
        parameters = [
            each
            for each in children(node.child_by_field_name("type_parameters"))
            if "lifetime" not in each.type
        ]
        predicates = children(child_of(node, "where_clause"))
        names = [each.child_by_field_name("name") for each in parameters]
        for name in names:
            self.hide(name)
        for position, (parameter, name) in enumerate(zip(parameters, names, strict=True)):
            if name is None:
                continue
            own = [each for each in predicates if self.name(each.children[0]) == self.name(name)]
            bounds = [
                term for each in (parameter, *own) for term in self.bounds(each.child_by_field_name("bounds"))
            ]
            if positions is not None:
                position = positions.index(self.name(name)) if self.name(name) in positions else _NO_POSITION
            self.type_parameter(name, position, self.either(bounds) if bounds else UNKNOWN)

    def on_struct_item(self, node: Node) -> str:
        declared = self._item(node, table.INTERFACE if node.type == "trait_item" else table.CLASS)
        self.enter_type(declared)
        self.scope.names["Self"] = f"#{declared.path} {'$' if node.type == 'trait_item' else '*'}", []
        self._generics(node)
        declared.bases = self.bounds(node.child_by_field_name("bounds"))
        self.field(node, "body")
        self.leave()
        return UNKNOWN

    on_union_item = on_enum_item = on_trait_item = on_struct_item

    def on_enum_variant(self, node: Node) -> str:
        declared = self._item(node, table.VARIABLE)
        declared.term = f"#{self.scope.owner} *"
        self.scope = Scope(self.scope, f"{declared.path}.", self.scope.owner, [])
        self.field(node, "body")
        self.field(node, "value")
        self.leave()
        return UNKNOWN

    def on_ordered_field_declaration_list(self, node: Node) -> str:
        for position, each in enumerate(node.children_by_field_name("type")):
            self.add(f"{self.scope.prefix}{position}", table.VARIABLE, each, self.visit(each))
        return UNKNOWN

    def on_field_declaration(self, node: Node) -> str:
        self._item(node, table.VARIABLE).term = self.field(node, "type")
        self.field(node, "value")
        return UNKNOWN

    on_const_item = on_static_item = on_field_declaration

    def on_type_item(self, node: Node) -> str:
        declared = self._item(node, table.TYPE)
        self.scope = Scope(self.scope, f"{declared.path}.", declared.path, [])
        self._generics(node)
        bounds = self.bounds(node.child_by_field_name("bounds"))
        declared.term = self.either(bounds) if bounds else self.field(node, "type")
        self.leave()
        return UNKNOWN

    on_associated_type = on_type_item

    def on_impl_item(self, node: Node) -> str:
        written = named = node.child_by_field_name("type")
        if written is None or named is None:
            return self.descend(node)
        positions: list[str] = []
        while inner := next(filter(None, map(named.child_by_field_name, ("type", "name", "trait"))), None):
            arguments = children(named.child_by_field_name("type_arguments"))
            positions += [self.name(each) for each in arguments if each.type != "lifetime"]
            named = inner
        name = self.name(named) if named.type.endswith(("identifier", "primitive_type")) else named.type
        declared = self.extend(f"{self._originals.get(name, name)}@{node.start_byte}", named, UNKNOWN)
        self.enter_type(declared)
        self.scope.names["Self"] = f"#{declared.path} *", []
        self._generics(node, positions)
        declared.term = self.visit(written)
        if (trait := node.child_by_field_name("trait")) and not any(
            each.type == "!" for each in node.children
        ):
            declared.bases = [self.visit(trait)]
            self._traits[declared.path] = (
                self._originals.get(own := last_name(declared.bases[0]), own) or UNKNOWN
            )
        self.field(node, "body")
        self.leave()
        return UNKNOWN

    # Functions

    def on_function_item(self, node: Node) -> str:
        declared = self._item(node, table.FUNCTION)
        self.enter_function()
        for each in children(node.child_by_field_name("type_parameters")):
            self.hide(each.child_by_field_name("name"))
        declared.term = self.visit(result) if (result := node.child_by_field_name("return_type")) else "!"
        self._generics(node)
        for each in children(node.child_by_field_name("parameters")):
            pattern = each.child_by_field_name("pattern")
            if each.type == "parameter" and pattern and pattern.type != "self":
                self.pattern(pattern, term := self.field(each, "type"))
                declared.parameters.append(term if term.startswith("!()") else UNKNOWN)
            else:
                self.field(each, "type")
        if set(declared.parameters) == {UNKNOWN}:
            declared.parameters.clear()
        self.field(node, "body")
        self.leave()
        return NOTHING

    on_function_signature_item = on_function_item
