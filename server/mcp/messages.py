"""The messages that are made here and not by the SDK."""

from typing import Any

from mcp.server._malformed import recover_request_id
from mcp.types import INVALID_REQUEST, PARSE_ERROR, jsonrpc_message_adapter
from pydantic import ValidationError
from pydantic_core import to_json

from server.envelope import Envelope

Message = dict[str, Any]


def tool_result(envelope: Envelope) -> Message:
    """Some clients show the model only the text, and others only the structured part."""
    content = [{"type": "text", "text": to_json(envelope).decode()}]
    return {"content": content, "structuredContent": envelope, "isError": envelope["status"] == "error"}


def error_reply(code: int, text: str, number: int | str | None = None) -> Message:
    return {"jsonrpc": "2.0", "id": number, "error": {"code": code, "message": text}}


def rejection(text: str | bytes) -> Message | None:
    """The reply to what is not one JSON-RPC message. On stdio and SSE the SDK gives none."""
    try:
        jsonrpc_message_adapter.validate_json(text, by_name=False)
    except ValidationError as error:
        number = recover_request_id(text)
        if error.errors()[0]["type"] == "json_invalid":
            return error_reply(PARSE_ERROR, "Parse error. Send each message as one JSON text.", number)
        return error_reply(INVALID_REQUEST, "Send one JSON-RPC 2.0 message at a time, and no batch.", number)
    return None
