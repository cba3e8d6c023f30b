import os
import random
import subprocess
import time
from itertools import compress
from pathlib import Path

import pytest

from indexer.errors import KartotekaError
from indexer.text.globs import Globs, escape, split_globs
from tests.indexer.sources.worktree.tree_kit import write
from tests.support import needs_ripgrep, run

PATHS = ["a.py", "b.ts", "src/a.py", "src/app/c.tsx", "lib/src/d.js/e", "tests/t.py", "tests/unit/u.py"]


@pytest.mark.parametrize(
    ("globs", "chosen"),
    [
        ("", " ".join(PATHS)),
        ("*.py", "a.py src/a.py tests/t.py tests/unit/u.py"),
        ("*.{ts,tsx}", "b.ts src/app/c.tsx"),
        ("*.{p{y,l},ts} !{src,tests}", "a.py b.ts"),
        ("src/**", "src/a.py src/app/c.tsx"),
        ("src/*", "src/a.py"),
        ("src", "src/a.py src/app/c.tsx lib/src/d.js/e"),
        ("./src", "src/a.py src/app/c.tsx"),
        ("src/app/", "src/app/c.tsx"),
        ("src/*/", "src/app/c.tsx"),
        ("/*.py", "a.py"),
        ("./", " ".join(PATHS)),
        ("*.js", ""),
        ("a.py/", ""),
        ("[!a].??", "b.ts tests/t.py tests/unit/u.py"),
        ("*.py !tests/**", "a.py src/a.py"),
        ("*.py !tests/", "a.py src/a.py"),
        ("!tests *.py", "a.py src/a.py"),
        ("!tests/** *.py", "a.py src/a.py tests/t.py"),
        ("!*.py !src", "b.ts"),
    ],
)
def test_globs_choose_as_ripgrep_does(globs: str, chosen: str) -> None:
    assert list(compress(PATHS, Globs(globs.split()).select(PATHS))) == chosen.split()
    assert list(filter(Globs(globs.split()).matches, PATHS)) == chosen.split()


@pytest.mark.parametrize("glob", ["*.{ts", "a}", "[a", "[]", "[z-a]", "a\\", "{a,b}" * 11, "a" * 5000])
def test_bad_glob_is_an_invalid_argument(glob: str) -> None:
    with pytest.raises(KartotekaError, match="is not valid") as caught:
        Globs([glob])
    assert caught.value.code == "invalid_argument"


@pytest.mark.parametrize(
    "path", ["app/[id]/p.tsx", "!a", "a*?", "{a,b}", "a\\b", " a ", "#a", "資料 é", "a\nb"]
)
def test_escaped_path_chooses_itself(path: str) -> None:
    assert Globs(split_globs(escape(path))).select([path, "a", "ab?", "app/i/p.tsx"]) == [True, *[False] * 3]


def test_commas_split_only_outside_braces_and_brackets() -> None:
    assert split_globs(" *.{ts,tsx}, [,a]b,,!a\\,b ") == ["*.{ts,tsx}", "[,a]b", "!a\\,b"]


def test_equal_patterns_make_equal_globs() -> None:
    assert len({Globs(["a", "b"]), Globs(("a", "b")), Globs(["b", "a"])}) == 2


def test_hostile_glob_takes_no_time() -> None:
    started = time.process_time()
    assert (
        Globs(["*a" * 40 + "*[bc]", "**/a/" * 20 + "[bc]"]).select(["a" * 250, "a/" * 99 + "a"])
        == [False] * 2
    )
    assert time.process_time() - started < 1


@needs_ripgrep
def test_generated_globs_agree_with_ripgrep(tmp_path: Path) -> None:
    rng = random.Random(1)
    folders, names = ["a", "b", "ab", "x.c"], ["f.c", "g.h", "fg.c", "h", ".f"]
    paths = sorted(
        {"/".join([*rng.choices(folders, k=rng.randint(0, 3)), rng.choice(names)]) for _ in range(150)}
    )
    write(tmp_path, *paths)
    wild = ["*", "**", "*.c", "?", "a*", "*.{c,h}", "[a-f]*", "[ab]", "f**c", "{a,f}*", "*g*"]
    for _ in range(int(os.environ.get("KARTOTEKA_TEST_SEEDS", "40"))):
        globs = []
        for _ in range(rng.randint(1, 3)):
            # Plain folders and final slashes choose more here than in ripgrep, so they come only negated.
            negated = rng.random() < 0.5
            last = rng.choice(wild + folders) + rng.choice(["", "/"]) if negated else rng.choice(wild + names)
            above = rng.choices(wild + folders, k=rng.choice([0, 0, 1, 2]))
            globs.append("!" * negated + rng.choice(["", "", "/"]) + "/".join([*above, last]))
        command = [
            "rg",
            "--files",
            "--no-config",
            "-uu",
            "--path-separator=/",
            *(f"-g{glob}" for glob in globs),
        ]
        listed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stdout
        ours = Globs(globs)
        assert list(compress(paths, ours.select(paths))) == sorted(listed.split()), globs
        assert list(filter(ours.matches, paths)) == sorted(listed.split()), globs
        assert all(ours.may_choose_below(os.path.dirname(path)) for path in listed.split() if "/" in path)


ODD_PATHS = [
    "app/[id]/p.tsx",
    "app/[[...my-slug]]/(a b)/p.tsx",
    "a,b.txt",
    "{a,b}/c",
    "a}[",
    "!d",
    " a ",
    "a\\b?",
]


@pytest.mark.parametrize("path", ODD_PATHS)
def test_path_that_exists_stands_for_itself(path: str) -> None:
    paths = [*ODD_PATHS, "a", "app/i/p.tsx", "b.txt", "b/c", "z.py"]

    def exists(start: str) -> bool:
        return any(f"{each}/".startswith(f"{start}/") for each in paths)

    def chosen(text: str) -> list[str]:
        return list(compress(paths, Globs(split_globs(text, exists)).select(paths)))

    assert chosen(path) == chosen(f"./{path}") == [path]
    assert chosen(f"*.py,{path},z.py") == [path, "z.py"]
    assert chosen(f"!{path}") == [other for other in paths if other != path]


def test_path_from_an_answer_works_as_a_glob(root, local) -> None:
    odd = ["app/[id]/route.ts", "app/[[...my-slug]]/(a b)/route.ts", "app/{a,b}/route.ts", "app/a,b.ts"]
    paths = sorted([*odd, "app/i/route.ts", "app/a/route.ts", "b.ts"])
    write(root, files=dict.fromkeys(paths, "function handle() {}\n"))
    tools = local(root)

    def listed(glob: str) -> list[str]:
        return tools.data("list_project_files", file_glob=glob)["files"]

    for path in odd:
        assert tools.grep("handle", file_glob=path) == [(path, 1)]
        assert [
            hit["file"] for hit in tools.data("search_code", query="handle", file_glob=path)["results"]
        ] == [path]
        assert listed(f"!{path}") == [other for other in paths if other != path]
    assert listed("app/[id]/*.ts") == ["app/[id]/route.ts"]
    assert listed("app/[ai]/route.ts") == ["app/a/route.ts", "app/i/route.ts"]


def test_path_works_as_a_glob_in_a_subfolder_on_the_command_line(root) -> None:
    write(root, "[app]/[id]/route.ts", "[app]/i/route.ts", ".git/HEAD")
    found = run("search", "-l", "text", "-g", "[id]/route.ts", cwd=root / "[app]")
    assert found.stdout == "[id]/route.ts\n"
