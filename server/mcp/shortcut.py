"""Answering tool calls on stdio without the SDK's dispatch, which takes longer than a selective search.

The SDK keeps the protocol. A call comes this way only after the SDK has answered one with the same
protocol fields, and its result gets the same frame as that answer had. All else goes to the SDK.
"""

import json
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from mcp.types import INTERNAL_ERROR
from pydantic_core import from_json

from indexer.api import KartotekaError
from server.envelope import Envelope, failure, invoke
from server.log import log
from server.mcp.messages import Message, error_reply, tool_result
from server.mcp.service import Job, Service
from server.tools.registry import tools_of

_PROTOCOL_FIELD = "io.modelcontextprotocol/"
_PLAIN_PARAMS = {"name", "arguments", "_meta"}


class Shortcut:
    def __init__(self, service: Service, send: Callable[[Message], None]) -> None:
        self._service, self._send = service, send
        self._tools = tools_of(service.caller().toolsets)
        self._jobs: dict[int | str, Job[Envelope]] = {}
        self._sample: tuple[int | str, Message] | None = None  # the call whose answer we wait to see
        self._learnt: tuple[Message, Message] | None = None  # protocol fields, and the frame of a result

    def take(self, line: bytes) -> bool:
        """Whether this message is dealt with here. It never waits, so it sends nothing itself."""
        try:
            message = from_json(line, allow_inf_nan=False)
        except ValueError:
            return False
        match message:
            case {"method": "notifications/cancelled", "params": {"requestId": int() | str() as number}}:
                return (job := self._jobs.get(number)) is not None and job.cancel()
            case {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": {**params}}:
                return type(number) in (int, str) and self._take_call(number, params)
        return False

    def _take_call(self, number: int | str, params: Mapping[Any, Any]) -> bool:
        name, arguments, meta = params.get("name"), params.get("arguments", {}), params.get("_meta", {})
        plain = params.keys() <= _PLAIN_PARAMS and isinstance(arguments, dict) and isinstance(meta, dict)
        if not (plain and isinstance(name, str) and name in self._tools) or number in self._jobs:
            return False
        fields = {key: value for key, value in meta.items() if key.startswith(_PROTOCOL_FIELD)}
        if self._learnt is None or self._learnt[0] != fields:
            self._sample = number, fields
            return False
        tool, token = self._tools[name], meta.get("progressToken")
        job = self._jobs[number] = Job()
        job.add_done_callback(partial(self._answer, number, self._learnt[1]))
        report = None if token is None else partial(self._report, token)
        try:
            self._service.submit(job, lambda call: invoke(tool, call, arguments), tool.lane, report)
        except KartotekaError:  # the SDK tries once more, and sends the refusal
            job.cancel()
            return False
        return True

    def observe(self, text: str) -> None:
        """Sees each message that the SDK sends."""
        if (sample := self._sample) and (message := json.loads(text)).get("id") == sample[0]:
            self._sample = None
            if "structuredContent" in (result := message.get("result", {})):
                self._learnt = sample[1], result  # each later result replaces the fields of its own

    def _answer(self, number: int | str, frame: Message, job: Any) -> None:
        del self._jobs[number]
        if job.cancelled():
            return
        try:
            envelope = failure(job.exception()) if job.exception() else job.result()
            self._send({"jsonrpc": "2.0", "id": number, "result": frame | tool_result(envelope)})
        except Exception:
            log.exception("An answer could not be sent.")
            self._send(error_reply(INTERNAL_ERROR, "The answer could not be sent. See the log.", number))

    def _report(self, token: object, waited: float, message: str) -> None:
        params = {"progressToken": token, "progress": waited, "message": message}
        self._send({"jsonrpc": "2.0", "method": "notifications/progress", "params": params})
