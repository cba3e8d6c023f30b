import subprocess
import sys

import pytest

from indexer.analysis.code.languages import language_of


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("src/app.test.mjs", "javascript"),
        ("types/index.d.ts", "typescript"),
        ("SETUP.PY", "python"),
        ("old.C", "cpp"),
        ("include/list.h", "c"),
        ("tasks/Rakefile", "ruby"),
        (".bashrc", "shell"),
        ("README.md", None),
        ("bin/go", None),
        ("folder.py/notes", None),
    ],
)
def test_language_comes_from_the_file_name(path: str, name: str | None) -> None:
    language = language_of(path)
    assert (language.name if language else None) == name


@pytest.mark.parametrize(
    ("path", "line", "name"),
    [
        ("bin/rotate", "#!/usr/bin/env python3", "python"),
        ("bin/rotate", "#! /usr/local/bin/python3.12 -u", "python"),
        ("bin/rotate", "#!/usr/bin/env -S PYTHONUTF8=1 uv run --script", "python"),
        ("hooks/pre-commit.sample", "#!/bin/sh -e", "shell"),
        ("cli", "#!/usr/bin/env -S npx tsx", "typescript"),
        ("cli", "#!/usr/bin/env node", "javascript"),
        ("report", "#!/usr/bin/perl", None),
        ("notes", "# !/bin/sh", None),
        ("tool.rb", "#!/bin/sh", "ruby"),
    ],
)
def test_a_script_is_known_by_its_first_line(path: str, line: str, name: str | None) -> None:
    language = language_of(path, f"{line}\n".encode())
    assert (language.name if language else None) == name


def test_asking_for_a_language_loads_no_parser() -> None:
    script = "import sys, indexer.analysis.code.languages; print('tree_sitter' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
