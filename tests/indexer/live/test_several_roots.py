import json
import os
import shutil
import unicodedata

import pytest

from indexer.errors import KartotekaError
from tests.support import remove_watched_folder, wait_until, write


def library(word):
    rows = [
        {"id": name, "title": name, "url": f"/{name}", "file": f"{name}.md", "public": name == "guide"}
        for name in ("guide", "plans")
    ]
    return {
        "corpus/manifest.json": json.dumps(rows),
        "corpus/guide.md": f"# Guide\n\nAbout the {word}.\n",
        "corpus/plans.md": f"# Plans\n\nA secret {word}.\n",
    }


@pytest.fixture
def roots(root):
    """One name starts the other, and both hold the same paths."""
    write(root / "api", {"src/main.py": "def handle():\n    return 'needle api'\n"} | library("quokka"))
    write(root / "api-web", {"src/main.py": "handle()  # needle web\n"} | library("wombat"))
    return root / "api", root / "api-web"


BOTH = [("api-web/src/main.py", 1), ("api/src/main.py", 2)]


def test_paths_start_with_the_roots_name_whatever_the_order_of_roots(local, roots):
    for tools in (local(*roots), local(*reversed(roots))):
        assert tools.grep("needle") == tools.grep("needle", max_results=1) == BOTH


@pytest.mark.parametrize(
    ("glob", "found"),
    [("api/**", BOTH[1:]), ("!api/**", BOTH[:1]), ("*.py", BOTH), ("*/src/**", BOTH), ("src/**", [])],
)
def test_file_glob_selects_a_repository(local, roots, glob, found):
    assert local(*roots).grep("needle", file_glob=glob) == found


def test_every_spelling_of_a_path_reaches_its_own_root(local, roots):
    tools, file = local(*roots), roots[1] / "src/main.py"
    spellings = [
        "./api-web/src/main.py",
        "api-web\\src\\main.py",
        "api-web//src/main.py",
        "././api-web/src/main.py",
    ]
    for path in ("api-web/src/main.py", *spellings, str(file), file.as_uri()):
        data = tools.data("read_file_snippet", path=path)
        assert (data["file"], data["content"].strip()) == ("api-web/src/main.py", "handle()  # needle web")


def test_root_with_an_accent_is_found_in_either_unicode_form(local, root, roots):
    name = unicodedata.normalize("NFD", "資料 é")
    write(root / name, {"a.txt": "text\n"})
    tools = local(roots[0], root / name)
    for form in ("NFC", "NFD"):
        path = unicodedata.normalize(form, f"{name}/a.txt")
        assert tools.data("read_file_snippet", path=path)["file"] == f"{name}/a.txt"


def test_path_without_a_roots_name_is_told_the_files_or_the_names(local, roots):
    tools = local(*roots)
    for path, told in (("src/main.py", "api-web/src/main.py, api/src/main.py"), ("a/b.py", "api/, api-web/")):
        error = tools.error("read_file_snippet", path=path)
        assert (error["code"], told in error["message"]) == ("not_found", True)


def test_no_path_leaves_the_roots(local, root, roots):
    write(root, {"other/a.txt": "outside\n"})
    tools = local(*roots)
    for path in ("api/../other/a.txt", "../other/a.txt", "..\\other\\a.txt", str(root / "other/a.txt")):
        assert tools.error("read_file_snippet", path=path)["code"] == "path_outside_project"


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege, and names have no backslash")
def test_link_to_another_roots_private_note_shows_nothing(local, roots):
    (roots[1] / "note.md").symlink_to(roots[0] / "corpus/plans.md")
    write(roots[1], {"odd\\name.txt": "odd\n"})
    tools = local(*roots)
    assert tools.grep("secret") == []
    assert tools.error("read_file_snippet", path="api-web/note.md")["code"] == "path_outside_project"
    assert tools.data("read_file_snippet", path="api-web/odd\\name.txt")["content"].strip() == "odd"


def test_each_root_has_its_own_library(local, roots):
    reader, editor = local(*roots), local(*roots, role="editor")
    assert [row["id"] for row in reader.data("list_documents")["documents"]] == ["api/guide", "api-web/guide"]
    assert "wombat" in reader.data("read_document", id="api-web/guide")["content"]
    assert reader.error("read_document", id="api/plans")["code"] == "not_found"
    assert "secret quokka" in editor.data("read_document", id="api/plans")["content"]
    (roots[0] / "corpus/manifest.json").write_text("[{")
    assert reader.grep("quokka|wombat") == [("api-web/corpus/guide.md", 3)]


def test_named_manifest_leaves_the_other_roots_libraries_guarded(local, roots):
    tools = local(*roots, manifest=roots[1] / "corpus/manifest.json")
    assert tools.grep("secret") == []
    assert len(tools.data("list_documents")["documents"]) == 2


@pytest.mark.parametrize(("tool", "name"), [("search_docs", "expiry.md"), ("search_code", "expiry.py")])
def test_same_text_scores_the_same_in_a_large_root_and_a_small_one(local, root, tool, name):
    text = "# The cache drops an item after an hour\nlifetime = 3600\n"
    write(root / "big", {f"n{n}{name[-3:]}": f"# The cache holds an item\nsize = {n}\n" for n in range(30)})
    for folder in ("big", "small"):
        write(root / folder, {name: text})
    first, second, *_ = local(root / "big", root / "small").data(tool, query="cache item hour")["results"]
    assert {first["file"], second["file"]} == {f"big/{name}", f"small/{name}"}
    assert first["score"] == second["score"]


def test_equal_names_and_nested_roots_are_refused(local, root, roots):
    (root / "fork/api").mkdir(parents=True)
    with pytest.raises(KartotekaError, match="have the same name"):
        local(roots[0], root / "fork/api")
    for nested in ((roots[0], roots[0] / "src"), (roots[0] / "src", roots[0])):
        with pytest.raises(KartotekaError, match="overlap"):
            local(*nested)


def test_root_given_twice_is_one_root(local, roots):
    assert local(roots[0], roots[0] / "src/..").grep("needle") == [("src/main.py", 2)]


@pytest.mark.parametrize("how", ["moved", "deleted"])
def test_root_that_disappears_leaves_the_others_and_is_served_when_back(local, root, roots, how):
    tools, away = local(*roots), root / "away"
    assert tools.grep("needle") == BOTH
    if how == "moved":
        roots[0].rename(away)
    else:
        shutil.copytree(roots[0], away)
        remove_watched_folder(roots[0])
    assert tools.grep("needle") == BOTH[:1]
    tools.wait_ready()
    status = tools.data("index_status")
    assert (status["state"], "api is gone" in status["problems"][0]) == ("degraded", True)
    assert "is gone" in tools.error("read_file_snippet", path="api/src/main.py")["message"]
    away.rename(roots[0])
    assert tools.grep("needle") == BOTH
    assert tools.grep("secret") == []
    write(roots[0], {"src/new.py": "fresh = 1\n"})
    assert tools.grep("fresh") == [("api/src/new.py", 1)]
    wait_until(lambda: tools.data("index_status")["state"] == "ready")


def test_root_shares_its_index_with_a_single_root_server(local, roots):
    several, single = local(*roots), local(roots[1])
    assert several.project.workspaces[1].folder.path == single.project.workspaces[0].folder.path
    write(roots[1], {"new.txt": "fresh\n"})
    assert several.grep("fresh") == [("api-web/new.txt", 1)]
    several.project.save()
    assert single.grep("fresh") == local(roots[1], watch=False).grep("fresh") == [("new.txt", 1)]
