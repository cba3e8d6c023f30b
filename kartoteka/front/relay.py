"""`serve` on stdio: passing MCP messages between a client and the engine, whichever engine that is by now.

Handing the pipes over would save a hop, but a request that a dying engine had read would be lost, and a
line that it was writing would be torn. So the relay keeps each request until its answer has passed.
"""

import _thread
import json
import os
import signal
import threading
import time
from collections import deque
from functools import partial

from kartoteka.front.link import EXIT, MAX_BACKLOG_BYTES, PING, STDERR, STDIN, STDOUT
from kartoteka.front.reaching import Reached, reach
from kartoteka.front.stderr import Stderr

_REQUEST_BYTES = 512  # what holding a request takes, beside its text
_MOST_TRIES = 5  # of one request, which may be what ends the engine
_LAST_ANSWERS_SECONDS = 5.0  # the engine's own wait for them is shorter
_FIRST_ANSWER_SECONDS = 60.0  # of an engine that is still starting when stdin ends
_SIGNAL_SECONDS = 1.5
_INTERNAL_ERROR = -32603
_REPLY = b'{"jsonrpc":"2.0","id":'
_REPLAYED = "kartoteka-replayed"  # the id of a handshake whose answer the client already has

_MAYBE_DONE = (
    "The engine ended during this call, so it may or may not have taken effect. Check before you repeat it."
)
_FATAL = "The engine ended each time that this was asked. See the log."
_NO_ENGINE = "No engine can be started. Run `kartoteka status` for the cause, or serve with --no-daemon."

_decode = json.JSONDecoder().raw_decode


class _Message:
    def __init__(self, line: bytes) -> None:
        self.line, self.tries = line, 0
        try:
            fields = json.loads(line.decode("utf-8-sig", "replace"))
        except (ValueError, RecursionError):
            fields = None
        self.fields = fields if isinstance(fields, dict) else {}
        self.method, params = self.fields.get("method"), self.fields.get("params")
        self.params = params if isinstance(params, dict) else {}
        self.id = _as_id(self.fields.get("id")) if self.method else None
        self.tool = self.params.get("name") if self.method == "tools/call" else None


def _as_id(value: object) -> int | str | None:
    return value if type(value) is int or type(value) is str else None


def _answered(line: bytes) -> int | str | None:
    """The id of the request that a line answers. A long line is not parsed for it."""
    if line.startswith(_REPLY):
        try:
            return _as_id(_decode(line[len(_REPLY) : 200].decode(errors="ignore"))[0])
        except ValueError:
            pass
    message = json.loads(line)
    return None if "method" in message else _as_id(message.get("id"))


class Relay:
    """One thread reads the client, and the main one the engine."""

    def __init__(self, arguments: list[str], link: Reached) -> None:
        self._arguments, self._first = arguments, link
        self._stderr = Stderr()
        self._has_printed = threading.Event()  # since the last engine was lost
        self._changed = threading.Condition(threading.Lock())  # guards all below
        self._link: Reached | None = None
        self._unsent: deque[_Message] = deque()
        self._unanswered: dict[int | str, _Message] = {}
        self._initialize = self._initialized = b""  # the handshake, which a new engine needs too
        self._backlog = 0  # bytes in `_unsent` and `_unanswered`
        self._is_pinging = self._has_ended = False

    def run(self) -> None:
        """Ends the process."""
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: _thread.start_new_thread(self._end, (_SIGNAL_SECONDS,)))
        threading.Thread(target=self._read_client, daemon=True).start()
        link: Reached | None = self._first
        while True:
            if link:
                try:
                    self._follow(link)
                except OSError as error:
                    link.give_up(error)
            self._recover(link)
            # After `kartoteka stop` no engine is started until one is needed.
            with self._changed:
                self._changed.wait_for(lambda: self._unsent)
                if self._has_ended and all(each.id is None for each in self._unsent):
                    self._exit(0)
            link = reach(self._arguments)

    def _read_client(self) -> None:
        # With `sys.stdin` the interpreter could not end while this thread waits.
        try:
            with open(0, "rb", closefd=False) as stdin:
                for line in iter(partial(stdin.readline, MAX_BACKLOG_BYTES), b""):
                    if line.strip():
                        self._take(_Message(line))
        except OSError as error:
            self._stderr.write(f"kartoteka: Cannot read stdin: {error.strerror}.\n".encode())
        self._end(_LAST_ANSWERS_SECONDS, _FIRST_ANSWER_SECONDS)

    def _end(self, seconds: float, starting_seconds: float = 0) -> None:
        """The engine has these seconds to end the conversation."""
        self._has_ended = True
        self._take(_Message(b""))
        self._has_printed.wait(starting_seconds)
        time.sleep(seconds)
        self._exit(0)

    def _take(self, message: _Message) -> None:
        with self._changed:
            self._unsent.append(message)
            self._backlog += len(message.line) + _REQUEST_BYTES
            if self._backlog > MAX_BACKLOG_BYTES:
                self._stderr.write(b"kartoteka: Over 64 MB of requests wait. Read stdout.\n")
                self._exit(1)
            if self._link:
                self._send_unsent(self._link)
            else:
                self._changed.notify()

    def _send_unsent(self, link: Reached, *, has_answered: bool = False) -> None:
        """A write is never repeated, so it goes only to an engine that has just shown itself alive."""
        try:
            while self._unsent and not self._is_pinging:
                if self._unsent[0].tool in link.writing_tools and not has_answered:
                    self._is_pinging = True
                    link.send(PING)
                    return
                message = self._unsent.popleft()
                self._keep(message)
                link.send(STDIN, message.line)
        except OSError as error:
            self._link = None
            if isinstance(error, TimeoutError):  # else the main thread reads what is left, and then fails
                link.shut()

    def _keep(self, message: _Message) -> None:
        message.tries += 1
        if message.method == "notifications/initialized":
            self._initialized = message.line
        elif message.method == "notifications/cancelled":
            self._forget(_as_id(message.params.get("requestId")))
        self._forget(message.id)
        if message.id is None:
            self._backlog -= len(message.line) + _REQUEST_BYTES
        else:
            self._unanswered[message.id] = message

    def _forget(self, number: int | str | None) -> _Message | None:
        if message := None if number is None else self._unanswered.pop(number, None):
            self._backlog -= len(message.line) + _REQUEST_BYTES
        return message

    def _follow(self, link: Reached) -> None:
        with self._changed:
            for line in filter(None, (self._initialize, self._initialized)):
                link.send(STDIN, line)
            self._link = link
            self._send_unsent(link)
        while True:
            kind, payload = link.receive()
            if kind == STDOUT:
                self._pass_on(payload)
            elif kind == STDERR:
                self._stderr.write(payload)
            elif kind == PING:
                with self._changed:
                    self._is_pinging = False
                    self._send_unsent(link, has_answered=True)
            elif kind == EXIT:
                self._exit(payload[0])

    def _pass_on(self, line: bytes) -> None:
        if (number := _answered(line)) == _REPLAYED:
            return
        self._print(line)
        with self._changed:
            request = self._forget(number)
            if request and request.method == "initialize" and "result" in json.loads(line):
                self._initialize = json.dumps(request.fields | {"id": _REPLAYED}).encode()

    def _recover(self, lost: Reached | None) -> None:
        """What the lost engine left unanswered is sent again, or fails. With no engine at all, all fails."""
        self._has_printed.clear()
        with self._changed:
            self._link, self._is_pinging = None, False
            while self._unsent and not lost:
                self._keep(self._unsent.popleft())
            failed = []
            for message in reversed(list(self._unanswered.values())):
                if cause := _cause(message, lost):
                    failed.append(_failure(message, cause))
                    self._forget(message.id)
                else:
                    self._unsent.appendleft(message)
            self._unanswered.clear()
            if self._has_ended:
                self._unsent.append(_Message(b""))
        if lost:
            lost.socket.close()
        for line in reversed(failed):
            self._print(line)

    def _print(self, line: bytes) -> None:
        if not self._has_printed.is_set():
            self._has_printed.set()
        try:
            while line:
                line = line[os.write(1, line) :]
        except OSError:  # the client has gone
            self._exit(0)

    def _exit(self, status: int) -> None:
        self._stderr.close()
        os._exit(status)


def _cause(message: _Message, lost: Reached | None) -> str | None:
    if lost is None:
        return _NO_ENGINE
    return _MAYBE_DONE if message.tool in lost.writing_tools else _FATAL * (message.tries >= _MOST_TRIES)


def _failure(message: _Message, cause: str) -> bytes:
    outcome: dict[str, object] = {"error": {"code": _INTERNAL_ERROR, "message": cause}}
    if message.tool:
        envelope = {"status": "error", "data": None, "error": {"code": "unavailable", "message": cause}}
        content = [{"type": "text", "text": json.dumps(envelope)}]
        result = {
            "content": content,
            "structuredContent": envelope,
            "isError": True,
            "resultType": "complete",
        }
        outcome = {"result": result}
    return json.dumps({"jsonrpc": "2.0", "id": message.id} | outcome).encode() + b"\n"
