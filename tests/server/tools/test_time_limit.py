"""One limit covers a whole call, and a call that meets it answers with what it has."""

import threading

import pytest

from indexer.api import Deadline
from indexer.live.workers import Workers
from server.envelope import invoke
from server.settings import TOOLSETS
from server.tools.registry import tools_of
from tests.support import write


@pytest.fixture
def stalled(root, local, monkeypatch):
    """A project whose text is indexed, and whose slow.py does not get parsed until the event is set."""
    go, real = threading.Event(), Workers.run

    def run(self, function, *args, **options):
        if "def slow" in repr(args):
            go.wait(60)
        return real(self, function, *args, **options)

    write(root, {"a.py": "go()\n" * 30, "slow.py": "def slow():\n    go()\n"})
    tools = local(root, watch=False)
    assert tools.grep("slow")
    monkeypatch.setattr(Workers, "run", run)
    yield tools, go
    go.set()


def limited(tools, seconds, progress=None):
    call = tools.new_call()
    call.patience, call.deadline, call.progress = None, Deadline(seconds), progress
    return call


def ask(call, name, **arguments):
    return invoke(tools_of(TOOLSETS)[name], call, arguments)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("get_file_outline", {"path": "slow.py"}),
        ("find_symbol_usages", {"symbol": "slow"}),
        ("get_file_outline", {"path": "."}),
        ("search_code", {"query": "slow"}),
    ],
)
def test_a_parser_that_takes_too_long_leaves_the_answer_incomplete(stalled, name, arguments):
    tools, go = stalled
    assert "not covered yet" in ask(limited(tools, 2), name, **arguments)["data"]["incomplete"]
    go.set()
    whole = tools.data(name, **arguments)
    assert "incomplete" not in whole and "def slow" in repr(whole)


def test_a_call_that_is_cancelled_while_it_waits_stops(stalled):
    call = limited(stalled[0], 600, lambda *_: call.deadline.cancel())
    assert ask(call, "search_code", query="slow")["error"]["message"] == "The call was cancelled."
