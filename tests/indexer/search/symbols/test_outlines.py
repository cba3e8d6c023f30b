from pathlib import Path

from indexer.analysis.code.outline import outline
from indexer.analysis.code.packing import PAGE_BYTES
from indexer.search.symbols.outlines import outline_of
from tests.support import write

CASES = {
    "a.cpp": "namespace n { struct A { ~A() {} bool operator==(A o) { return f(o); } }; }\n",
    "a.rb": "class A\n  attr_reader :size\n  def valid?\n    check # why\n  end\nend\n",
    "a.sh": "net.up() { ping x; }\n",
    "a.py": Path(__file__).read_text("utf-8") + "def größe(): return 'é'\n",
    "long.py": 'class Big:\n    """'
    + "words\n" * (PAGE_BYTES // 5)
    + '"""\n'
    + "".join(f"    def m{n}(self):\n        return call({n})  # {'x' * 200}\n" for n in range(700)),
}


def test_a_packed_outline_says_what_the_parser_said(root, local):
    write(root, CASES)
    snapshot = local(root).new_call().snapshot("code")
    for path, text in CASES.items():
        parsed, stored = outline(path, text.encode()), outline_of(snapshot, snapshot.file(path))
        assert list(stored.definitions()) == parsed.definitions
        assert {stored.kind_at(offset) for offset in parsed.calls} == {"call"}
        for start, end, kind in parsed.spans:
            assert stored.kind_at(start) == stored.kind_at(end - 1) == kind
        for definition in parsed.definitions[-20:]:
            assert definition in stored.named(definition.name.rpartition(".")[2])


def test_a_definition_is_known_on_every_page_that_it_spans(root, local):
    write(root, CASES)
    snapshot = local(root).new_call().snapshot()
    stored = outline_of(snapshot, snapshot.file("long.py"))
    offset = PAGE_BYTES + 100
    assert stored.around(offset, CASES["long.py"][:offset].count("\n") + 1).name == "Big"
