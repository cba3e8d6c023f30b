"""An OpenAPI or Swagger description: a section for each operation, schema and way to sign in."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from urllib.parse import unquote

from indexer.analysis import limits
from indexer.analysis.documents.conversion.draft import Draft
from indexer.analysis.documents.conversion.located import Path, load
from indexer.analysis.documents.headings import one_line
from indexer.analysis.documents.refusals import RefusedError

Map = dict[str, Any]
_Entry = tuple[Path, str, Callable[[], Iterator[str]]]  # its place, its heading and its blocks

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_LOCATED_DEPTH = 3  # paths, a path, a method
_MOST_STEPS = 4  # through references, arrays and unions, which may form a cycle
_MOST_CHOICES = 30
_MOST_VALUES = 300  # of an enum


def convert(path: str, content: bytes) -> Draft:
    if len(content) > limits.PARSED_BYTES:
        raise RefusedError("over_limits")
    root, lines = load(content.decode(), _LOCATED_DEPTH)
    draft = Draft()
    # A description that is split over files may keep its schemas in one that has no version.
    if not _map(root).keys() & {"openapi", "swagger", "components"}:
        return draft
    draft.title = _text(_map(root.get("info")).get("title"))

    def place(path: Path) -> tuple[int, int]:
        return lines.get(path) or (place(path[:-1]) if path else (1, 1))

    for own, heading, blocks in sorted(_Api(root).entries(), key=lambda entry: place(entry[0])):
        first, last = place(own)
        draft.heading(2, heading, first, last)
        for block in blocks():
            draft.block(block, first, last)
    return draft


class _Api:
    def __init__(self, root: Map) -> None:
        self._root, self._work_left = root, limits.PARSED_LINES

    def entries(self) -> Iterator[_Entry]:
        root, components = self._root, _map(self._root.get("components"))
        if root.keys() & {"info", "servers", "host"}:
            yield ("info",), "Overview", self._overview
        if tags := [
            f"- {_described(_text(tag.get('name')), tag)}"
            for tag in _maps(root.get("tags"))
            if "description" in tag
        ]:
            yield ("tags",), "Tags", partial(iter, ["\n".join(tags)])
        for group in ("paths", "webhooks"):
            for route, written in _map(root.get(group)).items():
                item = self._resolved(written)
                for method in filter(item.__contains__, _METHODS):
                    operation = _map(item[method])
                    heading = " — ".join(
                        filter(None, [f"{method.upper()} {route}", _text(operation.get("summary"))])
                    )
                    yield (group, route, method), heading, partial(self._operation, item, operation)
        for label, blocks, key, old_key in [
            ("Schema", self._schema, "schemas", "definitions"),
            ("Authentication", self._scheme, "securitySchemes", "securityDefinitions"),
        ]:
            for path, named in [(("components", key), components.get(key)), ((old_key,), root.get(old_key))]:
                for name, value in _map(named).items():
                    yield (*path, name), f"{label} {name}", partial(blocks, _map(value))

    def _overview(self) -> Iterator[str]:
        root, info = self._root, _map(self._root.get("info"))
        yield from (_text(info.get(key)) for key in ("summary", "description"))
        servers = [_described(_text(each.get("url")), each) for each in _maps(root.get("servers"))]
        yield _facts(
            Version=info.get("version"),
            Servers=servers or _text(root.get("host")) + _text(root.get("basePath")),
        )

    def _operation(self, item: Map, operation: Map) -> Iterator[str]:
        yield "Deprecated." * _is_set(operation.get("deprecated"))
        yield _text(operation.get("description") or item.get("description"))
        security = [
            name for each in _maps(operation.get("security", self._root.get("security"))) for name in each
        ]
        yield _facts(operationId=operation.get("operationId"), Tags=operation.get("tags"), Security=security)
        parameters = map(
            self._resolved, [*_maps(item.get("parameters")), *_maps(operation.get("parameters"))]
        )
        yield _listed("Parameters:", [line for each in parameters for line in self._parameter(each)])
        if body := self._resolved(operation.get("requestBody")):
            media, schema = _payload(body)
            title = _described(_noted("Request body", media, self._type(schema)), body)
            yield "\n".join([title, *self._fields(schema)])
        responses = ((code, self._resolved(each)) for code, each in _map(operation.get("responses")).items())
        yield _listed(
            "Responses:",
            [
                f"- {_described(_noted(code, self._type(_payload(each)[1])), each)}"
                for code, each in responses
            ],
        )

    def _parameter(self, parameter: Map) -> Iterator[str]:
        name, schema = _text(parameter.get("name") or parameter.get("$ref")), _map(parameter.get("schema"))
        notes = (
            _text(parameter.get("in")),
            self._type(schema or parameter),
            "required" * _is_set(parameter.get("required")),
        )
        yield f"- {_described(_noted(f'`{name}`', *notes, *_bounds(schema or parameter)), parameter)}"
        if parameter.get("in") == "body":
            yield from (f"  {line}" for line in self._fields(schema))

    def _schema(self, schema: Map) -> Iterator[str]:
        yield _text(schema.get("description") or schema.get("title"))
        yield "\n".join(self._fields(schema)) or ", ".join(
            filter(None, [self._type(schema), *_bounds(schema)])
        )

    def _scheme(self, scheme: Map) -> Iterator[str]:
        yield _text(scheme.get("description"))
        for each in [scheme, *map(_map, _map(scheme.get("flows")).values())]:
            yield _facts(**{key: value for key, value in each.items() if key != "description"})
            yield _listed(
                "Scopes:", [f"- `{name}`: {_text(text)}" for name, text in _map(each.get("scopes")).items()]
            )

    def _fields(self, written: Map, steps: int = _MOST_STEPS) -> Iterator[str]:
        """Those of the schema itself. A field of another schema's type only names it."""
        schema = self._resolved(written)
        self._work_left -= 1 + len(_map(schema.get("properties")))
        if self._work_left < 0:  # aliases and references can make a small file stand for any number of fields
            raise RefusedError("over_limits")
        parts = [*_maps(schema.get("allOf"))[:_MOST_CHOICES], *_maps([schema.get("items")])] if steps else []
        yield from (line for part in parts for line in self._fields(part, steps - 2))
        required = schema["required"] if isinstance(schema.get("required"), list) else []
        for name, value in _map(schema.get("properties")).items():
            notes = self._type(field := _map(value)), "required" * (name in required), *_bounds(field)
            inline = [each for each in _variants(field) if "$ref" not in each]
            described = next((each for each in [field, *inline] if "description" in each), field)
            yield f"- {_described(_noted(f'`{name}`', *notes), described)}"
            yield from (f"  {line}" for each in inline if steps for line in self._fields(each, steps - 2))

    def _type(self, schema: Map, steps: int = _MOST_STEPS) -> str:
        if reference := _text(schema.get("$ref")):
            return reference.rpartition("/")[2]
        if steps and (items := _map(schema.get("items"))):
            return f"array of {self._type(items, steps - 1) or 'any'}"
        for key, joint in (("oneOf", " or "), ("anyOf", " or "), ("allOf", " and ")):
            if steps > 0 and (choices := _maps(schema.get(key))[:_MOST_CHOICES]):
                return joint.join(
                    dict.fromkeys(filter(None, (self._type(each, max(0, steps - 2)) for each in choices)))
                )
        return _joined(schema.get("type"), " or ")

    def _resolved(self, value: Any) -> Map:
        """A reference into another file stays as it is."""
        for _ in range(_MOST_STEPS):
            if not (reference := _text(_map(value).get("$ref"))).startswith("#/"):
                break
            value = self._root
            for step in unquote(reference[2:]).split("/"):
                value = _map(value).get(step.replace("~1", "/").replace("~0", "~"))
        return _map(value)


def _variants(schema: Map) -> list[Map]:
    """What a field is, or is a list or a choice of."""
    choices = [*_maps(schema.get("oneOf")), *_maps(schema.get("anyOf"))][:_MOST_CHOICES]
    return [_map(each.get("items")) or each for each in choices or [schema]]


def _payload(message: Map) -> tuple[str, Map]:
    """The first media type of a request or a response, and its schema."""
    media, content = next(iter(_map(message.get("content")).items()), ("", message))
    return media, _map(_map(content).get("schema"))


def _bounds(schema: Map) -> list[str]:
    named = {"enum": "one of"} | {
        key: key for key in ("default", "minimum", "maximum", "maxLength", "format")
    }
    return [f"{name} {text}" for key, name in named.items() if (text := _joined(schema.get(key), " | "))]


def _facts(**facts: Any) -> str:
    return "\n".join(f"{name}: {text}" for name, value in facts.items() if (text := _joined(value, ", ")))


def _listed(title: str, lines: list[str]) -> str:
    return "\n".join([title, *lines]) if lines else ""


def _noted(name: str, *notes: str) -> str:
    return f"{name} ({', '.join(filter(None, notes))})" if any(notes) else name


def _described(name: str, owner: Map) -> str:
    description = one_line(_text(owner.get("description")))
    return f"{name}: {description}" if description else name


def _joined(value: Any, joint: str) -> str:
    return (
        joint.join(filter(None, map(_text, value[:_MOST_VALUES])))
        if isinstance(value, list)
        else _text(value)
    )


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).strip() if isinstance(value, str | int | float) else ""


def _is_set(value: Any) -> bool:
    return _text(value).lower() == "true"


def _map(value: Any) -> Map:
    return value if isinstance(value, dict) else {}


def _maps(value: Any) -> list[Map]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
