"""Declaring tools: a typed function becomes a name, a description and a flat schema."""

import importlib
import inspect
import json
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from indexer.api import KartotekaError
from server.tools.compact.lines import without

F = TypeVar("F", bound=Callable[..., Any])
Lane = Literal["read", "regex", "write"]
"""Calls take turns in lanes. A regex can keep a core busy for seconds, and a write can wait as long."""
Form = Callable[[Any], Any]

_MODULES = {
    "code": ("code", "changes", "status"),
    "docs": ("docs", "links", "status"),
    "memory": ("memory",),
    "ops": ("ops",),
}
# Limits on length are enforced, but an agent gains nothing from reading them.
_SCHEMA_NOISE = ("title", "maxLength", "minLength")
_MOST_FAULTS = 3
_tools: dict[str, "Tool"] = {}


@dataclass(frozen=True)
class Tool:
    function: Callable[..., Any]  # takes a `Call`, then its arguments
    toolsets: frozenset[str]
    read_only: bool  # any other tool can overwrite or delete
    open_world: bool
    unlogged: Collection[str]  # arguments whose values never reach the log
    compact: Form  # of a result that is an object or a list

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @property
    def lane(self) -> Lane:
        return "regex" if self.name == "search_in_files" else "read" if self.read_only else "write"

    @cached_property
    def _arguments(self) -> type[BaseModel]:
        _, *parameters = inspect.signature(self.function).parameters.values()
        fields: Any = {p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters}
        config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
        model: type[BaseModel] = create_model(self.name, __config__=config, **fields)
        return model

    @cached_property
    def logged(self) -> frozenset[str]:
        return frozenset(self._arguments.model_fields).difference(self.unlogged)

    @cached_property
    def _optional(self) -> frozenset[str]:
        return frozenset(self._arguments.model_fields).difference(self.input_schema.get("required", ()))

    @cached_property
    def input_schema(self) -> dict[str, Any]:
        """Without references, unions or `$schema`, which some clients refuse."""
        schema = self._arguments.model_json_schema()
        properties = {name: _flat(shape) for name, shape in schema["properties"].items()}
        required = {"required": schema["required"]} if "required" in schema else {}
        return {"type": "object", "properties": properties, **required, "additionalProperties": False}

    @cached_property
    def _not_text(self) -> frozenset[str]:
        """The arguments that cannot be a string, so that a string in their place is their JSON text."""
        shapes = self.input_schema["properties"]
        return frozenset(name for name in shapes if shapes[name].get("type", "string") != "string")

    def validate(self, arguments: Mapping[str, object]) -> dict[str, Any]:
        given = {name: decoded(each) if name in self._not_text else each for name, each in arguments.items()}
        # Models often fill an optional argument with null or an empty string.
        for name in self._optional.intersection(given):
            if given[name] in (None, ""):
                del given[name]
        try:
            return vars(self._arguments.model_validate(given))
        except ValidationError as error:
            faults = " ".join(map(_fault, error.errors()[:_MOST_FAULTS]))
            names = ", ".join(name + "?" * (name in self._optional) for name in self._arguments.model_fields)
            raise KartotekaError("invalid_argument", f"{faults} Call it as {self.name}({names}).") from None


def decoded(value: object) -> object:
    """What a JSON text stands for, since some clients send every argument as one. All else as it is."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _flat(shape: dict[str, Any]) -> dict[str, Any]:
    options = [option for option in shape.get("anyOf", ()) if option.get("type") != "null"]
    if len(options) == 1:
        shape = options[0] | {key: value for key, value in shape.items() if key != "anyOf"}
    return {key: value for key, value in shape.items() if key not in _SCHEMA_NOISE and value is not None}


def _fault(error: Mapping[str, Any]) -> str:
    name = ".".join(map(str, error["loc"]))[:80].encode(errors="replace").decode()
    if error["type"] == "missing":
        return f"The argument {name} is required."
    if error["type"] == "extra_forbidden":
        return f"There is no argument {name}."
    reason = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    return f"{name}: {reason.rstrip('.')}."


def tool(
    *toolsets: str,
    read_only: bool = True,
    open_world: bool = False,
    unlogged: Collection[str] = (),
    compact: Form = without,
) -> Callable[[F], F]:
    def register(function: F) -> F:
        _tools[function.__name__] = Tool(
            function, frozenset(toolsets), read_only, open_world, unlogged, compact
        )
        return function

    return register


def tools_of(toolsets: Iterable[str]) -> dict[str, Tool]:
    """The tools of these toolsets by name, in a fixed order. Only their modules are imported."""
    chosen = set(toolsets)
    modules = [f"server.tools.{module}" for name, own in _MODULES.items() if name in chosen for module in own]
    for module in modules:
        importlib.import_module(module)
    offered = [tool for tool in _tools.values() if tool.toolsets & chosen]
    return {
        tool.name: tool for tool in sorted(offered, key=lambda tool: modules.index(tool.function.__module__))
    }
