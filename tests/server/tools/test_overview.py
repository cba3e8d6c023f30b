"""`get_file_outline` without a path."""

import json

import pytest

from tests.support import write

README = "<h1>Shop</h1>\n\n[![CI](ci.svg)](ci)\n\n# Shop\n\n[Shop](/) sells things\nto many people.\n"
PACKAGE = {"name": "shop", "version": "1.0", "bin": "./cli.js", "scripts": {"test": "x"}}
PROJECT = {
    "README.md": README,
    "package.json": json.dumps(PACKAGE | {"dependencies": {"react": "1"}}),
    "api/go.mod": "module shop/api\n\nrequire (\n\ta.org/b/pq/v2 v2.0.0\n\ta.org/c v1.0.0 // indirect\n)\n",
    "api/cmd/serve/run.go": "package main\n\nfunc main() {}\n",
    "ml/pyproject.toml": '[project]\nname = "ml"\ndependencies = ["numpy>=2"]\nscripts = {fit = "ml:fit"}\n',
    "web/cart/a.ts": "let a\n" * 50,
    "web/pay/b.ts": "let b\n" * 50,
    "tests/test_a.py": "pass\n",
    "docs/guide.md": "# Guide\n",
}


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_it_says_what_the_project_is_and_where_things_are(root, local, saved):
    write(root, {path: saved(text) for path, text in PROJECT.items()})
    data = local(root).data("get_file_outline")
    assert data["about"] == "Shop sells things to many people."
    assert (data["files"], data["languages"]) == (9, {"typescript": 2, "go": 1, "python": 1})
    assert {"path": "web/", "files": 2, "lines": 100, "languages": ["typescript"], "others": []} in data[
        "folders"
    ]
    assert data["manifests"] == {
        "package.json": "shop 1.0; scripts test; needs react",
        "api/go.mod": "shop/api; needs pq",
        "ml/pyproject.toml": "ml; needs numpy",
    }
    assert data["entry_points"] == ["cli.js", "fit = ml:fit", "api/cmd/serve/run.go"]
    assert (data["tests"], data["docs"]) == ({"tests/test_a.py": 1}, {"README.md": 1, "docs/guide.md": 1})


@pytest.mark.parametrize("text", ["{", "[1", '{"bin": 3, "scripts": 4}', "[project]\ndependencies = 5"])
def test_a_malformed_manifest_is_said_to_be(root, local, text):
    write(root, dict.fromkeys(["package.json", "pyproject.toml"], text))
    assert list(local(root).data("get_file_outline")["manifests"].values()) == ["could not be parsed"] * 2


def test_the_most_imported_of_many_dependencies_are_named(root, local):
    needs = {f"package-{number}": "1" for number in range(60)}
    write(root, {"package.json": json.dumps({"dependencies": needs}), "a.js": "import a from 'package-59'\n"})
    assert local(root).data("get_file_outline")["manifests"]["package.json"].startswith("needs package-59, ")


@pytest.mark.parametrize("answers", ["full", "compact"])
def test_it_stays_small_in_a_wide_project_with_long_names(root, local, answers):
    manifest = json.dumps(
        {"name": "n" * 999, "main": "m" * 999, "scripts": dict.fromkeys(map(str, range(99)))}
    )
    for top in range(20):
        files = {f"{'sub' * 10}{n}/{name}": "x\n" for n in range(6) for name in ("a.py", "a.md", "test_a.py")}
        write(root / f"{'folder' * 10}{top}", files | {"package.json": manifest})
    write(root, {"README.md": "word " * 999})
    envelope = local(root, answers=answers).call("get_file_outline")
    assert len(json.dumps(envelope, ensure_ascii=False)) < 4000 and len(envelope["data"]["folders"]) > 2


def test_each_of_several_roots_is_in_it(root, local):
    write(root, {f"{name}/{path}": text for name in "ab" for path, text in PROJECT.items()})
    data = local(root / "a", root / "b").data("get_file_outline")
    assert {"a/", "b/"} <= {row["path"] for row in data["folders"]} and "b/package.json" in data["manifests"]


def test_an_empty_project_says_so(root, local):
    assert "No file is indexed" in local(root).data("get_file_outline")["hint"]


@pytest.mark.parametrize(
    ("description", "start"), [("A web store", "A web store. Shop sells"), ("Sells things.", "Shop sells")]
)
def test_a_description_comes_first_unless_the_readme_repeats_it(root, local, description, start):
    write(root, {"README.md": README, "package.json": json.dumps({"description": description})})
    assert local(root).data("get_file_outline")["about"].startswith(start)


def test_it_says_when_time_ran_out(root, local, monkeypatch):
    monkeypatch.setattr("indexer.engine.overview._SECONDS", 0)
    write(root, PROJECT)
    assert "entry points may be missing" in local(root).data("get_file_outline")["incomplete"]
