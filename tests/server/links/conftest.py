import pytest

from indexer.live import linking


@pytest.fixture(autouse=True)
def read_in_this_process(request, monkeypatch):
    """Starting a worker takes longer than any of these tests. One that asks for `in_workers` does it."""
    if "in_workers" not in request.fixturenames:
        monkeypatch.setattr(linking.LinkReader, "_read", lambda _, batch: linking._read_batch(batch))


@pytest.fixture
def in_workers():
    """Pages are read as in production."""
