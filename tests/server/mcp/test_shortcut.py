"""The short way for tool calls on stdio answers exactly as the SDK does."""

import pytest

from tests.server.mcp.stdio_kit import ERAS, SLOW, SLOW_TEXT, StdioServer
from tests.support import wait_until, write

# The real server, whose SDK notes each call that it dispatches.
COUNTING = """
import server.mcp
from fastmcp import FastMCP
from server.log import log

call_tool = FastMCP.call_tool
FastMCP.call_tool = lambda *args, **kwargs: log.info("dispatched") or call_tool(*args, **kwargs)
"""


@pytest.fixture(params=ERAS)
def raw(request, root, tmp_path):
    write(root, {"a.txt": "привет\n" + SLOW_TEXT})
    with StdioServer(root, tmp_path, era=request.param, prelude=COUNTING) as server:
        yield server


def test_both_ways_give_one_answer_and_a_cancelled_call_stops(raw):
    through_sdk = raw.call(1, "search_in_files", {"query": "привет"})
    assert raw.call(2, "search_in_files", {"query": "привет"}) == through_sdk | {"id": 2}
    for arguments in ({"query": "("}, {"wrong": 1}):
        # A field that the short way does not know sends a call through the SDK.
        assert raw.call(3, "search_in_files", arguments) == raw.call(3, "search_in_files", arguments, other=1)
    assert raw.call(4, "absent", {})["error"]["code"] == -32602

    raw.start("slow", "search_in_files", {"query": SLOW})
    wait_until(lambda: SLOW in raw.log)
    raw.send(method="notifications/cancelled", params={"requestId": "slow"})
    wait_until(lambda: "code=timeout" in raw.log)
    assert raw.call(5, "search_in_files", {"query": "привет"}) == through_sdk | {"id": 5}


def test_only_the_first_call_goes_through_the_sdk(raw):
    for number in range(1, 21):
        assert not raw.call(number, "search_project_files", {"query": "привет"})["result"]["isError"]
    assert raw.log.count("dispatched") == 1
