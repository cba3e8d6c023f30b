import json
import subprocess

import pytest

from tests.support import write


@pytest.fixture(autouse=True)
def work_tree(root, kartoteka, monkeypatch):
    files = ["top.py", "src [1]/a.py", "src [1]/lib/b.py", "lib/c.py", "build/out.py"]
    write(root, dict.fromkeys(files, "def needle(): pass\n") | {".gitignore": "build/\n"})
    subprocess.run(["git", "init", "-q", root], check=True)
    monkeypatch.chdir(root / "src [1]")


@pytest.mark.parametrize(
    ("args", "files"),
    [
        ([], ["a.py", "lib/b.py"]),
        (["lib"], ["lib/b.py"]),
        (["-g", "lib/*.py"], ["lib/b.py"]),
        (["-g", "!lib/**"], ["a.py"]),
        (["../lib"], ["../lib/c.py"]),
        ([".."], ["../lib/c.py", "a.py", "lib/b.py", "../top.py"]),
        (["--root", "../lib"], ["c.py"]),
    ],
)
def test_paths_and_globs_start_at_the_current_folder(kartoteka, args, files):
    assert kartoteka("search", "-l", "needle", *args).stdout.splitlines() == files


def test_a_subfolder_uses_the_work_trees_index(kartoteka, root):
    data = json.loads(kartoteka("status", "--json", "--why", "a.py").stdout)["data"]
    assert (data["roots"], data["files"], data["path"]["indexed"]) == ([str(root)], 5, True)


def test_other_queries_keep_to_the_subfolder_too(kartoteka):
    lines = kartoteka("symbol", "needle").stdout.splitlines()
    assert [line.split(":")[0] for line in lines] == ["a.py", "lib/b.py"]
    assert kartoteka("outline", "a.py").stdout.startswith("a.py:1: def needle()")
    assert "Only src [1]/ was searched" in kartoteka("docs", "needle").stderr


def test_an_ignored_subfolder_is_a_project_of_its_own(kartoteka, root, monkeypatch):
    monkeypatch.chdir(root / "build")
    assert kartoteka("search", "-l", "needle").stdout == "out.py\n"


def test_a_home_folder_under_git_is_not_the_project(kartoteka, root, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(root))
    assert json.loads(kartoteka("status", "--json").stdout)["data"]["roots"] == [str(root / "src [1]")]
