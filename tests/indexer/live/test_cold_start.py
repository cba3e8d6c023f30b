"""From cold, calls are answered by scanning, before any file has trigrams."""

import mmap
import threading

import pytest

from indexer.live import building, reconciler
from indexer.live.workers import Workers
from tests.support import wait_until, write


@pytest.fixture
def trigrams_may_come(monkeypatch):
    """Until it is set, the second pass is held up."""
    event, real = threading.Event(), Workers.run_anywhere

    def held(self, function, *args, **options):
        assert function is not building.with_trigrams or event.wait(60)
        return real(self, function, *args, **options)

    monkeypatch.setattr(reconciler, "_INLINE_FILES", 3)
    monkeypatch.setattr(Workers, "run_anywhere", held)
    yield event
    event.set()


def segments(tools):
    return [view.segment for view in tools.new_call().snapshot().views]


def test_answers_are_complete_and_fresh_before_the_trigrams_and_the_same_after(
    root, local, trigrams_may_come
):
    write(root, {f"m{n}.py": f"def needle_{n}(): pass\n" for n in range(8)})
    tools = local(root)
    assert len(tools.grep("needle")) == 8
    assert all(each.is_raw and isinstance(each.files.text, mmap.mmap) for each in segments(tools))
    write(root, {"m0.py": "def renamed(): needle_1()\n"})
    (root / "m7.py").unlink()

    def answers():
        return tools.data("search_in_files", query="needle"), tools.data(
            "find_symbol_usages", symbol="needle_1"
        )

    early = answers()
    assert [each["line"] for each in early[1]["usages"]] == [1]
    assert len(early[0]["matches"]) == 7
    assert "incomplete" not in early[0] | early[1]
    assert tools.data("index_status")["state"] == "building"
    trigrams_may_come.set()
    wait_until(lambda: not any(each.is_raw for each in segments(tools)))
    assert answers() == early


def test_saving_waits_for_the_trigrams(root, local, trigrams_may_come, private_home):
    write(root, {f"{n}.txt": "needle" for n in range(8)})
    tools = local(root, watch=False)
    assert len(tools.grep("needle")) == 8
    threading.Timer(0.1, trigrams_may_come.set).start()
    tools.project.save()
    assert len(list(private_home.rglob("files_*.arr"))) == len(segments(tools))


def test_text_stays_in_memory_where_the_disk_refuses_it(root, local, trigrams_may_come, monkeypatch):
    def refuse(**_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(building.tempfile, "TemporaryFile", refuse)
    write(root, {f"{n}.txt": "needle" for n in range(8)})
    assert len(local(root).grep("needle")) == 8
