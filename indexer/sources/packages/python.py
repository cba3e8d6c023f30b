"""Python distributions, by their own name or that of a module in them."""

import posixpath
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from indexer.errors import KartotekaError
from indexer.sources.packages.disk import Disk
from indexer.sources.packages.environments import Site, sites_of
from indexer.sources.packages.model import Asked, Installed, Part, table, word
from indexer.sources.worktree.sandbox import plain_path

_INFO = (".dist-info", ".egg-info", ".egg-link")
_MOST_SHARING = 8
_README_NAMES = {"text/markdown": "README.md", "text/x-rst": "README.rst"}


def normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def names(disk: Disk) -> Iterator[str]:
    for site in sites_of(disk):
        yield from (each.short_name for each in _distributions(disk, site))


def find(disk: Disk, asked: Asked) -> Iterator[Installed]:
    if not re.fullmatch(r"[\w.-]+", asked.name):
        return
    sites = [_distributions(disk, site) for site in sites_of(disk)]
    wanted = normalised(asked.name)
    named = [(each, "", every) for every in sites for each in every if normalised(each.short_name) == wanted]
    found = named or [(*own, every) for every in sites for own in _providing(every, asked)]
    for each, inner, neighbours in found:
        if installed := each.installed(inner, neighbours):
            yield installed


def _distributions(disk: Disk, site: Site) -> list["_Distribution"]:
    found = (site.folder / name for name in sorted(disk.names(site.folder)) if name.endswith(_INFO))
    return [
        _Distribution(disk, site, info)
        for info in found
        if not disk.project.hides(f"{info.as_posix()}/METADATA")
    ]


def _providing(every: list["_Distribution"], asked: Asked) -> list[tuple["_Distribution", str]]:
    """The distribution with a module. What follows the module in the name, such as a class, is let go."""
    steps = asked.name.replace("-", "_").split(".")
    for stubs in ("", "-stubs"):
        for count in range(len(steps), 0, -1):
            module = "/".join([steps[0] + stubs, *steps[1:count]])
            owners = [each for each in every if each.has(module)]
            # In a namespace, each has its own folders, and the rest of the name is in none of them.
            owners = [each for each in owners if each.has(f"{module}/__init__")] or owners
            if len(owners) > 1 and count == len(steps):
                listed = ", ".join(each.short_name for each in owners[:_MOST_SHARING])
                raise KartotekaError(
                    "invalid_argument",
                    f"{len(owners)} distributions share {asked.name!r}. Name one: {listed}.",
                )
            if owners:
                is_meant = count == len(steps) or (len(owners) == 1 and owners[0].is_regular(module))
                return [(owners[0], module)] if is_meant else []
    return []


class _Distribution:
    def __init__(self, disk: Disk, site: Site, info: Path) -> None:
        self._disk, self._site, self._info = disk, site, info
        self.short_name = re.sub(r"-\d.*", "", info.stem).replace("_", "-")

    def has(self, module: str) -> bool:
        if re.search(rf"(?im)^{re.escape(module)}(?:/|(?:\.[\w-]+)?\.(?:pyi?|so|pyd)\b|$)", self._listed):
            return True
        top, _, rest = module.partition("/")
        if rest and top in self._listed.split("\n"):  # only its top folders are recorded
            return any(self._disk.below(self._site.folder, module + end) for end in ("", ".py"))
        checkout = self._checkout
        places = (f"{start}{module}{end}" for start in ("", "src/") for end in ("/__init__.py", ".py"))
        return bool(checkout) and any(checkout and self._disk.below(checkout.folder, each) for each in places)

    def is_regular(self, module: str) -> bool:
        """A package with an `__init__`, or one file."""
        return self.has(f"{module}/__init__") or f"\n{module.lower()}/" not in f"\n{self._listed.lower()}"

    def installed(self, inner: str, every: list["_Distribution"]) -> Installed | None:
        head, _, body = self._metadata().partition("\n\n")
        fields = dict(reversed(re.findall(r"(?m)^([\w-]+): ?(.*(?:\n[ \t].*)*)", head)))
        if not (name := word(fields.get("Name", "").strip())):
            return None
        parts = [self._checkout] if self._checkout else [self._part()]
        tops = {path.partition("/")[0].removesuffix(".py") for path in parts[0].only or ()}
        stubs = sorted({f"{top}-stubs" for top in tops} & self._disk.names(self._site.folder))
        for other in every if stubs else ():
            if other is not self and any(map(other.has, self._stubbed(stubs, parts[0]))):
                parts.append(other._part())
        is_bare = not self._checkout and bool(self._editable_url)
        texts = {} if self._checkout else _texts(head, fields, body)
        version = word(fields.get("Version", "").strip())
        return Installed("pypi", name, version, tuple(parts), self._site.rank, inner, texts, is_bare)

    def _stubbed(self, stubs: list[str], own: Part) -> Iterator[str]:
        """In a namespace, only the stubs of its own folders."""
        for folder in stubs:
            top = folder.removesuffix("-stubs")
            inner = {path.split("/")[1] for path in own.only or () if path.startswith(f"{top}/")}
            yield from [folder] if self.is_regular(top) else (f"{folder}/{name}" for name in inner)

    def _metadata(self) -> str:
        disk, info = self._disk, self._info
        if info.suffix == ".egg-link":
            folder = self._checkout and self._checkout.folder
            eggs = (
                [folder / name for name in disk.subfolders(folder) if name.endswith(_INFO)] if folder else []
            )
            return disk.text(eggs[0], "PKG-INFO") if eggs else ""
        if disk.real(info) != info:
            return ""
        return disk.text(info, "METADATA") or disk.text(info, "PKG-INFO") or disk.text(info.parent, info.name)

    def _part(self) -> Part:
        """The files are found by a walk from the site, so a row that leads elsewhere names none."""
        rows = self._listed.split("\n")
        self._disk.note(self._info / "RECORD")
        if self._record:
            rows = [row.rsplit(",", 2)[0].strip('"') for row in rows]
        else:
            rows += [f"{row}.py" for row in rows]
        paths = (posixpath.normpath(row.replace("\\", "/")) for row in rows if row)
        own = (path for path in paths if not path.partition("/")[0].endswith((*_INFO, ".pth", ".")))
        return Part(self._site.folder, only=frozenset(own))

    @cached_property
    def _record(self) -> str:
        return self._read("RECORD")

    @cached_property
    def _listed(self) -> str:
        """Lines that start with the paths of its files; or with those of its folders, if no more is known."""
        if self._record:
            return self._record
        if files := self._read("installed-files.txt").replace("\\", "/").split("\n")[:-1]:
            return "\n".join(path.removeprefix("../") for path in files if path.startswith("../"))
        tops, name = self._read("top_level.txt").split(), self.short_name.replace("-", "_").lower()
        if self._read("namespace_packages.txt").strip():
            return "\n".join(f"{top}/{name.removeprefix(top).lstrip('._')}" for top in tops)
        return "\n".join(tops or [name])

    def _read(self, name: str) -> str:
        """Installing any distribution changes the site's own stamp, so the many that are passed need none."""
        return self._disk.text(self._info, name, noted=False)

    @cached_property
    def _checkout(self) -> Part | None:
        """The source of an editable install, if it may be read."""
        disk, info = self._disk, self._info
        if info.suffix == ".egg-link":
            return disk.part(info.parent / disk.text(info.parent, info.name).partition("\n")[0].strip())
        with suppress(KartotekaError):
            return disk.part(Path(plain_path(url))) if (url := self._editable_url) else None
        return None

    @cached_property
    def _editable_url(self) -> str:
        if "/direct_url.json" not in self._record or '"editable"' not in self._read("direct_url.json"):
            return ""
        direct = self._disk.json(self._info, "direct_url.json")
        url, is_editable = str(direct.get("url")), table(direct.get("dir_info")).get("editable")
        return url if is_editable and url.startswith("file:") else ""


def _texts(head: str, fields: dict[str, str], body: str) -> dict[str, str]:
    """Old metadata has the README as a field, with a margin."""
    first, _, rest = fields.get("Description", "").partition("\n")
    readme = body if body.strip() else f"{first}\n{textwrap.dedent(re.sub(r'(?m)^ {7}[|]', '', rest))}"
    name = _README_NAMES.get(fields.get("Description-Content-Type", "").partition(";")[0].strip(), "README")
    texts = {"METADATA": re.sub(r"(?m)^Description:.*(?:\n[ \t].*)*\n?", "", head).rstrip("\n") + "\n"}
    return texts | ({name: readme} if readme.strip() not in ("", "UNKNOWN") else {})
