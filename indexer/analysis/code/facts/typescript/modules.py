"""Imports and exports, of ECMAScript's modules and of CommonJS.

What a module offers is declared under `export:NAME`. A default export has any name where it is imported,
so its uses are also filed under the name of its module: `/cart` for `cart.ts` and for `cart/index.ts`.
"""

import posixpath

from tree_sitter import Node

from indexer.analysis.code.facts import table
from indexer.analysis.code.facts.terms import DEFAULT, EXPORT, GLOBAL, UNKNOWN, WHOLE, last_name
from indexer.analysis.code.facts.typescript.expressions import TypeScriptExpressions
from indexer.analysis.code.facts.walker import child_of, children


def default_name(path: str) -> str:
    folder, name = posixpath.split(path)
    stem = name.partition(".")[0]
    return "/" + (posixpath.basename(folder).partition(".")[0] if stem in ("index", "") else stem)


class TypeScriptModules(TypeScriptExpressions):
    def __init__(self, path: str, text: bytes) -> None:
        super().__init__(path, text)
        self.facts.namespaces.append(GLOBAL)

    def is_module(self) -> None:
        self.facts.namespaces.clear()

    def original(self, term: str) -> str:
        """The name under which the uses of what a term names are filed."""
        module, _, last = term.rpartition(" ")
        if last not in (f".{DEFAULT}", f".{WHOLE}") or not module.startswith("@"):
            return last_name(term)
        spec = module[1:]
        is_relative = spec.startswith(".")
        return default_name(
            posixpath.normpath(posixpath.join(self.path, "..", spec)) if is_relative else spec
        )

    def take(self, node: Node, term: str) -> None:
        """Binds an imported name."""
        self.bring(node, term, self.original(term) or self.name(node))
        self.facts.spellings[term].add(self.name(node))

    def on_import_statement(self, node: Node) -> str:
        self.is_module()
        clause = child_of(node, "import_clause", "import_require_clause")
        module = self.module((clause and child_of(clause, "string")) or node.child_by_field_name("source"))
        for part in children(clause):
            if part.type == "identifier" and clause:
                term = f"{module} .{DEFAULT if clause.type == 'import_clause' else WHOLE}"
                self.take(part, self.use(term, part))
            elif part.type == "namespace_import" and (name := child_of(part, "identifier")):
                self.take(name, module)
            elif part.type == "named_imports":
                for name, alias in _specifiers(part):
                    self.take(alias, self._offered(module, name))
        return UNKNOWN

    def _offered(self, module: str, name: Node) -> str:
        term = self.use(f"{module} .{self.plain(self.name(name))}", name)
        self.facts.spellings[term].add(self.original(term))
        return term

    def on_export_statement(self, node: Node) -> str:
        if self.scope is not self.top:
            return self.descend(node)
        self.is_module()
        source, marks = node.child_by_field_name("source"), {child.type for child in node.children}
        if clause := child_of(node, "export_clause"):
            for name, alias in _specifiers(clause):
                term = self._offered(self.module(source), name) if source else self.read(name)
                self.export(self.plain(self.name(alias)), alias, term)
        elif source and (namespace := child_of(node, "namespace_export")):
            self.export(self.name(namespace).split()[-1], namespace, self.module(source))
        elif source:
            self.bring_all(self.module(source))
        elif node.child_by_field_name("declaration"):
            self._export_declared(node, DEFAULT in marks)
        else:
            self.export(DEFAULT if DEFAULT in marks else WHOLE, node, self.last(node))
        return UNKNOWN

    def _export_declared(self, node: Node, is_default: bool) -> None:
        first = len(self.facts.declarations)
        self.descend(node)
        for path in dict.fromkeys(each.path for each in self.facts.declarations[first:]):
            if "." not in path and "@" not in path:
                self.export(DEFAULT if is_default else path, node, f"#{path}")

    def export(self, name: str, node: Node, term: str) -> None:
        self.add(EXPORT + name, table.IMPORT, node, term)
        self.alias(self.original(term), default_name(self.path) if name in (DEFAULT, WHOLE) else name)


def _specifiers(node: Node) -> list[tuple[Node, Node]]:
    """Each name with its alias, or twice."""
    names = ((each.child_by_field_name("name"), each.child_by_field_name("alias")) for each in children(node))
    return [(name, alias or name) for name, alias in names if name]
