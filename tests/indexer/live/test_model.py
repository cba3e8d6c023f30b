"""Random file operations, restarts and kills, checked against a plain scan and a rebuilt index."""

import itertools
import json
import os
import random
import shutil

import pytest

from indexer.sources.worktree.tiers import order_key
from kartoteka.system import replace_file
from tests.support import Client, Local, stop_engines, write

SEEDS = int(os.environ.get("KARTOTEKA_TEST_SEEDS", "2"))
WORDS = ["alpha", "beta", "gamma", "delta", "омега", "сигма"]
FOLDERS = ["", "src/", "src/deep/", "docs/", "tests/", "build/"]


def content(rng, path):
    words = rng.choices(WORDS, k=8)
    if path.endswith(".md"):
        return f"# {words[0]}\n\n{' '.join(words[1:5])}\n\n## {words[5]}\n\n{words[6]} {rng.random()}\n"
    return f"def {words[0]}():\n    # {words[1]} {rng.random()}\n    return {words[2]}({words[3]})\n"


def change(rng, root, outside):
    files = sorted(path for path in root.rglob("*.*") if path.is_file() and path.name != ".gitignore")
    folders = sorted(path for path in root.rglob("*") if path.is_dir())
    name = f"{rng.choice(FOLDERS)}f{rng.randrange(8)}{rng.choice(['.py', '.md'])}"
    free = root / f"moved{rng.randrange(10**6)}"
    match rng.choice(["write"] * 4 + ["edit", "edit", "delete", "rename", "folder", "out", "in", "ignore"]):
        case "edit" if files:
            path = rng.choice(files)
            path.write_bytes(content(rng, path.name).encode())
        case "delete" if files:
            rng.choice(files).unlink()
        case "rename" if files:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            replace_file(rng.choice(files), root / name)
        case "folder" if folders:
            rng.choice(folders).rename(free)
        case "out" if folders:
            shutil.move(rng.choice(folders), outside / free.name)
        case "in" if any(outside.iterdir()):
            min(outside.iterdir()).rename(free)
        case "ignore":
            write(root, {".gitignore": rng.choice(["", "build/\n"])})
        case _:
            write(root, {name: content(rng, name)})


def plain_scan(root, word):
    ignoring = (root / ".gitignore").exists() and (root / ".gitignore").read_text()
    paths = [path.relative_to(root) for path in root.rglob("*") if path.is_file()]
    kept = sorted((p.as_posix() for p in paths if not (ignoring and "build" in p.parts)), key=order_key)
    return [
        (path, number)
        for path in kept
        for number, line in enumerate((root / path).read_text("utf-8").splitlines(), 1)
        if word in line
    ]


def answers(tools, word):
    return [
        tools.call("list_project_files"),
        tools.call("search_in_files", query=word, max_results=5),
        tools.call("find_symbol_usages", symbol=word),
        tools.call("find_symbol_usages", symbol=word, kind="callee", depth=2),
        tools.call("search_code", query=word),
        tools.call("get_file_outline", path="."),
        tools.call("get_file_outline"),
        tools.call("read_file_snippet", symbol=word),
        tools.call("read_file_snippet", path='File "/srv/src/f1.py", line 2'),
        tools.call("search_in_files", query=f"def {word}", path="src", after=1),
        tools.call("search_docs", query=f"{word} beta"),
        tools.call("get_doc_context", topic=word),
    ]


def check_references(rng, root, *servers):
    """One of three links is changed: an import, a base or a return type. The model follows them."""
    links = {
        "names": "from linked.types import {} as Base\n",
        "bases": "from linked import names, types\nclass Child({}): pass\n",
        "makers": "from linked.bases import *\ndef make() -> {}: ...\n",
    }
    choices = {"names": ["A", "B"], "bases": ["names.Base", "types.A"], "makers": ["Child", "types.B"]}
    classes = "class A:\n    def go(self): pass\nclass B:\n    def go(self): pass\n"
    chosen = {name: rng.choice(own) for name, own in choices.items()}
    write(root / "linked", {"types.py": classes, "use.py": "from .makers import make\nmake().go()\n"})
    write(root / "linked", {f"{name}.py": links[name].format(chosen[name]) for name in links})
    for name in [*links, *links]:
        chosen[name] = rng.choice(choices[name])
        write(root / "linked", {f"{name}.py": links[name].format(chosen[name])})
        made = chosen["makers"].replace("Child", chosen["bases"]).replace("names.Base", chosen["names"])[-1]
        for server, owner in itertools.product(servers, "AB"):
            found = server.data("find_symbol_usages", symbol=f"{owner}.go", path="linked")
            # In both shapes of an answer, only a possible usage brings that word.
            listed = json.dumps([found["usages"], *found])
            assert ("linked/use.py" in listed, "possible" in listed) == (owner == made, False)
    shutil.rmtree(root / "linked")


@pytest.mark.parametrize("seed", range(SEEDS))
def test_index_follows_random_changes(seed, root, tmp_path, monkeypatch, private_home):
    rng = random.Random(seed)
    outside = tmp_path / "outside"
    outside.mkdir()
    monkeypatch.setenv("KARTOTEKA_ANSWERS", ("full", "compact")[seed % 2])
    process, twin = Client(root), Local(root)  # two servers on one index
    try:
        for step in range(14):
            for _ in range(rng.choice([1, 1, 2, 6])):
                change(rng, root, outside)
            if step % 12 == 7:
                stop_engines(private_home)
                change(rng, root, outside)
            if rng.random() < 0.2:
                twin.project.save()
            if rng.random() < 0.15:
                twin.close()
                change(rng, root, outside)
                twin = Local(root)
            if step % 6 == 1:
                check_references(random.Random(f"{seed} {step}"), root, process, twin)
            word = rng.choice(WORDS)
            assert process.grep(word) == twin.grep(word) == plain_scan(root, word)
            rebuilt = Local(root, watch=False, index_dir=tmp_path / f"fresh{step}")
            try:
                assert answers(process, word) == answers(twin, word) == answers(rebuilt, word)
            finally:
                rebuilt.close()
    finally:
        process.close()
        twin.close()
