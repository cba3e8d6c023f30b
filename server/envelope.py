"""Running a tool: arguments, errors, the call log and the envelope, once for all of them."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from indexer.api import KartotekaError
from indexer.api.sizes import CUT
from server.call import Call
from server.exhaustion import unavailable_when_exhausted
from server.log import log, params_for_log
from server.tools.answers import ENGINE_TOOLSETS, Answer, lacking_tools
from server.tools.registry import Tool
from server.tools.wording import hint_of, without

Envelope = dict[str, Any]

# Clients check every result against this, item by item, so `data` is described and not spelt out:
# a schema of each match would cost a Python client more time than the search.
OUTPUT_SCHEMA = {
    "type": "object",
    "properties": {
        "status": {"type": "string", "enum": ["success", "error"]},
        "data": {
            "description": "The tool's answer; null on an error",
            "anyOf": [{"type": kind} for kind in ("object", "null", "boolean")]
            + [{"type": "array", "items": {"anyOf": [{"type": "string"}, {"type": "object"}]}}],
        },
        "error": {
            "description": "code and message; null on success",
            "anyOf": [{"type": "null"}, {"type": "object"}],
        },
    },
    "required": ["status", "data", "error"],
}

_LONGEST_MESSAGE = 4000


def invoke(tool: Tool, call: Call, arguments: Mapping[str, object]) -> Envelope:
    """Never raises."""
    return enveloped(tool.name, call, arguments, tool.logged, partial(_run, tool, call, arguments))


def enveloped(
    name: str,
    call: Call,
    arguments: Mapping[str, object],
    logged: frozenset[str],
    work: Callable[[], object],
) -> Envelope:
    began = time.perf_counter()
    token = f" token={call.caller.name}" if call.caller.name else ""
    log.info("tool_call name=%s params=%s%s", name, params_for_log(arguments, logged), token)
    try:
        with unavailable_when_exhausted(), call.redacted(arguments):
            data = work()
        envelope: Envelope = {"status": "success", "data": data, "error": None}
        outcome = "success" + " found=false" * (name == "get_doc_context" and not call.result["found"])
    except Exception as error:
        if not isinstance(error, KartotekaError):
            log.exception("tool_failure name=%s", name)
            error = KartotekaError(
                "internal", f"{name} failed unexpectedly. The server's log has the details."
            )
        error.message = without(lacking_tools(call.caller.toolsets), error.message)
        envelope, outcome = failure(error), f"error code={error.code}"
    log.info(
        "tool_result name=%s status=%s ms=%d", name, outcome, round((time.perf_counter() - began) * 1000)
    )
    return envelope


def failure(error: KartotekaError) -> Envelope:
    message = error.message.encode(errors="backslashreplace").decode()
    if len(message) > _LONGEST_MESSAGE:
        message = message[: _LONGEST_MESSAGE // 2] + CUT + message[-_LONGEST_MESSAGE // 2 :]
    return {"status": "error", "data": None, "error": {"code": error.code, "message": message}}


def _run(tool: Tool, call: Call, arguments: Mapping[str, object]) -> object:
    if not tool.toolsets & call.caller.toolsets:
        raise KartotekaError("forbidden", f"{tool.name} is not in your toolsets. Ask for it with --toolsets.")
    values = tool.validate(arguments)
    result = tool.function(call, **values)
    if call.compact and isinstance(result, dict | list):
        result = tool.compact(result)
    if tool.toolsets & ENGINE_TOOLSETS and (call.findings or call.incomplete):
        findings = dict(call.findings)
        if package := findings.pop("package", None):
            result = result | {"package": dict(zip(("name", "version"), package, strict=True))}
        hint = hint_of(findings, lacking_tools(call.caller.toolsets))
        return result | Answer(hint=hint, incomplete=call.incomplete).model_dump(exclude_none=True)
    return result
