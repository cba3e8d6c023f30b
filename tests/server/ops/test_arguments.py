import shlex

import pytest

from kartoteka.system import WINDOWS
from tests.server.ops.ops_kit import ask
from tests.support import write

REFUSED = {
    "command_not_allowed": """
        rm -rf src
        sh -c ls
        /usr/bin/git status
        ./git status
        'git status; ls'
        _patch
        git
        git push
        git config user.name
        git -c core.pager=less log
        git -C .. status
        git --git-dir=other log
        git status -v
        git status --short=
        git diff --output=out.txt
        git diff --output out.txt
        git diff --out=out.txt
        git diff --no-index a b
        git diff --ext-diff
        git diff --word-diff
        git diff --color=always
        git diff -Oorder.txt
        git diff -pOorder.txt
        git diff HEAD:a HEAD:b
        git log --onel
        git log --show-signature
        git log -L1,2:.env
        git log -n many
        git log --grep --output=out.txt
        git log --help
        git show --textconv HEAD
        git show :.netrc
        git show :0:.netrc
        git show HEAD:k.pem..HEAD:a.py
        git show 'x{/../HEAD:.netrc/}/..'
        git show :/message
        git show 'HEAD@{{}:}:.netrc'
        git blame --contents .env a.py
        python3
        python3 -c 'print(1)'
        python3 a.py
        python3 -m pip list
        python3 -mpytest
        python3 --version -c 1
        python3 --version a.py
        python3 -m ruff server
        pytest -p plugin
        pytest -qp plugin
        pytest -c other.ini
        pytest -o addopts=-x
        pytest --basetemp=src
        pytest --junitxml=out.xml
        pytest --pyargs os
        pytest --pdb
        pytest @args.txt
        pytest -k @args.txt
        pytest -k
        pytest -- @args.txt
        pytest 'id_rsa.txt[a]'
        pytest -
        ruff clean
        ruff check --config other.toml
        ruff check -o out.txt
        ruff check --watch
        ruff check @args.txt
        black -c 'a=1'
        black --include env .
    """,
    "path_outside_project": """
        git diff ../other/a.py a.py
        git diff HEAD -- ../other
        git log -- src/../../other
        git show HEAD:../other/a.py
        git blame /other/a.py
        pytest ../other/a.py::test_a
        pytest --ignore=../other
        pytest --cov=../other
        python3 -m black ../project-other
        ruff check --fix '..\\other'
        ruff check file:///other
    """,
    "forbidden": """
        git show HEAD:.env
        git show HEAD:./src/../.env
        git show 'HEAD@{10:30}:keys/server.pem'
        git show HEAD:notes/facts.json
        git diff -- .env
        git log -p .env.local
        git blame .env
        git blame notes/facts.json.bak
        ruff check .env
        ruff check .git/config
        ruff check tokens.json
        ruff check cache/index/a
        black --diff server.log.1
        pytest id_rsa.txt::a
    """,
    "invalid_argument": "git log ''\ngit log 'a\0'\ngit log --grep=\ud800",
}


@pytest.fixture
def started(monkeypatch):
    """The lines that would be started."""

    def record(root, launch):
        lines.append(launch.line)
        raise AssertionError

    lines = []
    monkeypatch.setattr("server.ops.process._start", record)
    return lines


def test_refused_forms_start_no_process(ops, root, started):
    own = {"memory_file": "notes/facts.json", "tokens": "tokens.json", "log_file": "server.log"}
    tools = ops(index_dir=root / "cache", **{name: root / path for name, path in own.items()})
    expected = {line.strip(): code for code, text in REFUSED.items() for line in text.strip().splitlines()}
    assert {line: ask(tools, line)["error"]["code"] for line in expected} == expected
    assert started == []


def test_refusal_lists_what_is_allowed(ops):
    tools = ops()
    assert "git blame, pytest, " in ask(tools, "rm a")["error"]["message"]
    assert "git status, git diff" in ask(tools, "git push")["error"]["message"]
    assert "--oneline --pretty[=TEXT]" in ask(tools, "git log --onel")["error"]["message"]
    assert "in args" in ask(tools, ["git status"])["error"]["message"]


@pytest.mark.parametrize(
    ("given", "passed"),
    [
        ("-xvv -k 'a and not b' -rfE --tb short", None),
        ("'tests/a.py::A::test_b[../x-1]'", None),
        ("'tests\\a.py' ./src/ --ignore {root}/src", "tests/a.py src --ignore src"),
        ("./-p ./@a -- --pdb", "./-p ./@a -- ./--pdb"),
        ("'$(id)' 'a;b' .env.example", None),
    ],
)
def test_options_pass_as_given_and_paths_as_checked(ops, root, started, given, passed):
    ask(ops(), f"pytest {given.format(root=shlex.quote(str(root)))}")
    expected = shlex.split(passed or given)
    assert started[0][1:] == expected


@pytest.mark.skipif(WINDOWS, reason="links")
def test_link_counts_as_its_target(ops, root, started):
    write(root.parent, {"other/a.py": "", "project/.env": ""})
    (root / "out").symlink_to(root.parent / "other")
    (root / "settings.py").symlink_to(".env")
    tools = ops()
    assert ask(tools, "black out/a.py")["error"]["code"] == "path_outside_project"
    assert ask(tools, "black settings.py")["error"]["code"] == "forbidden"
    assert started == []
