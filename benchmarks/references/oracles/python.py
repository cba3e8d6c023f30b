"""What jedi knows of a project, as the rows of ../truth.py. It is slow, so only sampled names are bound."""

import ast
from collections.abc import Callable, Iterator
from pathlib import Path

import jedi

# A guess at a parameter's type from a few of its callers is no truth.
jedi.settings.dynamic_params = False

Row = tuple[str, ...]
_PROPERTIES = ("property", "setter", "deleter")


class Module:
    def __init__(self, project: jedi.Project, path: str):
        self.root, self.path = project.path, path
        text = (self.root / path).read_text(encoding="utf-8-sig")
        self.lines, self.nodes = text.split("\n"), list(ast.walk(ast.parse(text)))
        self.classes = [node for node in self.nodes if isinstance(node, ast.ClassDef)]
        self.callees = [node.func for node in self.nodes if isinstance(node, ast.Call)]
        self.script = lambda: jedi.Script(
            text, path=self.root / path, project=project, environment=jedi.InterpreterEnvironment()
        )

    def methods(self) -> Iterator[Row]:
        for node in self.classes:
            for member in filter(_is_method, node.body):
                yield "method", self._own_id(node), node.name, member.name, ""

    def bindings(self, names: set[str]) -> Iterator[Row]:
        script = self.script()
        for node in self.classes:
            for base in node.bases:
                generic = base.value if isinstance(base, ast.Subscript) else base
                for parent in self._types(script, generic):
                    yield "supertype", self._own_id(node), parent
        for callee in self.callees:
            if (name := _name(callee)) in names:
                yield "call", self.path, str(callee.end_lineno), name, "", *self._bind(script, callee)
        # A bare decorator may be taken for a call or not.
        for node in self.nodes:
            for decorator in getattr(node, "decorator_list", ()):
                if (name := _name(decorator)) in names:
                    yield "call", self.path, str(decorator.end_lineno), name, "", "", ""

    def _bind(self, script: jedi.Script, callee: ast.expr) -> tuple[str, str]:
        targets = self._ask(script.goto, callee, follow_imports=True)
        # A variable may hold a method, and nothing says which.
        if not targets or any(each.type not in ("function", "class") for each in targets):
            return "", ""
        parents = [each.parent() for each in targets]
        owners = [self._id(each) if each.type == "class" else "-" for each in parents]
        receivers = []
        if isinstance(callee, ast.Attribute) and not ast.unparse(callee.value).startswith("super("):
            receivers = self._types(script, callee.value) or owners
        return "|".join(owners), "|".join(receivers)

    def _types(self, script: jedi.Script, node: ast.expr) -> list[str]:
        found = self._ask(script.infer, node)
        return [self._id(each) for each in found if each.type in ("class", "instance")]

    def _ask(self, question: Callable, node: ast.expr, **options) -> list:
        column = len(self.lines[node.end_lineno - 1].encode()[: node.end_col_offset].decode())
        try:
            return question(node.end_lineno, column, **options)
        except Exception:  # jedi fails in many ways on odd code; the call is then counted as unbound
            return []

    def _own_id(self, node: ast.ClassDef) -> str:
        return f"{self.path}:{node.lineno}:{node.name}"

    def _id(self, name) -> str:
        if name.module_path and name.module_path.is_relative_to(self.root):
            return f"{name.module_path.relative_to(self.root).as_posix()}:{name.line}:{name.name}"
        return name.full_name or name.name


def _name(node: ast.expr) -> str | None:
    return getattr(node, "attr", None) or getattr(node, "id", None)


def _is_method(node: ast.stmt) -> bool:
    return (
        isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        and not node.name.endswith("__")
        and not any((_name(each) or "").endswith(_PROPERTIES) for each in node.decorator_list)
    )


def rows(root: Path, files: list[str], choose: Callable[[list[Row], set[str]], set[str]]) -> Iterator[Row]:
    project, modules = jedi.Project(root, added_sys_path=[str(root / "src")]), []
    for path in files:
        try:
            modules.append(Module(project, path))
        except (SyntaxError, UnicodeDecodeError):
            continue
        yield "file", path
    methods = [row for module in modules for row in module.methods()]
    yield from methods
    names = choose(methods, {_name(callee) for module in modules for callee in module.callees})
    for module in modules:
        yield from module.bindings(names)
