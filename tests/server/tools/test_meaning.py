"""Ranking by meaning, with a toy model in real workers."""

import json
import sqlite3
import threading
from contextlib import closing
from unittest.mock import Mock

import pytest

from indexer.api import KartotekaError
from indexer.live.embedding import ModelWorkers
from indexer.live.workers import WorkerError
from indexer.store.vector_cache import KEPT_DAYS, VectorCache
from kartoteka.system import WINDOWS
from server.settings import load_settings
from tests.support import run, wait_until, write
from tests.toy_model import write_model

DOCS = {
    "docs/a.md": "# Refunds\n\nA refund takes five days.\n",
    "docs/b.md": "# Tracking\n\nEach parcel has a number.\n",
    "docs/c.md": "# Login\n\nChoose a long password.\n\n## Again\n\nReset the password by mail.\n",
}
QUESTIONS = ["my money back", "где посылка", "minnow", "a kitten", "reset credentials", "cache token"]


@pytest.fixture
def model(tmp_path):
    return write_model(tmp_path / "toy")


def best(tools, topic):
    return tools.data("get_doc_context", topic=topic)["matched_file"]


def answers(tools):
    tools.wait_ready()
    asked = [("get_doc_context", "topic"), ("search_docs", "query")]
    found = [tools.call(tool, **{name: text}) for tool, name in asked for text in QUESTIONS]
    return [*found, tools.data("index_status")["embeddings"]]


def test_paraphrases_are_found_through_a_real_client(root, model, serve, local):
    write(root, DOCS)
    assert best(local(root), "my money back") is None
    server = serve(root, "--embeddings", model, "--no-daemon")
    server.wait_ready()
    assert server.data("index_status")["embeddings"] == {"model": "toy", "embedded": 4, "passages": 4}
    assert "hint" not in server.data("get_doc_context", topic="my money back")
    assert [best(server, topic) for topic in ("my money back", "где посылка")] == ["docs/a.md", "docs/b.md"]
    for foreign in ("feed a kitten", "reset the password with Okta", "password for kerberos", "12345"):
        assert best(server, foreign) is None
    assert server.data("search_docs", query="kitten")["results"] == []
    assert server.data("search_docs", query="money", file_glob="b.md")["results"] == []


def test_a_saved_page_is_found_by_its_words_at_once_and_by_meaning_soon(root, model, local, monkeypatch):
    write(root, DOCS)
    tools = local(root, embeddings=model)
    tools.wait_ready()
    released, embed = threading.Event(), ModelWorkers.passages
    monkeypatch.setattr(
        ModelWorkers, "passages", lambda *args, **rest: released.wait() and embed(*args, **rest)
    )
    write(root, {"docs/d.md": "# Pets\n\nA cat may travel in a basket.\n"})
    (root / "docs/a.md").unlink()
    assert best(tools, "may a parcel travel in a basket") == "docs/d.md"
    assert (best(tools, "kitten"), best(tools, "money")) == (None, None)
    assert "covers 75% of the docs so far" in tools.data("get_doc_context", topic="kitten")["hint"]
    status = tools.data("index_status")
    assert (status["state"], status["embeddings"]["embedded"]) == ("building", 3)
    released.set()
    wait_until(lambda: best(tools, "kitten") == "docs/d.md")
    assert answers(tools) == answers(local(root, embeddings=model, index_dir=root.parent / "fresh"))


def test_a_reader_gets_the_same_with_and_without_private_pages(tmp_path, model, local):
    transcripts = []
    for name, hidden in (("with", 40), ("without", 0)):
        rows = [{"id": "open", "title": "Open", "file": "open.md", "public": True}]
        write(root := tmp_path / name, DOCS | {"corpus/open.md": "# Cache\n\nA token for a parcel."})
        write(root, {f"corpus/{n}.md": f"# Zebrafish {n}\n\nRefund the cat's token." for n in range(hidden)})
        write(root, {"corpus/manifest.json": json.dumps(rows)})
        if hidden:
            editor = local(root, embeddings=model, role="editor")
            editor.wait_ready()
            assert best(editor, "minnow").startswith("corpus/")
        transcripts.append(answers(local(root, embeddings=model)))
    assert transcripts[0] == transcripts[1]


def test_vectors_are_kept_by_content_and_model_and_a_lost_worker_is_replaced(root, model, local, monkeypatch):
    write(root, DOCS)
    options = ["--root", root, "--embeddings", model, "--no-daemon"]
    assert "covers 0% of the docs; `kartoteka index`" in str(
        local(root, watch=False, embeddings=model).call("search_docs", query="money")
    )
    assert "4 of 4 passages, by toy" in run("index", *options).stdout
    (root / "docs/a.md").rename(root / "docs/moved.md")
    moved = model.rename(model.with_name("other"))
    tools = local(root, rebuild=True, embeddings=moved)
    assert best(tools, "my money back") == "docs/moved.md"
    monkeypatch.setattr("indexer.engine.embedder._RETRY_SECONDS", 0.05)
    with monkeypatch.context() as patch:
        patch.setattr(ModelWorkers, "_in_turn", Mock(side_effect=WorkerError("a worker process ended")))
        assert "by words alone" in tools.data("get_doc_context", topic="money")["hint"]
    wait_until(lambda: best(tools, "money") == "docs/moved.md", 20)
    write_model(moved, seed=1)
    assert tools.data("index_status")["embeddings"]["embedded"] == 0
    tools.wait_ready()
    assert (best(tools, "my money back"), best(tools, "credentials")) == ("docs/moved.md", "docs/c.md")


def test_a_damaged_model_leaves_ranking_by_words_and_is_reported(root, model, local):
    write(root, DOCS)
    (model / "onnx/model.onnx").write_bytes(b"version https://git-lfs")
    tools = local(root, embeddings=model)
    tools.wait_ready()
    status, found = tools.data("index_status"), tools.data("get_doc_context", topic="refund days")
    assert (status["state"], "The model toy failed" in status["problems"][0]) == ("degraded", True)
    assert (found["matched_file"], "by words alone" in found["hint"]) == ("docs/a.md", True)


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("default", "Run: kartoteka model get ibm-granite/"),
        ("some/model", "Run: kartoteka model get some/model"),
        ("/no/such/folder", "neither a folder nor"),
        (".", "needs tokenizer.json"),
    ],
)
def test_a_model_that_is_not_there_is_refused_with_the_remedy(root, name, remedy):
    with pytest.raises(KartotekaError, match=remedy):
        load_settings({"root": [str(root)], "embeddings": name})


def test_a_hubs_name_is_found_in_the_hubs_cache(root, tmp_path, monkeypatch):
    home = tmp_path / "hf/hub/models--some--model"
    write(home, {"refs/main": "abc"})
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    folder = write_model(home / "snapshots/abc")
    assert load_settings({"root": [str(root)], "embeddings": "some/model"}).embeddings == str(
        folder.resolve()
    )


def test_without_the_extra_the_setting_names_it(root, model, monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(KartotekaError, match=r'pip install "\.\[semantic\]"'):
        load_settings({"root": [str(root)], "embeddings": str(model)})


def test_the_cache_outlives_damage_and_forgets_what_is_not_used(tmp_path):
    write(tmp_path, {"vectors.sqlite": "not a database" * 100})
    cache = VectorCache(tmp_path)
    cache.put({1: b"a", 2: b"b"})
    with sqlite3.connect(tmp_path / "vectors.sqlite") as connection:
        connection.execute("UPDATE vectors SET used = used - ?", [KEPT_DAYS + 1])
    connection.close()
    assert cache.get([1, 3]) == {1: b"a"}
    cache.expire()
    assert (cache.get([1, 2]), cache.unsaved_reason) == ({1: b"a"}, None)
    cache.close()


@pytest.mark.skipif(WINDOWS, reason="an open file cannot be deleted")
def test_a_cache_that_was_busy_or_deleted_is_written_again(tmp_path, monkeypatch):
    monkeypatch.setattr("indexer.store.vector_cache._BUSY_SECONDS", 0)
    cache, path = VectorCache(tmp_path), tmp_path / "vectors.sqlite"
    cache.put({1: b"a"})
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert cache.get([1]) == {}
    assert cache.get([1]) == {1: b"a"}
    path.unlink()
    cache.put({2: b"b"})
    assert (cache.get([1, 2]), cache.unsaved_reason, path.exists()) == ({2: b"b"}, None, True)
    cache.close()


def test_a_cache_that_cannot_be_written_goes_on_in_memory(tmp_path):
    write(tmp_path, {"file": ""})
    cache = VectorCache(tmp_path / "file/below")
    cache.put({1: b"a"})
    assert (cache.get([1]), bool(cache.unsaved_reason)) == ({1: b"a"}, True)
    cache.close()
