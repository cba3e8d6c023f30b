import os
import shutil
import sys
from pathlib import Path

import pytest

from indexer.sources.worktree.found import SKIP_REASONS, Found
from indexer.sources.worktree.tree import Selection, Tree
from kartoteka.stamps import stamp_of
from tests.indexer.sources.worktree.tree_kit import posix_only, root, write

__all__ = ["root"]


def skips(tree: Tree) -> dict[str, str]:
    found = tree.walk()
    assert {path: tree.look(path) for path in found} == found
    return {path: each.skip for path, each in found.items()}


def test_file_is_found_with_its_stamp_and_size(root: Path) -> None:
    write(root, files={"src/a.py": "abc"})
    assert Tree(root, Selection()).walk() == {"src/a.py": Found(stamp_of(os.lstat(root / "src/a.py")), 3, "")}


def test_secrets_and_large_files_are_skipped_with_a_reason(root: Path) -> None:
    write(root, ".env", ".env.example", ".aws/credentials", files={"big": "x" * 11, "fits": "x" * 10})
    tree = Tree(root, Selection(max_file_size=10))
    assert skips(tree) == {
        ".env": "secret",
        ".env.example": "",
        ".aws/credentials": "secret",
        "big": "too_large",
        "fits": "",
    }
    assert tree.why(".env") == SKIP_REASONS["secret"]
    assert skips(Tree(root / ".aws", Selection())) == {"credentials": "secret"}


@posix_only
def test_links_and_pipes_are_skipped_and_never_followed(root: Path) -> None:
    write(root, "src/a.py", files={"../outside/.gitignore": "b.py", "../outside/b.py": ""})
    for name, target in {"loop": ".", "dangling": "gone", "out": "../outside", "alias": "src"}.items():
        (root / name).symlink_to(target)
    os.mkfifo(root / "pipe")
    tree = Tree(root, Selection())
    links = dict.fromkeys(["loop", "dangling", "out", "alias"], "link")
    assert skips(tree) == {"src/a.py": "", "pipe": "special", **links}
    assert [tree.look(path) for path in ("alias/a.py", "out/b.py", "loop/src/a.py")] == [None] * 3
    assert [tree.walk(path) for path in ("alias", "out", "loop/src")] == [{}] * 3
    assert tree.why("out/b.py") is None


@posix_only
def test_folder_swapped_for_a_link_is_not_followed(root: Path) -> None:
    write(root, "src/a.py")
    tree = Tree(root, Selection())
    tree.walk()
    (root / "src").rename(root.parent / "outside")
    (root / "src").symlink_to("../outside")
    assert tree.look("src/a.py") is None


@pytest.mark.parametrize("path", ["", "src", "gone", "src/a.py/b", "../proj/src/a.py", "src//a.py", "a\0"])
def test_look_finds_nothing_but_files_by_their_own_path(root: Path, path: str) -> None:
    write(root, "src/a.py")
    assert Tree(root, Selection()).look(path) is None


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_name_that_is_not_utf8_is_found_and_can_be_ignored(root: Path) -> None:
    write(root, "caf\udce9.txt", "\udcff.txt", files={".gitignore": b"\xff.txt"})
    assert set(skips(Tree(root, Selection()))) == {"caf\udce9.txt", ".gitignore"}


def test_folder_that_cannot_be_listed_is_an_unreadable_entry(
    root: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    from kartoteka.system import listing

    def refusing(folder: str) -> object:
        # Permissions alone do not stop a superuser, who runs the tests in containers.
        if folder.endswith("locked"):
            raise PermissionError
        return listing(folder)

    monkeypatch.setattr("indexer.sources.worktree.tree.listing", refusing)
    write(root, "locked/a", "b")
    found = Tree(root, Selection()).walk()
    assert {path: each.skip for path, each in found.items()} == {"locked": "unreadable", "b": ""}


def test_missing_root_is_a_problem_until_it_is_back(root: Path) -> None:
    tree = Tree(root, Selection())
    root.rmdir()
    assert tree.walk() == {}
    assert "cannot be listed" in tree.problems[0].message
    write(root, "a")
    assert (set(tree.walk()), tree.problems) == ({"a"}, [])


def test_ignored_folder_is_not_entered(root: Path) -> None:
    write(root, "src/a.js", "node_modules/x/y/a.js", files={".gitignore": "node_modules/"})
    entered: list[str] = []
    tree = Tree(root, Selection())
    tree.walk(enter=entered.append)
    assert tree.walk("node_modules/x", entered.append) == tree.walk("gone", entered.append) == {}
    assert entered == ["", "src"]


def test_what_happens_while_a_folder_is_entered_is_seen(root: Path) -> None:
    write(root, "a/old", "gone/file")

    def enter(folder: str) -> None:
        if folder == "gone":
            shutil.rmtree(root / "gone")
        else:
            write(root / folder, "new", files={".gitignore": ".gitignore\nold" if folder else ".gitignore"})

    assert set(Tree(root, Selection()).walk(enter=enter)) == {"new", "a/new"}


def test_walk_reads_rules_again_and_look_follows(root: Path) -> None:
    write(root, "a/b/x.log")
    tree = Tree(root, Selection())
    assert tree.look("a/b/x.log")
    write(root, files={"a/.gitignore": "*.log"})
    assert set(tree.walk(tree.scope("a/.gitignore"))) == {"a/.gitignore"}
    assert tree.look("a/b/x.log") is None


def test_scope_of_a_rule_file_is_its_folder(root: Path) -> None:
    paths = [".gitignore", "a/.git", "a/b/.gitignore", "a/b.py"]
    assert [Tree(root, Selection()).scope(path) for path in paths] == ["", "a", "a/b", "a/b.py"]


def test_own_files_and_git_data_are_invisible(root: Path) -> None:
    write(root, "index/seg", "var/s.log", "var/s.log.1", "var/s.log.lock", "x/.GIT/config", "y/.git")
    write(root, "index.html", "var/s.logic", "s.log")
    tree = Tree(root, Selection(), [root / "index", root / "var/s.log", root.parent / "s.log"])
    tree.pin(frozenset({"var/s.log", "x/.GIT/config"}))
    assert set(tree.walk()) == {"index.html", "var/s.logic", "s.log"}
    assert [tree.look(path) for path in ("index/seg", "var/s.log.1", "x/.GIT/config")] == [None] * 3


def test_include_narrows_and_exclude_prunes(root: Path) -> None:
    write(root, "src/a.py", "src/a.txt", "src/gen/b.py", "src/a_pb2.py", "src/my_pb2.py", "lib/c.py")
    tree = Tree(root, Selection(include=("src/**/*.py",), exclude=("gen", "*_pb2.py", "!my_*")))
    entered: list[str] = []
    assert set(tree.walk(enter=entered.append)) == {"src/a.py", "src/my_pb2.py"}
    assert entered == ["", "src"]
    assert "--exclude (KARTOTEKA_EXCLUDE) 'gen'" in str(tree.why("src/gen/b.py"))
    assert "--include" in str(tree.why("src/a.txt"))


def test_pinned_file_counts_alone_in_its_ignored_folder(root: Path) -> None:
    write(
        root,
        "corpus/notes.md",
        "corpus/other.md",
        "corpus/x.md",
        "corpus/.env",
        files={".gitignore": "corpus"},
    )
    tree = Tree(root, Selection(exclude=("x.md", ".gitignore")))
    pins = frozenset({"corpus/notes.md", "corpus/x.md", "corpus/.env"})
    assert tree.pin(pins) == pins
    assert tree.pin(pins) == set()
    assert tree.changed_rules() == {"corpus"}
    assert skips(tree) == {"corpus/notes.md": "", "corpus/.env": "secret"}
    assert tree.pin(frozenset()) == pins
    assert (tree.look("corpus/notes.md"), tree.walk()) == (None, {})


def test_ignore_rules_can_be_turned_off(root: Path) -> None:
    write(root, "a", ".git/HEAD", files={".gitignore": "*"})
    assert set(Tree(root, Selection(), ignore_rules=False).walk()) == {"a", ".gitignore"}


def test_why_names_the_rule_whether_or_not_the_path_exists(root: Path) -> None:
    write(root, "web/dist/a.js", files={"web/.gitignore": "# built\ndist/\n"})
    tree = Tree(root, Selection())
    assert "'dist/' on line 2 of web/.gitignore" in str(tree.why("web/dist/a.js"))
    assert tree.why("web/dist/a.js") == tree.why("web/no/dist/such.js") == tree.why("web/dist/")
    assert tree.why("web/no/such.js") is tree.why("") is None


def test_many_changes_list_their_folder_once_where_case_folds(root, monkeypatch) -> None:
    paths = [f"src/{number}.py" for number in range(300)]
    write(root, *paths)
    tree, listed, listdir = Tree(root, Selection()), [], os.listdir
    monkeypatch.setattr("kartoteka.system.FOLDS_CASE", True)
    monkeypatch.setattr(os, "listdir", lambda folder: listed.append(folder) or listdir(folder))
    assert all(map(tree.look, paths))
    assert len(listed) == 2
    write(root, "src/new.py")
    assert tree.look("src/new.py")


def test_source_with_a_nul_in_a_string_is_indexed(root, local) -> None:
    write(root, files={"a.js": 'const SEP = "\0";\nfunction joinKey() {}\n', "b.bin": b"joinKey\0\1\2\0"})
    tools = local(root)
    assert tools.grep("joinKey") == [("a.js", 2)]
    (definition,) = tools.data("find_symbol_usages", symbol="joinKey")["definitions"]
    assert (definition["file"], definition["line"]) == ("a.js", 2)
