import json

import pytest
from click.testing import CliRunner

from server.cli.main import cli
from tests.support import write

SITE = {
    "README.md": "[Install](docs/install.md#windows)\n[Old](docs/setup.md)\n![Logo](logo.png)\n",
    "docs/install.md": "# Install\n[Up](#install) [Site](https://example.org)\n## Windows\n",
    "docs/faq.md": "[Install](install.md) [Typo](install.md#widnows)\n",
    "docs/old/setup.md": "",
    "logo.png": b"\x89PNG\r\n\x1a\n\0\0\0",
}
ROWS = [
    {"id": name, "title": name, "file": f"{name}.md", "public": name == "open"} for name in ("open", "plan")
]
LIBRARY = {
    "corpus/manifest.json": json.dumps(ROWS),
    "corpus/open.md": "[Plan](plan.md)\n",
    "corpus/plan.md": "[[open]] [[gone]]\n",
}


def targets(tools, **arguments):
    return [(row["file"], row["target"]) for row in tools.pages("find_links", "links", **arguments)]


@pytest.fixture
def kartoteka(root, monkeypatch):
    monkeypatch.chdir(root)
    return lambda *args: CliRunner().invoke(cli, args, prog_name="kartoteka", catch_exceptions=False)


def test_each_kind_lists_its_links(root, local):
    write(root, SITE)
    tools, windows = local(root, watch=False), ("README.md", "docs/install.md#windows")
    incoming = [windows, ("docs/faq.md", "install.md"), ("docs/faq.md", "install.md#widnows")]
    outgoing = [("docs/install.md", "#install"), ("docs/install.md", "https://example.org")]
    assert targets(tools, path="docs/install.md", kind="incoming") == incoming
    assert targets(tools, path="docs/install.md", kind="outgoing") == outgoing
    assert targets(tools, path="docs/install.md") == incoming + outgoing
    assert targets(tools, path="docs/install.md#Windows") == [windows]
    assert targets(tools, path="docs", kind="incoming") == [windows]
    assert targets(tools, path="logo.png", kind="incoming") == [("README.md", "logo.png")]
    assert targets(tools, path="docs", kind="broken") == incoming[2:]
    assert [(row["problem"], row["suggestion"]) for row in tools.data("find_links")["links"]] == [
        ("no file", "docs/old/setup.md"),
        ("no anchor", "#windows"),
    ]
    assert tools.data("find_links", path="docs/old/setup.md")["hint"] == "There is no such link in 4 pages."
    assert "docs/faq.md" in tools.error("find_links", path="faq.md")["message"]
    assert tools.error("find_links", path="../x.md")["code"] == "path_outside_project"
    assert tools.error("find_links", kind="private")["code"] == "forbidden"


def test_a_compact_answer_names_each_file_once(root, local):
    write(root, SITE)
    assert local(root, answers="compact", watch=False).data("find_links", path="docs/faq.md") == {
        "links": {
            "docs/faq.md": [
                "1: install.md -> docs/install.md",
                "1: install.md#widnows -> docs/install.md  [no anchor, perhaps #windows]",
            ]
        }
    }


@pytest.mark.parametrize("answers", ["full", "compact"])
def test_pages_fit_and_skip_no_link_when_earlier_ones_are_mended(root, local, answers):
    lines = [f"[a](gone-{n}-a.md) [b](gone-{n}-b.md) [c](gone-{n}-c.md)\n" for n in range(200)]
    write(root, {"a.md": "".join(lines)})
    tools = local(root, answers=answers)
    first = tools.data("find_links")
    assert len(json.dumps(first, separators=(",", ":"))) < 8000
    assert first["total"] == 600
    write(root, {"a.md": "".join(lines[20:])})
    seen, data = json.dumps(first), first
    while cursor := data.get("next_cursor"):
        seen += json.dumps(data := tools.data("find_links", cursor=cursor))
    assert all(f"gone-{n}-{letter}.md" in seen for n in range(200) for letter in "abc")


def test_an_ignored_target_is_told_from_a_missing_one(root, local):
    write(root, {"a.md": "[a](out/a.pdf)\n[b](out/b.pdf)\n", "out/a.pdf": "", ".gitignore": "out/\n"})
    assert [row["problem"] for row in local(root, watch=False).data("find_links")["links"]] == [
        "not indexed",
        "no file",
    ]


def test_no_link_leads_into_another_root(tmp_path, local):
    write(tmp_path, {"one/a.md": "[[b]] [c](c.md)\n", "one/c.md": "", "two/b.md": ""})
    rows = local(tmp_path / "one", tmp_path / "two", watch=False).data("find_links", path="one/a.md")["links"]
    assert [row.get("resolved") for row in rows] == [None, "one/c.md"]


def test_a_library_outside_the_root_is_known_by_ids(root, local):
    write(root.parent, LIBRARY)
    tools = local(root, manifest=root.parent / "corpus/manifest.json", role="editor", watch=False)
    assert (
        targets(tools, path="plan", kind="incoming")
        == targets(tools, kind="private")
        == [("open", "plan.md")]
    )


def test_a_page_past_the_limit_is_named_and_its_anchors_are_not_judged(root, local):
    write(root, {"huge.md": "\n" * 600_000 + "# End\n", "a.md": "[a](huge.md#end)\n"})
    data = local(root, watch=False).data("find_links")
    assert data["links"] == []
    assert "huge.md" in data["hint"]


def test_links_prints_a_line_for_each(kartoteka, root):
    write(root, SITE | {"docs/bell.md": "[a](<\x1b[2J.md>)\n"})
    result = kartoteka("links", "docs/install.md", "--kind", "incoming")
    assert result.stdout.splitlines()[:2] == [
        "README.md:1: docs/install.md#windows",
        "docs/faq.md:1: install.md -> docs/install.md",
    ]
    assert "docs/bell.md:1: \\x1b[2J.md  [no file]" in kartoteka("links").stdout
    assert json.loads(kartoteka("links", "--json").stdout)["data"]["total"] == 3
    assert "cursor does not belong" in kartoteka("links", "--cursor", "x").stderr
    assert (result.exit_code, kartoteka("links", "docs/old").exit_code) == (0, 1)


def test_check_reports_links_only_when_asked(kartoteka, root):
    write(root, LIBRARY)
    assert kartoteka("check").exit_code == 0
    assert json.loads(kartoteka("check", "--json").stdout)["data"]["libraries"][0]["public"] == 1
    result = kartoteka("check", "--links")
    assert result.exit_code == 1
    assert result.stdout.splitlines() == [
        "corpus/plan.md:1: gone  [no file, in a private page]",
        "corpus/open.md:1: plan.md -> corpus/plan.md  [to a private page]",
    ]
    data = json.loads(kartoteka("check", "--links", "--json").stdout)["data"]
    assert (data["ok"], len(data["broken"]), data["private"][0]["target_private"]) == (False, 1, True)
    write(root, {"corpus/open.md": "", "corpus/plan.md": "[[open]]\n"})
    assert kartoteka("check", "--links").exit_code == 0
    assert json.loads(kartoteka("check", "--json", "--root", "gone").stdout)["status"] == "error"
