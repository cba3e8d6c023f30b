"""Callees, edits and cycles in Kotlin, C# and Rust."""

import pytest

from tests.support import write

# Each has types A and B with a method `go`, a function that makes an `{}`, and `run`, which calls both.
PROJECTS = {
    "kotlin": {
        "types.kt": "class A { fun go() {} }\nclass B { fun go() {} }\nclass C : D()\nclass D : C()\n",
        "make.kt": "fun make(): {} = TODO()\n",
        "use.kt": "fun run(c: C) {\n  make().go()\n  c.go()\n}\n",
    },
    "csharp": {
        "types.cs": "class A { public void go() {} }\nclass B { public void go() {} }\n"
        "class C : D {}\nclass D : C {}\n",
        "make.cs": "class M { public static {} make() => null; }\n",
        "use.cs": "class U { void run(C c) {\n  M.make().go();\n  c.go();\n} }\n",
    },
    "rust": {
        "types.rs": "pub struct A; impl A { pub fn go(&self) {} }\n"
        "pub struct B; impl B { pub fn go(&self) {} }\n"
        "pub trait C: D {}\npub trait D: C {}\n",
        "make.rs": "pub fn make() -> crate::types::{} { todo!() }\n",
        "lib.rs": "mod make; mod types; fn run(c: &dyn types::C) {\n  make::make().go();\n  c.go();\n}\n",
    },
}


@pytest.mark.parametrize("language", PROJECTS)
def test_callers_and_callees_follow_an_edit_to_a_return_type(language, root, local):
    files = PROJECTS[language]
    types, maker, user = files
    write(root, files)
    tools = local(root)

    def resolved(symbol, kind):
        found = tools.pages("find_symbol_usages", "usages", symbol=symbol, kind=kind)
        return {(each["file"], each["line"]) for each in found if each["certainty"] == "resolved"}

    for line, made, other in ((1, "A", "B"), (2, "B", "A")):
        write(root, {maker: files[maker].replace("{}", made)})
        assert resolved(f"{made}.go", "call") == {(user, 2)}
        assert resolved(f"{other}.go", "call") == set()
        assert resolved("run", "callee") == {(maker, 1), (types, line)}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.rs", "fn char() {}\nfn f() { assert!(char()) }\n"),
        ("a.rs", "fn char<T>() {}\nfn f() { assert!(char::<Vec<u8>>()) }\n"),
        ("a.kt", "fun char() = true\nfun f() = !char()\n"),
        ("a.cs", "class A { int Char() =>\n#if B\n1;\n#else\nChar();\n#endif\n}\n"),
    ],
)
def test_a_call_that_the_grammar_hides_is_a_call(path, text, root, local):
    write(root, {path: text})
    symbol = "Char" if path == "a.cs" else "char"
    assert len(local(root).pages("find_symbol_usages", "usages", symbol=symbol, kind="call")) == 1
