import pytest

from indexer.search.symbols.symbol import Symbol
from tests.support import write

SHAPES = {
    "shapes.py": """class Shape:
    def area(self): return unit()
    def show(self): return self.area()
class Square(Shape):
    def area(self): return 4
class Tile(Square): pass
class Field:
    def area(self): return 9
def unit(): return 1
""",
    "use.py": """from shapes import Field, Tile
def paint(): return Tile().show()
def main(thing):
    Field().area()
    thing.area()
    return paint()
""",
}


def rows(tools, symbol, *fields, **options):
    found = tools.pages("find_symbol_usages", "usages", symbol=symbol, **options)
    return [tuple(each.get(field) for field in fields) for each in found]


def test_a_method_tells_its_overrides_and_what_is_left_out(root, local):
    write(root, SHAPES)
    data = local(root).data("find_symbol_usages", symbol="Shape.area")
    assert [(each["file"], each["line"], each["kind"], each["certainty"]) for each in data["usages"]] == [
        ("shapes.py", 3, "call", "resolved"),
        ("shapes.py", 5, "implementation", "resolved"),
        ("use.py", 5, "call", "possible"),
    ]
    assert (data["overrides"], data["left_out"], "possible" in data) == (1, 1, False)


def test_a_subclass_names_what_it_inherits_and_a_field_is_found(root, local):
    write(root, SHAPES | {"pen.py": "class Pen:\n    def __init__(self):\n        self.ink = 1\nPen().ink\n"})
    tools = local(root)
    for symbol, name in {"Tile.area": "Square.area", "Tile.show": "Shape.show", "Pen.ink": "Pen.ink"}.items():
        assert [each["name"] for each in tools.data("find_symbol_usages", symbol=symbol)["definitions"]] == [
            name
        ]
    assert rows(tools, "Pen.ink", "line") == [(3,), (4,)]
    assert rows(tools, "Pen.__init__", "line", "certainty", kind="call") == [(4, "resolved")]


def test_a_scope_narrows_the_list_and_not_the_resolution(root, local):
    write(root, {"lib/a.py": "class A:\n    def go(self): pass\nclass B:\n    def go(self): pass\n"})
    write(root, {"app/use.py": "from lib.a import A, B\nA().go()\nB().go()\n"})
    assert rows(local(root), "A.go", "line", "certainty", path="app") == [(2, "resolved")]


def test_many_possible_uses_come_likeliest_first_and_are_summed_up(root, local):
    write(root, {"lib/store.py": "class SessionStore:\n    def save(self): pass\n"})
    write(root, {"a.py": "def f(form):\n" + "    form.save()\n" * 70, "z.py": "def g(r): r.session.save()\n"})
    tools = local(root)
    data = tools.data("find_symbol_usages", symbol="SessionStore.save")
    assert data["usages"][0]["file"] == "z.py"
    assert (data["possible"], data["possible_by_receiver"]) == (71, {"form": 70, "r.session": 1})
    assert len(set(rows(tools, "SessionStore.save", "file", "line"))) == 71


@pytest.mark.parametrize("size", [1, 50])
def test_depth_follows_callers_and_callees(root, local, size):
    write(root, SHAPES)
    tools, fields = local(root), ("within", "certainty", "depth", "via")
    assert rows(tools, "unit", *fields, kind="call", depth=4, max_results=size) == [
        ("Shape.area", "resolved", None, None),
        ("Shape.show", "resolved", 2, "Shape.area"),
        ("paint", "resolved", 3, "Shape.show"),
        ("main", "resolved", 4, "paint"),
        ("main", "possible", 2, "Shape.area"),
    ]
    assert rows(tools, "paint", *fields, kind="callee", depth=3, max_results=size) == [
        ("Shape.show", "resolved", None, None),
        ("Tile", "resolved", None, None),
        ("Shape.area", "resolved", 2, "Shape.show"),
        ("unit", "resolved", 3, "Shape.area"),
    ]
    assert (
        tools.error("find_symbol_usages", symbol="unit", kind="import", depth=2)["code"] == "invalid_argument"
    )


def test_chains_are_followed_in_a_language_without_facts(root, local):
    write(root, {"a.c": "int low(void) { return low(); }\nint mid(void) { return low(); }\n"})
    write(root, {"b.c": "int top(void) { return mid(); }\n"})
    tools = local(root)
    assert rows(tools, "low", "within", kind="call", depth=5) == [("low",), ("mid",), ("top",)]
    assert rows(tools, "top", "within", kind="callee", depth=5) == [("mid",), ("low",)]


def test_the_subclasses_of_a_librarys_class_are_found(root, local):
    write(
        root, {"e.py": "class Bad(ValueError): pass\nclass Worse(Bad): pass\nclass Other(KeyError): pass\n"}
    )
    assert rows(local(root), "ValueError", "within", kind="implementation") == [("Bad",), ("Worse",)]


def test_an_edit_to_one_file_changes_the_answer_about_another(root, local):
    classes = "class A:\n    def go(self): pass\nclass B:\n    def go(self): pass\n"
    write(root, {"lib.py": classes, "use.py": "from middle import thing\nthing().go()\n"})
    tools = local(root)
    for middle in (
        "from lib import {} as thing",
        "import lib\nclass thing(lib.{}): pass",
        "from lib import *\ndef thing() -> {}: ...",
    ):
        for own, other in ("AB", "BA"):
            write(root, {"middle.py": middle.format(own)})
            assert rows(tools, f"{own}.go", "file", "certainty") == [("use.py", "resolved")]
            assert rows(tools, f"{other}.go", "file") == []


def test_an_edit_to_tsconfig_changes_what_an_import_means(root, local):
    write(root, {"a/x.ts": "export function go() {}", "b/x.ts": "export function go() {}"})
    write(root, {"use.ts": "import { go } from 'it/x'\ngo()\n"})
    tools = local(root)
    for folder in "ab":
        write(root, {"tsconfig.json": f'{{"compilerOptions": {{"paths": {{"it/*": ["./{folder}/*"]}}}}}}'})
        assert rows(tools, f"{folder}.x.go", "line", "certainty") == [(1, "resolved"), (2, "resolved")]
    assert rows(tools, "a.x.go", "line") == []
    for broken in (
        '{"compilerOptions": ',
        "[]",
        '{"extends": ["./tsconfig.json", 3], "compilerOptions": {"paths": 1}}',
    ):
        write(root, {"tsconfig.json": broken})
        assert rows(tools, "a.x.go", "line", "certainty") == [(1, "possible"), (2, "possible")]


CYCLES = {
    "a.py": "from b import *\nfrom b import B, x\nclass A(B):\n"
    "    def go(self): return self.go().go()\nx.go()\n",
    "b.py": "from a import *\nfrom a import A, x\nclass B(A):\n    __call__ = A()\n"
    "B().go(); B()().go(); y.go()\n",
    "a.ts": "export * from './b'\nexport type P = typeof Q\ntype Q = typeof P\n"
    "export class C<T extends T> { go(p: P, t: T) { p.go(); t.go() } }\n",
    "b.ts": "export * from './a'\nimport { none, C } from './a'\nclass D extends D {}\n"
    "new D().go(); none.go()\n",
    "A.java": "class A extends A.B { class B extends A { void go() { go(); } } }",
    "a.go": "package a\ntype A struct{ *B }\ntype B struct{ *A }\ntype I interface{ I; go2() }\n"
    "func (a A) go2() { a.B.A.go2() }\n",
    "long.py": "class C0:\n    def go(self): pass\n"
    + "".join(f"class C{n + 1}(C{n}): pass\n" for n in range(300))
    + "x = C300()\n"
    + "x = x()\n" * 2000
    + "x"
    + ".go()" * 2000,
}


def test_cycles_end_and_the_order_of_questions_changes_no_answer(root, local, tmp_path):
    write(root, CYCLES)
    calls = [
        {"symbol": symbol, "kind": kind, "depth": 5 if kind in ("call", "callee") else 1}
        for symbol in ("A.go", "B.go", "C.go", "go", "A", "B", "I", "I.go2", "x")
        for kind in (None, "call", "callee", "implementation")
    ]
    forwards, backwards = local(root), local(root, index_dir=tmp_path / "other")
    answers = [forwards.data("find_symbol_usages", **call) for call in calls]
    assert answers == [backwards.data("find_symbol_usages", **call) for call in reversed(calls)][::-1]
    assert ("b.py", 5, "resolved") in rows(forwards, "A.go", "file", "line", "certainty")


def test_a_private_file_resolves_nothing_for_a_reader(root, local):
    write(root, {"corpus/manifest.json": "[]", "lib.py": "class A:\n    def go(self): pass\n"})
    write(root, {"use.py": "from corpus.hush import make\nmake().go()\n"})
    kinds = (None, "implementation")
    without = [local(root).call("find_symbol_usages", symbol="A.go", kind=kind) for kind in kinds]
    write(root, {"corpus/hush.py": "from lib import A\nclass make(A):\n    def go(self): pass\n"})
    assert [local(root).call("find_symbol_usages", symbol="A.go", kind=kind) for kind in kinds] == without
    assert ("use.py", "resolved") in rows(local(root, role="editor"), "A.go", "file", "certainty")


def test_the_map_gives_no_weight_to_a_namesake(root, local):
    write(root, {"lib/filters.py": "def lower(v): pass\ndef escape(v): pass\n"})
    write(root, {f"use{n}.py": "def f(text): return text.lower()\n" for n in range(40)})
    write(root, {"view.py": "from lib.filters import escape as e\ne(1)\n"})
    symbols = local(root).data("get_file_outline", path="lib")["symbols"]
    assert [each["name"] for each in symbols] == ["escape", "lower"]


@pytest.mark.parametrize(
    ("traced", "meant"),
    {
        "A$B.read": "A.B.read",
        "com.app.A$B$1.run": "com.app.A.B.run",
        "A.lambda$read$0": "A.read",
        "A$Companion.make$default": "A.make",
        "A.<init>": "A",
        "p.(*S).Run": "S.Run",
        "example.com/a/p.(*S[...]).Run.func1": "S.Run",
        "example.com/a/p.Run-fm": "p.Run",
        "<app::S as core::Drop>::drop": "app.S.drop",
        "app::S<T>::run::{{closure}}::h0123456789abcdef": "app.S.run",
        "Outer+Inner`1.Get": "Outer.Inner.Get",
        "f.<locals>.g": "f.g",
        "Queue.prototype.push": "Queue.push",
        "$scope.user$": "$scope.user$",
        "A::operator<<": "A.operator<<",
    }.items(),
)
def test_a_name_from_a_stack_trace_is_understood(traced, meant):
    assert str(Symbol.parse(traced)) == meant


def test_a_field_or_an_inherited_method_is_read_by_its_name(root, local):
    feed = "package model\n\ntype Feed struct {\n\tID int\n\tTitle string\n}\n"
    write(root, SHAPES | {"model/feed.go": feed, "client/model.go": feed.replace("model", "client")})
    tools = local(root)
    for symbol in ("model.Feed", "model.Feed.Title"):
        data = tools.data("read_file_snippet", symbol=symbol)
        assert (data["file"], data["start_line"]) == ("model/feed.go", 3)
    assert "model/feed.go:5 Feed.Title" in tools.data("read_file_snippet", symbol="Title")["hint"]
    assert "Feed.Title" in tools.data("find_symbol_usages", symbol="Title")["hint"]
    assert "def show" in tools.data("read_file_snippet", symbol="Tile.show")["content"]
