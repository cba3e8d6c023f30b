from tests.support import write


def test_a_call_that_cannot_wait_is_not_given_the_old_text_of_a_page(root, local, monkeypatch):
    write(root, {"docs/kartoteka.json": '{"version": 1}', "docs/a.md": "wombat", "docs/b.md": "wombat"})
    reader = local(root)
    assert len(reader.grep("wombat")) == 2
    monkeypatch.setattr("indexer.live.scheduler.Scheduler.read", lambda _: None)
    monkeypatch.setattr("indexer.live.scheduler.Scheduler.run", lambda *_, **__: float("inf"))
    write(root, {"docs/a.md": "---\ndraft: true\n---\nwombat"})
    views, gap = reader.project.workspaces[0].views("reader", (), lambda *_: False)
    assert gap and [view.paths[n] for view in views for n in view.visible.nonzero()[0]] == ["docs/b.md"]
