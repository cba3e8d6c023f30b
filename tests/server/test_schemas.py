"""The tools as a client sees them. After a deliberate change, run with UPDATE_SNAPSHOTS=1."""

import json
import os
import re
from pathlib import Path

import pytest

from server.envelope import OUTPUT_SCHEMA
from server.mcp.app import instructions
from server.settings import TOOLSETS
from server.tools.registry import tools_of

SNAPSHOT = Path(__file__).with_name("schemas.json")
REFUSED = {"$ref", "$defs", "$schema", "anyOf", "oneOf", "allOf"}
SCALARS = {"string", "integer", "number", "boolean"}
LONGEST_TEXT = 2048  # Claude Code cuts instructions and descriptions here
LONGEST_NAME = 60  # Cursor drops a tool whose name, with the server's, is longer
DEFAULT_BUDGET = 12_000


def listed(client):
    return [
        tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in client.ask("list_tools")
    ]


def snake_case_words(text):
    return set(re.findall(r"\b[a-z]+(?:_[a-z]+)+\b", text))


def test_the_server_lists_what_the_snapshot_holds(serve, root):
    client = serve(root, "--role", "editor", "--toolsets", "all")
    tools = listed(client)
    for tool in tools:
        assert tool.pop("outputSchema") == OUTPUT_SCHEMA
        tool.pop("_meta", None)  # fastmcp's own, which changes with its version
    offered = {"instructions": client.mcp.instructions, "outputSchema": OUTPUT_SCHEMA, "tools": tools}
    if os.environ.get("UPDATE_SNAPSHOTS"):
        SNAPSHOT.write_bytes(json.dumps(offered, indent=2, ensure_ascii=False).encode() + b"\n")
    assert offered == json.loads(SNAPSHOT.read_bytes()), "If this is meant, run with UPDATE_SNAPSHOTS=1."


def test_default_tools_are_read_only_and_cost_little_context(serve, root):
    tools = listed(serve(root))
    assert {tool["name"] for tool in tools} == set(tools_of(["code", "docs"]))
    assert all(tool["annotations"]["readOnlyHint"] for tool in tools)
    texts = (tool["name"] + tool["description"] + json.dumps(tool["inputSchema"]) for tool in tools)
    assert sum(map(len, texts)) < DEFAULT_BUDGET


@pytest.mark.parametrize("name", tools_of(TOOLSETS))
def test_each_tool_passes_the_clients_rules(name):
    [tool] = (tool for tool in json.loads(SNAPSHOT.read_bytes())["tools"] if tool["name"] == name)
    assert re.fullmatch(r"[a-z_]+", name)
    assert len(f"kartoteka_{name}") <= LONGEST_NAME
    assert 0 < len(tool["description"]) < LONGEST_TEXT
    schema = tool["inputSchema"]
    assert schema["type"] == "object"
    assert not REFUSED & set(schema)
    assert set(schema.get("required", ())) <= set(schema["properties"])
    for argument, shape in schema["properties"].items():
        # The value that memory keeps is any JSON, so it alone is a union and may nest.
        for option in shape["anyOf"] if argument == "value" else [shape]:
            assert not REFUSED & set(option), argument
            assert option["type"] != "array" or option["items"], argument
        assert argument == "value" or shape.get("items", shape)["type"] in SCALARS, argument


@pytest.mark.parametrize("toolsets", [*([name] for name in sorted(TOOLSETS)), sorted(TOOLSETS)], ids=",".join)
def test_instructions_are_short_and_name_only_offered_tools(toolsets):
    text = instructions(frozenset(toolsets))
    assert len(text) < LONGEST_TEXT
    assert snake_case_words(text) - {"next_cursor"} <= set(tools_of(toolsets))
