"""What a project's manifests and its README say of it."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from indexer.api.sizes import clipped

_OTHER_MANIFESTS = re.compile(
    r"setup\.py|Pipfile|(?:build|settings)\.gradle(?:\.kts)?|build\.(?:sbt|zig)|Gemfile|mix\.exs"
    r"|Package\.swift|pubspec\.yaml|CMakeLists\.txt|meson\.build|configure\.ac|(?:GNU)?[Mm]akefile|[Jj]ustfile"
    r"|(?:WORKSPACE|MODULE\.bazel)|Dockerfile|(?:docker-)?compose\.ya?ml|deno\.json|go\.work|pnpm-workspace\.yaml"
    r"|.+\.(?:sln|[cf]sproj|gemspec|cabal)"
)
_PACKAGES = re.compile(r"setup\.py|build\.gradle(?:\.kts)?|mix\.exs|.+\.(?:[cf]sproj|gemspec)")
_LISTED_CHARS = 160
ABOUT_CHARS = 300
_SHORTEST_SENTENCE = 5  # words
_MARKUP = re.compile(
    r"<!--.*?-->|```.*?```|!\[[^\]]*\](?:\([^)]*\)|\[[^\]]*\])|<(h\d)\b.*?</\1>|<[^>]*>", re.S
)
_LINK = re.compile(r"\[([^\]]*)\](?:\([^)]*\)|\[[^\]]*\])")
_NO_PROSE = re.compile(r"\s*(?:[#|=+:]|\.\. |[-*] |[-~^*]{3}|\[[^\]]*\]:|> *\[!)")


class Manifest(NamedTuple):
    name: str = ""
    description: str = ""
    scripts: Iterable[str] = ()
    dependencies: Iterable[str] = ()
    entry_points: Iterable[str] = ()

    def summary(self) -> str:
        lists = ("scripts", self.scripts), ("needs", self.dependencies)
        parts = [f"{label} {_listed(list(names))}" for label, names in lists if names]
        return "; ".join(filter(None, [clipped(self.name.strip(), _LISTED_CHARS), *parts]))


def is_manifest(path: str) -> bool:
    """Below the top, only one that makes its folder a package."""
    folder, _, name = path.rpartition("/")
    return name in _READERS or bool((_PACKAGES if folder else _OTHER_MANIFESTS).fullmatch(name))


def read_manifest(name: str, text: str) -> Manifest:
    try:
        found = _READERS[name](text) if name in _READERS else Manifest()
        return Manifest(str(found.name), str(found.description), *([*map(str, own)] for own in found[2:]))
    except (ValueError, TypeError, AttributeError, RecursionError):
        return Manifest("could not be parsed")


def opening_of(readme: str) -> str:
    """Its first paragraph of prose."""
    for paragraph in re.split(r"\n\s*\n", _LINK.sub(r"\1", _MARKUP.sub("", readme))):
        lines = paragraph.split("\n")
        # A line that is underlined is a title.
        kept = (
            line
            for line, below in zip(lines, [*lines[1:], ""], strict=True)
            if not (_NO_PROSE.match(line) or below.startswith(("===", "---")))
        )
        prose = " ".join(" ".join(kept).lstrip("> ").replace("**", "").split())
        if len(re.findall(r"\w+", prose)) >= _SHORTEST_SENTENCE:
            return clipped(prose, ABOUT_CHARS)
    return ""


def _listed(names: list[str]) -> str:
    """As many as are worth their room."""
    text = ", ".join(names)
    if len(text) <= _LISTED_CHARS:
        return text
    kept = text[:_LISTED_CHARS].split(", ")[:-1]
    return ", ".join([*kept, f"{len(names) - len(kept)} more"])


def _titled(table: dict[str, Any]) -> tuple[str, str]:
    version = table.get("version")
    return f"{table.get('name', '')} {version if isinstance(version, str) else ''}", table.get(
        "description", ""
    )


def _npm(text: str) -> Manifest:
    package = json.loads(text)
    commands = package.get("bin", {})
    entries = [*([commands] if isinstance(commands, str) else commands.values()), package.get("main")]
    needs = package.get("dependencies") or package.get("require", {})
    scripts = sorted(package.get("scripts", {}), key=lambda name: not name.isalpha())
    return Manifest(*_titled(package), scripts, needs, filter(None, entries))


def _python(text: str) -> Manifest:
    table = tomllib.loads(text)
    project = table.get("project") or table.get("tool", {}).get("poetry", {})
    needs = [re.split(r"[^\w.-]", each)[0] for each in project.get("dependencies", ())]
    commands = [f"{name} = {target}" for name, target in project.get("scripts", {}).items()]
    return Manifest(*_titled(project), (), needs, commands)


def _pip(text: str) -> Manifest:
    return Manifest(dependencies=re.findall(r"^\w[\w.-]*(?![\w+:])", text, re.M))


def _cargo(text: str) -> Manifest:
    table = tomllib.loads(text)
    needs = table.get("dependencies") or table.get("workspace", {}).get("dependencies", {})
    return Manifest(*_titled(table.get("package", {})), (), needs)


def _go(text: str) -> Manifest:
    needs = re.findall(r"^(?:require)?[ \t]++\S{0,200}?([^/\s]{1,100})(?:/v\d+)? v\S+[ \t]*$", text, re.M)
    return Manifest("".join(re.findall(r"^module (\S+)", text, re.M)[:1]), dependencies=needs)


def _maven(text: str) -> Manifest:
    before, _, rest = text.partition("<parent>")
    own = re.split(r"<(?:dependencies|build|licenses)>", before + rest.partition("</parent>")[2])[0]
    table = dict(reversed(re.findall(r"<(artifactId|version|description)>([^<]*)<", own)))
    needs = re.findall(r"<dependency>\s*(?:<groupId>[^<]*</groupId>\s*)?<artifactId>([^<$]*)<", text)
    return Manifest(*_titled(table | {"name": table.get("artifactId", "")}), (), dict.fromkeys(needs))


_READERS: dict[str, Callable[[str], Manifest]] = {
    "package.json": _npm,
    "composer.json": _npm,
    "pyproject.toml": _python,
    "requirements.txt": _pip,
    "Cargo.toml": _cargo,
    "go.mod": _go,
    "pom.xml": _maven,
}
