import asyncio
import threading
from contextvars import ContextVar
from types import SimpleNamespace

import pytest

from indexer.errors import KartotekaError
from kartoteka.pool import Pool
from server.call import Caller
from server.mcp import service as limits
from server.mcp.service import MAX_CALLS, MAX_CALLS_PER_TOKEN, RUNNING, Service

RUNNING_PER_TOKEN, HEAVY_PER_TOKEN = RUNNING["read"], RUNNING["regex"]


class Crowd:
    """Calls that stay under way until `release` is set."""

    def __init__(self):
        self._name = ContextVar("name")
        self.service = Service(
            None, SimpleNamespace(embeddings=None), lambda: Caller("reader", frozenset(), self._name.get())
        )
        self.release, self.running = threading.Event(), []

    def _hold(self, call):
        self.running.append(call)
        return self.release.wait(30)

    async def start(self, name, count, lane="read"):
        self._name.set(name)
        tasks = [asyncio.create_task(self.service.run(self._hold, lane)) for _ in range(count)]
        await asyncio.sleep(0)
        return tasks

    async def ask(self, name):
        self._name.set(name)
        return await self.service.run(lambda call: call.caller.name)

    async def until(self, condition):
        async with asyncio.timeout(30):
            while not condition():
                await asyncio.sleep(0.005)


def play(scene):
    async def run():
        crowd = Crowd()
        try:
            await scene(crowd)
        finally:
            crowd.release.set()
        await crowd.until(lambda: not crowd.service.jobs)

    asyncio.run(run())


def test_token_at_its_limit_is_refused_while_others_are_served():
    async def scene(crowd):
        held = await crowd.start("greedy", MAX_CALLS_PER_TOKEN)
        await crowd.until(lambda: len(crowd.running) >= RUNNING_PER_TOKEN)
        with pytest.raises(KartotekaError, match="Your token already has 64 calls"):
            await crowd.ask("greedy")
        assert await crowd.ask("other") == "other"
        assert len(crowd.running) == RUNNING_PER_TOKEN
        crowd.release.set()
        assert await asyncio.gather(*held) == [True] * MAX_CALLS_PER_TOKEN
        assert await crowd.ask("greedy") == "greedy"

    play(scene)


def test_full_server_refuses_at_once():
    async def scene(crowd):
        await crowd.start(None, MAX_CALLS)
        with pytest.raises(KartotekaError, match="256 calls are already under way") as refusal:
            await crowd.ask("other")
        assert refusal.value.code == "unavailable"

    play(scene)


def test_cancelled_call_is_told_to_stop_and_counts_until_it_does():
    async def scene(crowd):
        held = await crowd.start("fickle", RUNNING_PER_TOKEN + 3)
        await crowd.until(lambda: len(crowd.running) == RUNNING_PER_TOKEN)
        for task in held:
            task.cancel()
        await asyncio.wait(held)
        assert all(call.deadline.cancelled for call in crowd.running)
        assert len(crowd.service.jobs) == RUNNING_PER_TOKEN

    play(scene)


def test_calls_queue_for_the_threads_that_there_are_and_without_any_are_refused(monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    async def scene(crowd):
        monkeypatch.setitem(limits._threads_for_tokens, "read", Pool("call"))
        with (
            monkeypatch.context() as short,
            pytest.raises(KartotekaError, match="short of memory or threads"),
        ):
            short.setattr(threading.Thread, "start", refuse)
            await crowd.ask("other")
        held = await crowd.start("ann", 1)
        monkeypatch.setattr(threading.Thread, "start", refuse)
        held += await crowd.start("ann", 5)
        crowd.release.set()
        assert await asyncio.gather(*held) == [True] * 6
        monkeypatch.undo()

    play(scene)


def test_call_does_not_wait_for_its_turn_for_ever(monkeypatch):
    async def scene(crowd):
        await crowd.start("greedy", RUNNING_PER_TOKEN)
        with pytest.raises(KartotekaError, match="kept this one waiting"):
            await crowd.ask("greedy")

    monkeypatch.setattr(limits, "_TURN_SECONDS", 0.01)
    play(scene)


def test_heavy_calls_take_turns_without_holding_up_the_tokens_other_calls():
    async def scene(crowd):
        await crowd.start("ann", 2 * RUNNING_PER_TOKEN, lane="regex")
        await crowd.until(lambda: len(crowd.running) >= HEAVY_PER_TOKEN)
        assert await crowd.ask("ann") == "ann"
        assert len(crowd.running) == HEAVY_PER_TOKEN

    play(scene)


def test_running_and_waiting_calls_are_answered_when_the_server_stops():
    async def scene(crowd):
        held = await crowd.start("ann", RUNNING_PER_TOKEN + 2)
        await crowd.until(lambda: len(crowd.running) == RUNNING_PER_TOKEN)
        crowd.service.abandon_calls()
        errors = await asyncio.gather(*held, return_exceptions=True)
        assert {error.message for error in errors} == {"The server is stopping. Try again in a moment."}
        assert all(call.deadline.cancelled for call in crowd.running)

    play(scene)
