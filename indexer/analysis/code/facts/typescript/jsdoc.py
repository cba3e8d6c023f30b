"""The types that JavaScript writes in comments."""

import re

from tree_sitter import Node

from indexer.analysis.code.facts import table
from indexer.analysis.code.facts.spelled_types import spelled_type
from indexer.analysis.code.facts.table import Declared
from indexer.analysis.code.facts.terms import EXPORT, NOTHING, UNKNOWN, WHOLE
from indexer.analysis.code.facts.typescript.modules import TypeScriptModules

_TAG = re.compile(
    r"@(param|returns?|type|typedef|prop(?:erty)?)\s++\{((?:[^{}]|\{[^{}]*+\})*+)\}[ \t]*+\[?([\w$]*+)(?!\.)"
)
# What may stand between a comment and the function or the name that it describes.
_LEAD = re.compile(r"\s*+(?:(?:export|default|const|let|var)\s++)*+(?:[\w$.]++\s*+[=:]\s*+)?")
_LEAD_BYTES = 200
_TEMPLATE = re.compile(r"@template\s++(?:\{[^\n]*?\}\s*+)?\[?(\w++(?:,\s*+\w++)*+)")
_NOT_NAMED = {
    "null": NOTHING,
    "undefined": NOTHING,
    "void": NOTHING,
    "any": UNKNOWN,
    "object": UNKNOWN,
    "Object": UNKNOWN,
}


class Documented(TypeScriptModules):
    def __init__(self, path: str, text: bytes) -> None:
        super().__init__(path, text)
        self.is_javascript = path.endswith(("js", "jsx"))
        self._has_tags = self.is_javascript and "/**" in self.text
        templates = _TEMPLATE.findall(self.text) if self._has_tags else []
        self._not_named = _NOT_NAMED | {
            name.strip(): UNKNOWN for each in templates for name in each.split(",")
        }

    def tags(self, node: Node) -> dict[str, str]:
        """The terms in the comment before a node: by parameter, and under "@returns" and "@type"."""
        start = node.start_byte
        end = self.text.rfind("*/", max(0, start - _LEAD_BYTES), start) if self._has_tags else -1
        if end < 0 or not _LEAD.fullmatch(self.text, end + len("*/"), start):
            return {}
        found = _TAG.findall(self.text, self.text.rfind("/*", 0, end), end)
        keys = {"return": "@returns", "returns": "@returns", "type": "@type"}
        return {
            keys.get(tag, name): self._spelled(text)
            for tag, text, name in found
            if tag in keys or tag == "param"
        }

    def on_parenthesized_expression(self, node: Node) -> str:
        term = self.last(node)
        return self.tags(node).get("@type", term) if self._has_tags else term

    def end_top_level(self) -> None:
        owner = ""
        for found in _TAG.finditer(self.text) if self._has_tags and "@typedef" in self.text else ():
            tag, text, name = found.groups()
            if tag == "typedef" and name and name not in self.top.names:
                owner, kind = name, table.INTERFACE if text.lower() == "object" else table.TYPE
                self._add(name, kind, found.start(3), self._spelled(text))
                self._add(EXPORT + name, table.IMPORT, found.start(3), f"#{name}")
            elif tag.startswith("prop") and name and owner:
                self._add(f"{owner}.{name}", table.VARIABLE, found.start(3), self._spelled(text))

    def _add(self, path: str, kind: str, offset: int, term: str) -> None:
        self.facts.declarations.append(Declared(path, kind, offset, term))

    def _spelled(self, text: str) -> str:
        return spelled_type(self, text, self._named)

    def _named(self, dotted: str, arguments: list[str]) -> str:
        if dotted.startswith("import("):
            module, _, rest = dotted.removeprefix("import(").partition(")")
            named = f"@{module[1:-1]}" + (rest.rstrip(".").replace(".", " .") or f" .{WHOLE}")
        elif dotted in self._not_named and not arguments:
            return self._not_named[dotted]
        else:
            named = self.dotted(dotted)
        return self.with_arguments(f"{named} *", arguments)
