import subprocess
import sys

import pytest

from indexer.analysis.code.chunks import BETWEEN, FUNCTION, TYPE, analyse_code
from indexer.analysis.code.languages import is_code
from indexer.store.chunks import build_chunks

SOURCE = b'''import os
LIMIT = 3

class Cart:
    """Holds goods."""
    size = 0

    @cached
    def add_item(self, price):
        return price * tax_rate

    colour = "red"
'''


def test_each_line_counts_for_its_innermost_definition():
    between, cart, method = analyse_code("shop/cart.py", SOURCE, parse=True).chunks
    assert [(chunk.label, chunk.tag, chunk.line, chunk.end_line) for chunk in (between, cart, method)] == [
        ("", BETWEEN, 1, 3),
        ("Cart", TYPE, 4, 12),
        ("Cart.add_item", FUNCTION, 9, 10),
    ]
    assert between.fields == ([], [], ["shop", "cart"], ["import", "os", "limit"])
    assert cart.fields[3] == ["class", "cart", "hold", "good", "size", "colour", "red"]
    assert method.fields[1:] == (["cart"], [], ["cach", "add", "item", "price", "price", "tax", "rate"])


def test_names_are_indexed_alone_and_with_their_owner():
    assert {"LIMIT", "add_item", "Cart.add_item"} <= analyse_code("a.py", SOURCE, parse=True).symbols


def test_a_file_that_kills_the_parser_is_still_ranked():
    analysis = analyse_code("a.py", SOURCE, parse=False)
    assert [(chunk.line, chunk.end_line) for chunk in analysis.chunks] == [(1, 12)]
    assert analysis.structure == b""


def test_source_without_a_grammar_is_cut_into_windows():
    chunks = analyse_code("a.pl", b"print(total)\n" * 100, parse=True).chunks
    assert [(chunk.line, chunk.end_line) for chunk in chunks] == [(1, 40), (41, 80), (81, 100)]


@pytest.mark.parametrize("path", ["a.py", "ui/App.vue", "boot.S", "Makefile", "x/CMakeLists.txt"])
def test_source_is_ranked(path):
    assert is_code(path)


@pytest.mark.parametrize("path", ["a.json", "uv.lock", "data.csv", "de.po", "LICENSE", "s"])
def test_data_is_not_ranked(path):
    assert not is_code(path)


def test_a_generated_header_takes_little_room():
    text = b"".join(b"#define DEVICE_%d_STATUS__READY_MASK%60s0x%08XL\n" % (n, b"", n) for n in range(20_000))
    analysis = analyse_code("regs.h", text, parse=True)
    assert len(analysis.chunks) < 60
    assert len(build_chunks("code", {0: analysis}, 1)) < len(text) * 0.12


def test_importing_it_loads_no_parser():
    code = "import sys, indexer.analysis.code.chunks; sys.exit('tree_sitter' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
