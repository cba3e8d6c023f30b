"""docs/tools.md says what the code does. UPDATE_SNAPSHOTS=1 writes its reference table anew."""

import json
import os
import re
from types import NoneType, UnionType
from typing import Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel
from typing_extensions import is_typeddict

from indexer.errors import Code
from server.settings import TOOLSETS
from server.tools.answers import Answer
from server.tools.registry import tools_of
from tests.support import CHECKOUT, write

PAGE = CHECKOUT / "docs" / "tools.md"
HEAD = "| Tool | Toolset | Arguments | `data` |\n|---|---|---|---|\n"


def fields_of(kind):
    if is_typeddict(kind):
        marked = get_type_hints(kind, include_extras=True)
        return {
            name: own for name, own in get_type_hints(kind).items() if "'compact'" not in repr(marked[name])
        }
    if isinstance(kind, type) and issubclass(kind, BaseModel):
        own = (name for name in kind.model_fields if name not in Answer.model_fields)
        return {name: kind.model_fields[name].annotation for name in own}
    return {}


def shape(kind):
    if get_origin(kind) in (Union, UnionType):
        return shape(next(each for each in get_args(kind) if each is not NoneType))
    if get_origin(kind) is list:
        return f"[{shape(get_args(kind)[0]) or 'text'}]"
    fields = [f"{name}: {shape(inner)}".removesuffix(": ") for name, inner in fields_of(kind).items()]
    return "{" + ", ".join(fields) + "}" if fields else ""


def argument(name, schema):
    own = schema["properties"][name]
    if name in schema.get("required", ()):
        return f"**`{name}`**"
    default = f"={json.dumps(own['default'])}" if "default" in own else ""
    return f"`{name}{default}`" + (f" ({', '.join(own['enum'])})" if "enum" in own else "")


def row(tool):
    arguments = ", ".join(argument(name, tool.input_schema) for name in tool.input_schema["properties"])
    returned = get_type_hints(tool.function)["return"]
    kinds = get_args(returned) if get_origin(returned) in (Union, UnionType) else [returned]
    data = " or ".join("null" if kind is NoneType else f"`{shape(kind) or kind.__name__}`" for kind in kinds)
    return f"| `{tool.name}` | {', '.join(sorted(tool.toolsets))} | {arguments} | {data} |\n"


def test_the_reference_table_is_the_codes():
    page = PAGE.read_text("utf-8")
    table = HEAD + "".join(map(row, tools_of(TOOLSETS).values()))
    current = re.sub(re.escape(HEAD) + r"(?:\|.*\n)*", lambda _: table, page)
    if os.environ.get("UPDATE_SNAPSHOTS"):
        PAGE.write_bytes(current.encode())
    assert table + "\n" in PAGE.read_text("utf-8"), "Run with UPDATE_SNAPSHOTS=1."


def test_every_error_code_is_explained():
    section = PAGE.read_text("utf-8").split("## Errors")[1].split("\n## ")[0]
    assert re.findall(r"^\| `(\w+)`", section, re.MULTILINE) == list(get_args(Code))


def test_the_example_is_what_the_server_answers(serve, root):
    cart = "class Cart:\n    def total(self):\n        return sum(self.prices)\n"
    write(root, {"shop/cart.py": cart, "shop/pay.py": "def charge(cart):\n    return cart.total()\n"})
    request, answer = map(json.loads, re.findall(r"```json\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL))
    client = serve(root)
    client.wait_ready()
    assert client.call(request["name"], **request["arguments"]) == answer
