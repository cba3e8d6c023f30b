"""The files, definitions, affected lines and tests of an answer."""

import hashlib
import json
import os
import random
import sys

import pytest
from click.testing import CliRunner

from indexer.engine import impact
from server.cli.main import cli
from server.tools.answers import ANSWER_CHARS
from tests.server.changes.git_kit import SHOP, branched, commit, edit, git, statuses, symbols, uses
from tests.support import write

LONG = "".join(f"def step_{number}():\n    return {number}\n\n\n" for number in range(9))


def test_a_save_shows_with_its_callers_and_the_tests_that_reach_it(root, local):
    tools = local(branched(root, SHOP))
    assert statuses(tools) == {}
    edit(root, "shop/cart.py", "return amount", "return amount * 2")
    assert tools.data("get_changes") == {
        "base": "main",
        "files": [{"file": "shop/cart.py", "status": "modified", "symbols": ["tax"]}],
        "affected": [
            {"file": "shop/cart.py", "line": 3, "symbol": "tax", "within": "Cart.total", "change": "body"}
        ],
        "tests": ["tests/test_pay.py"],
        "next_cursor": None,
    }
    edit(root, "shop/cart.py", "total(self)", "total(self, rate)")
    edit(root, "tests/test_other.py", "    owed()", "    assert not owed()")
    assert uses(tools)[0] == ("shop/pay.py", 5, "Cart.total", "signature")
    assert tools.data("get_changes")["tests"] == ["tests/test_other.py", "tests/test_pay.py"]
    commit(root, {})
    assert (len(statuses(tools)), statuses(tools, base="HEAD")) == (2, {})
    git(root, "checkout", "-q", "main")
    assert statuses(tools) == {}


def test_only_the_innermost_definitions_whose_own_lines_differ_are_changed(root, local):
    old = "class A:\n    x = 1\n\n    def f(self):\n        pass\n\n    def g(self):\n        pass\n\n\n"
    new = "class A:\n    x = 2\n\n    def g(self):\n        pass\n\n"
    new += "    @cache\n    def f(self):\n        pass\n"
    go = "package a\n\n// Run runs.\nfunc Run() {}\n\nfunc main() { Run() }\n"
    user = 'def doc():\n    """Old."""\n\n\ndoc()\n'
    files = {"a.py": old + "def gone(): pass\n", "a.go": go, "b.py": user, "c.json": '{\n"a": 1\n}\n'}
    tools = local(branched(root, files))
    write(root, {"a.py": new + "\n    def h(self):\n        pass\n", "a.go": go.replace("runs", "starts")})
    write(root, {"b.py": user.replace("Old", "New"), "c.json": '{\n"a": 1,\n"b": {\n"c": 2\n}\n}\n'})
    assert symbols(tools) == {
        "a.go": ["Run"],
        "a.py": ["A.x", "A.f", "A.h", "gone"],
        "b.py": ["doc"],
        "c.json": ["b"],
    }
    data = tools.data("get_changes")
    assert (data["files"][1]["added"], data["files"][1]["removed"]) == (["A.h"], ["gone"])
    assert (data["affected"], data["hint"]) == ([], "Only comments changed in Run, doc.")


def test_tests_are_reached_through_fixtures_classes_and_code_outside_definitions(root, local):
    files = {"tests/conftest.py": "from shop.cart import tax\n@pytest.fixture\ndef levy():\n    tax(1)\n"}
    files["tests/deep/test_levy.py"] = "def test_it(levy):\n    assert levy\n"
    files["tests/test_cart.py"] = "from shop.cart import Cart\ndef test_it():\n    str(Cart())\n"
    tools = local(branched(root, SHOP | files))
    edit(root, "shop/cart.py", "return amount", "return 2")
    assert set(tools.data("get_changes")["tests"]) == {"tests/test_pay.py", *files} - {"tests/conftest.py"}
    git(root, "checkout", "-q", ".")
    edit(root, "shop/other.py", "class Bill", '"""Bills."""\n\nclass Bill')
    assert tools.data("get_changes")["tests"] == []
    edit(root, "shop/other.py", "class Bill", "register()\n\nclass Bill")
    assert tools.data("get_changes")["tests"] == ["tests/test_other.py"]
    git(root, "checkout", "-q", ".")
    for head, expected in {
        "import os\nfrom shop.cart import Cart": [],
        "from shop.cart import Cart\nregister()": ["tests/test_pay.py"],
        "from shop.other import Bill as Cart": ["tests/test_pay.py"],
    }.items():
        text = SHOP["shop/pay.py"].replace("from shop.cart import Cart", head)
        write(root, {"shop/pay.py": text + "def unused(): pass\n"})
        assert tools.data("get_changes")["tests"] == expected


def test_commas_the_order_of_fields_and_new_keys(root, local):
    versions = {
        "tuple.py": ("a = 1\n", "a = 1,\n", ["a"]),
        "fields.py": ("class P:\n x: int\n y: int\n", "class P:\n y: int\n x: int\n", ["P"]),
        "more.rs": ("enum E {\nA\n}\n", "enum E {\nA,\nB\n}\n", ["E.B"]),
        "order.rs": ("enum E {\nA,\nB\n}\n", "enum E {\nB,\nA\n}\n", ["E"]),
        "nested.yaml": ("a:\n  b: 1\n", "a:\n  c:\n    d: 2\n  b: 1\n", ["a.c"]),
        "adopted.toml": ("[a]\nx = 1\ny = 2\n", "[a]\nx = 1\n[b]\ny = 2\n", ["b", "a.y"]),
        "and_a_value.yaml": ("a: 1\n", "a: 2\nb: 1\n", ["a", "b"]),
        "was_unread.yaml": (b"\0\0\0\1", "a: 1\n", []),
    }
    branched(root, {path: old for path, (old, _, _) in versions.items()})
    write(root, {path: new for path, (_, new, _) in versions.items()})
    assert symbols(local(root)) == {path: names for path, (_, _, names) in versions.items()}


REMOVALS = {
    "python": (SHOP, "shop/cart.py", "def total", "def sum", [("shop/pay.py", 5)]),
    "same file": (SHOP, "shop/cart.py", "def tax", "def levy", [("shop/cart.py", 3)]),
    "go": (
        {"a.go": "package a\nfunc Old() {}\n", "b.go": "package a\nfunc f() { Old() }\n"}
        | {"c/c.go": "package c\nfunc Old() {}\nfunc f() { Old() }\n"},
        *("a.go", "Old", "New", [("b.go", 2)]),
    ),
    "typescript": (
        {"a.ts": "export function old() {}\n", "b.ts": "import { old as o } from './a'\no()\n"},
        *("a.ts", "old", "fresh", [("b.ts", 1), ("b.ts", 2)]),
    ),
    "java": (
        {"A.java": "class A {\n void old() {}\n void f() { old(); }\n}\n"}
        | {"B.java": "class B {\n void f(A a) { a.old(); }\n}\n"},
        *("A.java", "void old", "void fresh", [("A.java", 3), ("B.java", 2)]),
    ),
    "an export": (
        {"a.ts": "export function old() {}\n", "b.ts": "import { old } from './a'\n"},
        *("a.ts", "export ", "", [("b.ts", 1)]),
    ),
    "an import": (SHOP, "shop/pay.py", "from shop.cart import Cart", "", [("shop/pay.py", 5)]),
    "replaced by a library's": (
        SHOP,
        "shop/cart.py",
        "def tax(amount):",
        "from lib import tax\ndef f():",
        [],
    ),
    "rust": (
        {"src/a.rs": "pub fn old() {}\n", "src/lib.rs": "mod a;\nfn f() { a::old(); }\n"},
        *("src/a.rs", "old", "fresh", [("src/lib.rs", 2)]),
    ),
    "c": (
        {"a.c": "int old(void) { return 1; }\n", "b.c": "int f(void) { return old(); }\n"},
        *("a.c", "old", "fresh", [("b.c", 1)]),
    ),
}


@pytest.mark.parametrize("case", REMOVALS)
def test_lines_that_still_use_a_removed_definition_are_named(root, local, case):
    files, path, old, new, expected = REMOVALS[case]
    edit(branched(root, files), path, old, new)
    assert [(file, line) for file, line, _, change in uses(local(root)) if change == "removed"] == expected


def test_a_call_that_fits_no_overload_any_more_is_affected(root, local):
    edit(branched(root, REMOVALS["java"][0]), "A.java", "void old()", "void old(int times)")
    assert uses(local(root)) == [("A.java", 3, "A.old", "signature"), ("B.java", 2, "A.old", "signature")]


def test_a_moved_file_or_definition_breaks_only_those_who_name_its_old_place(root, local):
    tools = local(branched(root, SHOP))
    git(root, "mv", "shop/pay.py", "shop/till.py")
    assert statuses(tools) == {"shop/till.py": "renamed"}
    assert uses(tools) == [("tests/test_pay.py", line, "checkout", "removed") for line in (1, 5)]
    assert tools.data("get_changes")["tests"] == ["tests/test_pay.py"]
    write(root, {"shop/pay.py": "from shop.till import checkout\n"})
    assert "removed" not in {change for *_, change in uses(tools)}
    (root / "shop/cart.py").unlink()
    assert symbols(tools)["shop/cart.py"] == ["Cart", "Cart.total", "Cart.clear", "tax"]
    assert ("shop/till.py", 5, "Cart.total", "removed") in uses(tools)


def test_path_keeps_to_its_changes_and_still_finds_their_callers(root, local):
    edit(branched(root, SHOP), "shop/cart.py", "tax(1)", "tax(2)")
    (root / "tests/test_other.py").unlink()
    tools = local(root)
    assert statuses(tools, path="shop") == {"shop/cart.py": "modified"}
    assert uses(tools, path="shop/cart.py") == [("shop/pay.py", 5, "Cart.total", "body")]
    assert statuses(tools, path="tests/test_other.py") == {"tests/test_other.py": "deleted"}
    assert statuses(tools, path="shop/pay.py") == {}
    assert tools.error("get_changes", path="shpo")["code"] == "not_found"


def test_of_several_roots_the_one_with_no_commit_is_named(root, local):
    branched(root / "old", SHOP)
    git(root, "init", "new")
    data = local(roots_in=root).data("get_changes")
    assert (data["base"], data["hint"]) == ("main", "There is no commit yet in new/, so every file is new.")


def test_a_syntax_error_removes_nothing(root, local):
    edit(branched(root, SHOP), "shop/cart.py", "return tax(1)", "return tax((1")
    data = local(root).data("get_changes")
    assert "removed" not in data["files"][0]
    assert "syntax error" in data["hint"]


def test_staged_untracked_renamed_binary_and_oddly_named_files(root, local):
    odd = "a b/ё'[x].py" if sys.platform == "win32" else 'a b/ё"\t\n[x]*.py'
    files = {"old.py": LONG, "a.bin": b"\0\0\0\1", "b.bin": b"\0\0\0\2", "c.bin": b"\0\0\0\3", odd: "x = 1\n"}
    branched(root, files | {"huge.py": "#" * 3000, "same.py": "#" * 3000, "part": "p"})
    commit(root, {"old.py": None, "new.py": LONG.replace("return 3", "return 33"), "part": None})
    write(root, {"staged.py": "", "part/inner.txt": "i"})
    git(root, "add", "staged.py")
    write(root, {"a.bin": b"\0\0\0\4", odd: "x = 2\n", "huge.py": "!" * 3000, "same.py": "#" * 3000})
    (root / "b.bin").rename(root / "d.bin")
    rows = local(root, max_file_size="2KB").data("get_changes")["files"]
    assert {row["file"]: (row["status"], row.get("old_file"), row["symbols"]) for row in rows} == {
        "new.py": ("renamed", "old.py", ["step_3"]),
        "d.bin": ("renamed", "b.bin", []),
        odd: ("modified", None, ["x"]),
        **dict.fromkeys(["staged.py", "part/inner.txt"], ("added", None, [])),
        **dict.fromkeys(["a.bin", "huge.py"], ("modified", None, [])),
        "part": ("deleted", None, []),
    }


def test_line_ends_encodings_and_large_file_pointers_are_no_change_of_their_own(root, local):
    text, large = "def привет():\n    return 'один два три'\n\n\ndef g():\n    return 1\n", b"\0\0\0large"
    digest = hashlib.sha256(large).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 8\n"
    forms = {"crlf.py": text.replace("\n", "\r\n").encode(), "wide.py": text.encode("utf-16")}
    forms |= {"legacy.py": text.encode("cp1251"), "bom.py": text.encode("utf-8-sig")}
    branched(root, forms | {"auto.py": text, "large.bin": pointer})
    write(root, forms | {"auto.py": forms["crlf.py"], "large.bin": large})
    tools = local(root, encoding="cp1251")
    assert statuses(tools) == {}
    write(root, {name: (root / name).read_bytes().replace(b"1\r", b"2\r") for name in ("crlf.py", "auto.py")})
    for name, encoding in {"wide.py": "utf-16", "legacy.py": "cp1251", "bom.py": "utf-8-sig"}.items():
        write(root, {name: text.replace("1", "2").encode(encoding)})
    assert symbols(tools) == {name: ["g"] for name in [*forms, "auto.py"]}


@pytest.mark.skipif(sys.platform != "linux", reason="modes, and names that are not UTF-8")
def test_a_new_mode_and_a_name_that_is_not_utf_8(root, local):
    tools = local(branched(root, {"run.sh": "f() { :; }\n", os.fsdecode(b"caf\xe9.py"): "x = 1\n"}))
    assert statuses(tools) == {}
    (root / "run.sh").chmod(0o755)
    (root / os.fsdecode(b"caf\xe9.py")).unlink()
    assert tools.data("get_changes")["files"] == [
        {"file": "caf%E9.py", "status": "deleted", "symbols": ["x"]},
        {"file": "run.sh", "status": "modified", "symbols": [], "executable": True},
    ]


@pytest.mark.parametrize("answers", ["full", "compact"])
def test_pages_fit_and_hold_every_row_once(root, local, answers):
    users = {f"users_{n}/user.py": "from lib import f\nf()\n" for n in range(60)}
    branched(root, users | {"lib.py": "def f(): pass\n"})
    names = [f"notes/{number}_{'of_the_day_' * 9}/note.txt" for number in range(80)]
    write(root, dict.fromkeys(names, "x") | {"lib.py": "def f(): return 1\n"})
    write(root, {"many.py": "".join(f"a_rather_long_name_of_{number}_x = 1\n" for number in range(200))})
    tools, pages = local(root, answers=answers), []
    while not pages or pages[-1]["data"].get("next_cursor"):
        pages.append(tools.call("get_changes", cursor=(pages and pages[-1]["data"]["next_cursor"]) or None))
    texts = [json.dumps(page, ensure_ascii=False, separators=(",", ":")) for page in pages]
    assert max(map(len, texts)) <= ANSWER_CHARS < sum(map(len, texts))
    assert all("".join(texts).count(f'"{name}"') == 1 for name in [*names, *users])
    assert all("".join(texts).count(f"name_of_{number}_x") == 1 for number in range(200))
    assert all(word in texts[0] for word in ("lib.py", "users_0/user.py", "more", "On later pages"))


def test_out_of_time_the_files_are_still_listed(root, local, monkeypatch):
    edit(branched(root, SHOP), "shop/cart.py", "return amount", "return 'not compared before'")
    tools = local(root)
    with monkeypatch.context() as patch:
        patch.setattr(impact, "_EDITS_SHARE", 0.0)
        data = tools.data("get_changes")
    assert (data["files"][0]["symbols"], "symbols" in data["incomplete"]) == ([], True)
    assert symbols(tools) == {"shop/cart.py": ["tax"]}


def test_compact_form_and_command(root, local, monkeypatch):
    branched(root, SHOP | {f"po/{name}.json": '{\n"a": 1\n}' for name in ("de", "fr")})
    edit(root, "shop/cart.py", "def total", "def sum")
    write(root, {f"po/{name}.json": '{\n"a": 2\n}' for name in ("de", "fr")})
    assert local(root, answers="compact").data("get_changes") == {
        "base": "main",
        "files": {"modified": ["shop/cart.py: Cart.{+sum,-total}", "po/{de,fr}.json: a"]},
        "affected": {"shop/pay.py": ["5: checkout uses Cart.total  [gone]"]},
        "tests": ["tests/test_pay.py"],
    }
    monkeypatch.chdir(root / "shop")
    done = CliRunner().invoke(cli, ["changes"])
    assert done.exit_code == 0
    assert "  modified  cart.py: Cart.{+sum,-total}\n" in done.stdout
    assert "  pay.py:5: checkout uses Cart.total  [gone]\n" in done.stdout
    assert CliRunner().invoke(cli, ["changes", "main", "--tests"]).stdout == "../tests/test_pay.py\n"


@pytest.mark.parametrize("seed", range(int(os.environ.get("KARTOTEKA_TEST_SEEDS", "1"))))
def test_an_index_updated_step_by_step_answers_as_a_new_one_and_as_git(root, local, tmp_path, seed):
    rng, tools = random.Random(seed), local(branched(root, SHOP))
    for step in range(10):
        path = rng.choice(sorted(SHOP))
        if rng.random() < 0.25:
            (root / path).unlink(missing_ok=True)
        else:
            write(root, {path: SHOP[path].replace(rng.choice(["total", "tax", "return", "no"]), f"x{step}")})
        git(root, *rng.choice([["add", "-A"], ["commit", "-qam", "A step"], ["status"]]), check=False)
        found = set(statuses(tools))
        git(root, "add", "-N", ".")
        assert found == set(git(root, "diff", "--name-only", "main").split())
    assert tools.call("get_changes") == local(root, index_dir=tmp_path / "new").call("get_changes")
