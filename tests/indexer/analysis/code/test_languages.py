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


def test_asking_for_a_language_loads_no_parser() -> None:
    script = "import sys, indexer.analysis.code.languages; print('tree_sitter' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
