"""Scripts, settings, schemas and files that do not parse, as the tools show them."""

import json

import pytest

from indexer.analysis.limits import SETTINGS_BYTES
from tests.support import write

COMPOSE = "services:\n  web:\n    image: shop\n    retries: 3\n  db:\n    image: postgres\n"


def defined(tools, symbol, **arguments):
    found = tools.data("find_symbol_usages", symbol=symbol, **arguments)["definitions"]
    return [(each["file"], each["line"], each["name"]) for each in found]


def test_a_script_without_an_extension_is_source(root, local):
    script = "#!/usr/bin/env python3\ndef rotate_logs():\n    pass\nrotate_logs()\n"
    write(root, {"bin/rotate": script, "bin/notes": script.partition("\n")[2]})
    tools = local(root)
    assert [each["file"] for each in tools.data("search_code", query="rotate logs")["results"]][:1] == [
        "bin/rotate"
    ]
    assert defined(tools, "rotate_logs") == [("bin/rotate", 2, "rotate_logs")]
    calls = tools.data("find_symbol_usages", symbol="rotate_logs", kind="call")["usages"]
    assert [(each["file"], each["line"]) for each in calls] == [("bin/rotate", 4)]

    write(root, {"bin/rotate": "#!/bin/bash\n\nrotate_logs() { :; }\n"})
    assert defined(tools, "rotate_logs") == [("bin/rotate", 3, "rotate_logs")]


def test_a_function_of_a_component_is_called_from_its_script_and_its_markup(root, local):
    source = "<script>\nfunction total() {}\ntotal()\n</script>\n<p>The total (net)</p>\n<b>{total()}</b>\n"
    write(root, {"Cart.svelte": source})
    tools = local(root)
    assert defined(tools, "total") == [("Cart.svelte", 2, "total")]
    usages = tools.data("find_symbol_usages", symbol="total")["usages"]
    assert {each["line"]: each["kind"] for each in usages} == {3: "call", 6: "call", 5: "string"}


def test_a_key_is_found_and_read_by_its_path(root, local):
    write(root, {"compose.yaml": COMPOSE})
    tools = local(root)
    assert defined(tools, "db.image") == [("compose.yaml", 6, "services.db.image")]
    assert [each["line"] for each in tools.data("find_symbol_usages", symbol="db.image")["usages"]] == [3]
    assert tools.data("read_file_snippet", symbol="services.db")["content"] == "  db:\n    image: postgres"
    assert len(tools.data("get_file_outline", path="compose.yaml")["symbols"]) == 6


def test_keys_give_way_to_code(root, local):
    many = {f"locales/{n}.json": '{"form": {"label": "A"}}' for n in range(21)}
    write(root, many | {"compose.yaml": COMPOSE, "z.py": "def retries():\n    pass\n"})
    tools = local(root)
    assert defined(tools, "retries") == [("z.py", 1, "retries")]
    assert defined(tools, "retries", file_glob="*.yaml") == [("compose.yaml", 4, "services.web.retries")]
    assert (len(defined(tools, "label")), len(defined(tools, "form.label"))) == (0, 21)
    assert tools.data("search_code", query="image")["results"] == []
    assert [each["file"] for each in tools.data("get_file_outline", path=".")["symbols"]] == ["z.py"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("package-lock.json", '{"quokka": 1}'),
        ("pnpm-lock.yaml", "quokka: 1\n"),
        ("rows.json", '\n[{"quokka": 1}]'),
        ("large.json", json.dumps({"quokka": "x " * (SETTINGS_BYTES // 2)})),
    ],
    ids=["npm", "pnpm", "array", "large"],
)
def test_lock_files_and_data_have_no_keys(root, local, path, text):
    write(root, {path: text})
    tools = local(root)
    assert defined(tools, "quokka") == []
    assert "large data" in tools.data("get_file_outline", path=path)["hint"]


def test_a_column_is_defined_where_it_is_created_or_added(root, local):
    write(
        root, {"1.sql": "CREATE TABLE `user` (\n  `id` int\n);\n", "2.sql": "ALTER TABLE user ADD age int;\n"}
    )
    tools = local(root)
    assert defined(tools, "user.id") + defined(tools, "age") == [
        ("1.sql", 2, "user.id"),
        ("2.sql", 1, "user.age"),
    ]


def test_a_file_that_is_parsed_in_part_says_so_until_it_is_mended(root, local):
    write(root, {"a.go": "package a\n\nfunc Good() {}\n\nfunc ( Lost {{\n", "b.go": "package a\n"})
    tools = local(root)
    tools.data("search_code", query="good")
    outline = tools.data("get_file_outline", path="a.go")
    assert [each["name"] for each in outline["symbols"]] == ["Good"]
    assert "Line 5 could not be parsed" in outline["hint"]
    assert "Line 5" in tools.error("read_file_snippet", path="a.go", symbol="Lost")["message"]
    assert "a.go:5" in tools.error("read_file_snippet", symbol="Lost")["message"]
    assert "a.go:5" in tools.data("find_symbol_usages", symbol="Lost")["hint"]
    assert "1 file: a.go:5" in tools.data("index_status")["hint"]
    assert "Line 5" in tools.data("index_status", path="a.go")["hint"]

    write(root, {"a.go": "package a\n\nfunc Good() {}\n"})
    assert not tools.data("get_file_outline", path="a.go").get("hint")
    assert not tools.data("index_status").get("hint")


def test_a_file_that_is_not_parsed_at_all_is_not_said_to_define_nothing(root, local):
    write(root, {"a.kt": "class { ) fun\n"})
    hint = local(root).data("get_file_outline", path="a.kt")["hint"]
    assert "could not be parsed" in hint
    assert "defines nothing" not in hint


def test_a_compact_outline_of_large_settings_keeps_their_upper_keys(root, local):
    replies = {str(code): {"content": {"schema": {"type": "x"}}} for code in range(200, 220)}
    write(root, {"api.json": json.dumps({"paths": {f"/p{n}": replies for n in range(40)}}, indent=1)})
    data = local(root, answers="compact").data("get_file_outline", path="api.json")
    assert "/p39" in json.dumps(data["symbols"])
    assert "deepest keys" in data["hint"]


MANIFESTS = """\
kind: Ingress
metadata:
  annotations:
    kubernetes.io/ingress.class: nginx
spec:
  rules:
    - host: a
---
kind: Service
metadata:
  name: web
"""


def test_a_compact_outline_keeps_documents_apart_and_dotted_keys_whole(root, local):
    write(root, {"web.yaml": MANIFESTS})
    tools = local(root, answers="compact")
    assert tools.data("get_file_outline", path="web.yaml")["symbols"]["web.yaml"] == [
        "1: kind: Ingress",
        "2-4: metadata",
        "3-4:  annotations (kubernetes.io/ingress.class 4)",
        "5-7: spec",
        "6-7:  rules (host 7)",
        "9: kind: Service",
        "10-11: metadata (name 11)",
    ]
    assert tools.data("get_file_outline", path="web.yaml::rules")["symbols"]["web.yaml"] == [
        "6-7: spec.rules (host 7)"
    ]


def test_a_key_is_found_as_people_spell_it(root, local):
    api = "paths:\n  /pets:\n    get: 1\n  /old/pets:\n    get: 2\n"
    write(
        root,
        {"web.yaml": MANIFESTS, "api.yaml": api, "package.json": '{"dependencies": {"@types/node": "1"}}'},
    )
    tools = local(root)
    for symbol, place in {
        "kubernetes.io/ingress.class": ("web.yaml", 4),
        "metadata.annotations.kubernetes.io/ingress.class": ("web.yaml", 4),
        ".spec.rules[0].host": ("web.yaml", 7),
        "rules[].host": ("web.yaml", 7),
        "paths./pets.get": ("api.yaml", 3),
        "@types/node": ("package.json", 1),
        "dependencies.@types/node": ("package.json", 1),
    }.items():
        assert [each[:2] for each in defined(tools, symbol)] == [place], symbol


def test_a_table_is_read_with_its_subtables(root, local):
    tables = "[tool.ruff]\nfix = true\n\n[tool.ruff.lint]\npreview = true"
    write(root, {"pyproject.toml": tables + "\n\n# Types.\n[tool.mypy]\n"})
    assert local(root).data("read_file_snippet", symbol="tool.ruff")["content"] == tables


def test_a_compact_outline_names_what_is_all_that_a_file_has(root, local):
    labels = json.dumps({"label": {f"k{n}": "" for n in range(250)}}, indent=0)
    write(root, {"en.json": labels, "variables.tf": "".join(f'variable "k{n}" {{}}\n' for n in range(250))})
    tools = local(root, answers="compact")
    for path in ("en.json", "variables.tf"):
        assert "k249" in json.dumps(tools.data("get_file_outline", path=path)["symbols"])
    write(root, {"variables.tf": "".join(f'variable "k{n}" {{}}\n' for n in range(2500))})
    assert tools.data("get_file_outline", path="variables.tf")["next_cursor"]


def test_terraform_names_are_resolved_in_their_folder(root, local):
    main = """\
variable "name" {}
variable "name-prefix" {}
resource "aws_vpc" "main" {
  name = "${var.name-prefix}"
  tags = { a = local.name }
  id   = "${var.name}-x"
}
module "db" {
  name = aws_vpc.main[0].id
}
output "url" { value = module.db[0].url }
"""
    write(root, {"main.tf": main, "db/main.tf": 'variable "name" {}\noutput "url" { value = var.name }\n'})
    write(root, {"other/main.tf": "locals { a = aws_vpc.main.id }\n"})
    tools = local(root)

    def usages(symbol):
        found = tools.data("find_symbol_usages", symbol=symbol)["usages"]
        return [(each["file"], each["line"], each["certainty"]) for each in found]

    assert sorted(usages("var.name")) == [
        ("db/main.tf", 2, "resolved"),
        ("main.tf", 6, "resolved"),
        ("main.tf", 9, "possible"),
    ]
    assert usages("var.name-prefix") == [("main.tf", 4, "resolved")]
    assert usages("aws_vpc.main") == [("main.tf", 9, "resolved")]
    assert usages("output.url") == [("main.tf", 11, "possible")]
