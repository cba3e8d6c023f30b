"""What the code, docs and memory profiles share."""

import gc
import weakref

import pytest

from indexer.deadline import Deadline
from indexer.errors import KartotekaError
from indexer.search.ranking.code.query import CodeQuery
from indexer.search.ranking.code.ranking import rank
from indexer.search.ranking.docs.ranking import Ranking
from indexer.search.ranking.texts import rank_texts
from indexer.store.corpus import Corpus
from indexer.store.snapshot import Snapshot
from tests.support import write

SEARCHES = {
    "docs": lambda snapshot: Ranking(snapshot, "feed the walruss", 5).hits,
    "code": lambda snapshot: rank(snapshot, CodeQuery("feed the walrus"), None, 5),
    "texts": lambda _: rank_texts("feed the walrus", {"k": ("zoo", "walrus")}),
}


@pytest.fixture
def snapshot(root, local):
    write(root, {"a.md": "# Zoo\n\nFeed the walrus.\n", "a.py": "def feed():\n    return 'walrus'\n"})
    return local(root, watch=False).new_call().snapshot("docs", "code")


@pytest.mark.parametrize("profile", SEARCHES)
def test_a_search_obeys_the_deadline_even_when_its_terms_are_cached(snapshot, profile):
    assert len(SEARCHES[profile](snapshot)) == 1
    with Deadline(0).applied(), pytest.raises(KartotekaError):
        SEARCHES[profile](snapshot)


@pytest.mark.parametrize("kind", ["docs", "code"])
def test_what_a_search_caches_goes_with_its_snapshot(snapshot, kind):
    own = Snapshot(snapshot.views, snapshot.library_views, snapshot.analyse)
    gc.disable()
    try:
        assert SEARCHES[kind](own)
        corpus = weakref.ref(own.derived(Corpus, kind))
        del own
        assert corpus() is None
    finally:
        gc.enable()


def test_texts_rank_by_name_then_by_length_then_by_key():
    texts = {
        "long": ("x", "walrus " + "ice " * 30),
        "b": ("x", "walrus ice"),
        "a": ("x", "walruses ice"),
        "named": ("walrus", "ice"),
        "other": ("x", "ice"),
    }
    assert rank_texts("Walrus?", texts) == ["named", "a", "b", "long"]
    assert rank_texts("walrus", {}) == rank_texts("?", texts) == []
