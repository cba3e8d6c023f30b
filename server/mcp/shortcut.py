"""Answering tool calls on stdio without the SDK's dispatch, which takes longer than a selective search.

The SDK keeps the protocol. A call comes this way only after the SDK has answered one with the same
protocol fields, and its result gets the same frame as that answer had. All else goes to the SDK.
"""

import json
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from mcp.types import INTERNAL_ERROR
from pydantic_core import from_json, to_json

from server.call import Call
from server.envelope import invoke
from server.mcp.service import Service, throttled
from server.stopping import run_stoppably
from server.tools.registry import Tool

Message = dict[str, Any]

_MOST_CALLS = 32  # more go through the SDK, where the server's limits apply
_PROTOCOL_FIELD = "io.modelcontextprotocol/"
_PLAIN_PARAMS = {"name", "arguments", "_meta"}
_OWN_FIELDS = ("content", "structuredContent", "isError")


class Shortcut:
    def __init__(self, service: Service, tools: Mapping[str, Tool], write: Callable[[bytes], None]) -> None:
        self._service, self._tools, self._write = service, tools, write
        self._threads = ThreadPoolExecutor(_MOST_CALLS, "shortcut")
        self._running: dict[int | str, Call] = {}
        self._sample: tuple[int | str, Message] | None = None  # the call whose answer we wait to see
        self._learnt: tuple[Message, Message] | None = None  # protocol fields, and the frame of a result

    def take(self, line: bytes) -> bool:
        """Whether this message is dealt with here."""
        try:
            message = from_json(line, allow_inf_nan=False)
        except ValueError:
            return False
        match message:
            case {"method": "notifications/cancelled", "params": {"requestId": int() | str() as number}}:
                if call := self._running.get(number):
                    call.deadline.cancel()
                return call is not None
            case {
                "jsonrpc": "2.0",
                "id": int() | str() as number,
                "method": "tools/call",
                "params": {**params},
            }:
                return not isinstance(number, bool) and self._take_call(number, params)
        return False

    def _take_call(self, number: int | str, params: Mapping[Any, Any]) -> bool:
        name, arguments, meta = params.get("name"), params.get("arguments", {}), params.get("_meta", {})
        plain = params.keys() <= _PLAIN_PARAMS and isinstance(arguments, dict) and isinstance(meta, dict)
        if not (plain and isinstance(name, str) and name in self._tools):
            return False
        fields = {key: value for key, value in meta.items() if key.startswith(_PROTOCOL_FIELD)}
        if self._learnt is None or self._learnt[0] != fields:
            self._sample = number, fields
            return False
        if number in self._running or len(self._running) >= _MOST_CALLS:
            return False
        token = meta.get("progressToken")
        call = self._running[number] = self._service.new_call(
            None if token is None else throttled(partial(self._report, token))
        )
        self._threads.submit(self._answer, number, self._tools[name], call, arguments, self._learnt[1])
        return True

    def observe(self, text: str) -> None:
        """Sees each message that the SDK sends."""
        if (sample := self._sample) and (message := json.loads(text)).get("id") == sample[0]:
            self._sample = None
            if "structuredContent" in (result := message.get("result", {})):
                self._learnt = (
                    sample[1],
                    {key: value for key, value in result.items() if key not in _OWN_FIELDS},
                )

    def _answer(self, number: int | str, tool: Tool, call: Call, arguments: Message, frame: Message) -> None:
        try:
            envelope = run_stoppably(lambda call: invoke(tool, call, arguments), call)
            content = [{"type": "text", "text": to_json(envelope).decode()}]
            result = {
                "content": content,
                "structuredContent": envelope,
                "isError": envelope["status"] == "error",
            }
            reply: Message = {"result": frame | result}
        except ValueError:  # the answer cannot be written as JSON
            reply = {"error": {"code": INTERNAL_ERROR, "message": f"{tool.name} failed unexpectedly."}}
        finally:
            del self._running[number]
        if not call.deadline.cancelled:
            self._send({"id": number, **reply})

    def _report(self, token: object, waited: float, message: str) -> None:
        params = {"progressToken": token, "progress": waited, "message": message}
        self._send({"method": "notifications/progress", "params": params})

    def _send(self, message: Message) -> None:
        self._write(to_json({"jsonrpc": "2.0", **message}) + b"\n")
