import re

from server.tools.hints import HINTS
from tests.support import CHECKOUT


def test_every_finding_has_its_words_and_no_words_are_left_over():
    source = "".join(path.read_text("utf-8") for path in (CHECKOUT / "indexer").rglob("*.py"))
    noted = re.findall(r'\.note\(\s*"(\w+)"(?: if .*? else "(\w+)")?', source)
    assert {name for names in noted for name in names if name} - {
        "bad_paths"
    } <= HINTS.keys()  # the command line words it
    source += (CHECKOUT / "server/cli/matches.py").read_text("utf-8")
    assert [name for name in HINTS if f'"{name}"' not in source] == []
