import random
import subprocess
import sys

import pytest

from indexer.analysis.documents.blocks import blocks

# Each case is its blocks, with the line ends between them.
CASES = {
    "a.md": [
        "# Title\n",
        "Two\nlines\n",
        "````md\n```\n\n# no\n```\n````\n\n",
        "| a |\n|---|\n| b |\n\n",
        "- one\nlazy\n\n  ```\n  x\n\n  ```\n  - inner\n",
        "- two\n\n",
        "Code:\n\n",
        "    a\n\n    b\n\n",
        "<pre>\n\n</pre>\n",
        "~~~\nnever closed\n\nend\n",
    ],
    "a.rst": [
        "Title\n=====\n\n",
        "Example::\n\n    a\n\n    b\n\n",
        ".. note:: Mind\n   :class: x\n\n   Body\n\n   More\n\n",
        "=== ===\na   b\n=== ===\nc   d\n\ne   f\n=== ===\n\n",
        "* one\n\n  more\n",
        "* two\n\n",
        "End\n",
    ],
    "a.adoc": [
        "== Title\n\n",
        "[source]\n----\na\n\nb\n----\n\n",
        "|===\n|a\n\n|b\n|===\n\n",
        "* one\n",
        "* two\n",
    ],
    "README": ["Run it\n\n", "```sh\na\n\nb\n```\n\n", "End\n"],
}


@pytest.mark.parametrize("path", CASES)
def test_code_tables_and_items_stay_whole(path):
    text = "".join(CASES[path])
    lines = text.split("\n")
    found = ["\n".join(lines[first - 1 : last]) for first, last in blocks(path, text)]
    assert found == [block.rstrip("\n") for block in CASES[path]]


@pytest.mark.parametrize("path", CASES)
def test_every_filled_line_is_in_exactly_one_block(path):
    rng = random.Random(1)
    pool = "".join(block for case in CASES.values() for block in case).split("\n")
    for _ in range(200):
        lines = rng.choices(pool, k=rng.randrange(15))
        covered = [n for first, last in blocks(path, "\n".join(lines)) for n in range(first, last + 1)]
        assert [n for n in covered if lines[n - 1]] == [n for n, line in enumerate(lines, 1) if line]


def test_blocks_need_no_markdown_parser():
    code = (
        "import sys; from indexer.analysis.documents.blocks import blocks; blocks('a.md', 'text');"
        "sys.exit('markdown_it' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
