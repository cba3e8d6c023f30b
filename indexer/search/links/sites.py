"""The sites that a tree is built into, told from their settings files, which are read and never run."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from indexer.analysis.documents.links.model import SlugRule, name_key
from indexer.search.links.tree import Tree, is_below, joined, parent

Generator = Literal["", "mkdocs", "docusaurus", "sphinx", "astro", "hugo", "vitepress", "jekyll", "obsidian"]


class Mount(NamedTuple):
    """A folder whose files are served below an address. Neither has a slash at its ends."""

    folder: str
    address: str = ""


class Site(NamedTuple):
    generator: Generator = ""
    folder: str = ""  # of its settings
    mounts: tuple[Mount, ...] = (Mount(""),)
    rules: tuple[SlugRule, ...] = ("github", "mkdocs")
    base: str = ""  # with which each of its addresses may start
    ends_with_slash: bool = False  # whether a page is served as a folder
    titles_are_labels: bool = False  # Sphinx's autosectionlabel
    titles_need_page: bool = False  # such a label is then `page:Title`
    inventories: tuple[str, ...] = ()  # the other projects whose labels it uses, by intersphinx
    names: tuple[str, ...] = ()  # the targets that Sphinx adds to every page

    @property
    def project(self) -> str:
        """The folder whose pages share their labels."""
        return self.folder if self.generator == "sphinx" else ""


_SETTINGS: dict[Generator, str] = {
    "mkdocs": r"mkdocs\.ya?ml|zensical\.toml",
    "docusaurus": r"docusaurus\.config\.[cm]?[jt]s",
    "sphinx": r"conf\.py",
    "astro": r"astro\.config\.[cm]?[jt]s",
    "hugo": r"hugo\.(?:toml|ya?ml|json)",
    "jekyll": r"_config\.ya?ml",
}
_FOLDERS: dict[str, Generator] = {".obsidian": "obsidian", ".vitepress": "vitepress"}
_CONTENT: dict[Generator, tuple[str, ...]] = {
    "astro": ("src/content/docs", "src/pages", "src/content", "public", "static"),
    "hugo": ("content", "content/en", "static", "assets"),
    "vitepress": ("", "public"),
}
_IS_SETTINGS = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _SETTINGS.items()))
_IS_SPHINX = re.compile(r"^(?:project|extensions|html_theme|master_doc|root_doc)\b", re.MULTILINE)
_PLUGIN = re.compile(r"""plugin-content-(docs|blog)['"]|\b(docs|blog)['"]?: *\{""")
_INVENTORY = re.compile(r"""['"]([\w.-]+)['"]: *\(\s*f?['"]http""")
_TARGET = re.compile(r"\.\. _`?([^:`\n]+)`?: ")
_LOCALE = re.compile(r"""['"]?\b([a-z]{2,3}(?:-\w+)?)['"]?: *\{\s*(?:label|lang):""")
_HOST = re.compile(r"^\w+://[^/]*")


class Sites:
    def __init__(self, tree: Tree) -> None:
        sites = sorted(_sites(tree))
        mounted = [(mount, site) for site in sites for mount in site.mounts]
        self._mounted = sorted(mounted, key=lambda each: -len(each[0].folder))
        self._by_folder: dict[str, tuple[Mount, Site]] = {}

    def of(self, path: str) -> Site:
        return self.place(path)[1]

    def place(self, path: str) -> tuple[Mount, Site]:
        """The innermost mount that holds a file."""
        if (folder := parent(path)) not in self._by_folder:
            holding = (each for each in self._mounted if is_below(folder, each[0].folder))
            self._by_folder[folder] = next(holding, (Mount(""), Site()))
        return self._by_folder[folder]


def _sites(tree: Tree) -> Iterator[Site]:
    for folder in tree.folders:
        if generator := _FOLDERS.get(folder.rpartition("/")[2]):
            text = "".join(
                tree.settings(f"{folder}/config.{ending}") for ending in ("ts", "mts", "js", "mjs")
            )
            yield _site(tree, generator, parent(folder), text)
    for name, paths in tree.by_name.items():
        for path in paths if (match := _IS_SETTINGS.fullmatch(name)) else ():
            generator = next(each for each in _SETTINGS if match and match[each])
            if generator != "sphinx" or _IS_SPHINX.search(tree.settings(path)):
                yield _site(tree, generator, parent(path), tree.settings(path))


def _site(tree: Tree, generator: Generator, folder: str, text: str) -> Site:
    mounts = tuple(Mount(joined(folder, each)) for each in _CONTENT.get(generator, ("",)))
    base = _HOST.sub("", _value(text, "site_url|base(?:Url|URL|url)?") or "").strip("/")
    site = Site(generator, folder, mounts, base=base)
    match generator:
        case "mkdocs":
            text += "\n" + tree.settings(joined(folder, _value(text, "INHERIT") or ""))
            return site._replace(
                mounts=(Mount(joined(folder, _value(text, "docs_dir") or "docs")),),
                rules=site.rules if "slugify" in text else ("mkdocs",),
                ends_with_slash=_value(text, "use_directory_urls") != "false",
            )
        case "docusaurus":
            return site._replace(
                mounts=tuple(dict.fromkeys(_docusaurus_mounts(tree, folder, text))),
                rules=("github",),
                ends_with_slash=_value(text, "trailingSlash") == "true",
            )
        case "sphinx":
            return site._replace(
                rules=("sphinx", "github"),
                titles_are_labels="autosectionlabel" in text,
                titles_need_page=_value(text, "autosectionlabel_prefix_document") == "True",
                inventories=tuple(_INVENTORY.findall(text)),
                names=tuple(map(name_key, _TARGET.findall(text))),
            )
        case "astro":
            # Starlight serves the original where a page has no translation.
            docs = mounts[0].folder
            originals = joined(docs, _value(text, "defaultLocale") or "") if "root:" not in text else docs
            mounts += tuple(Mount(originals, locale) for locale in _LOCALE.findall(text))
            return site._replace(mounts=mounts, rules=("github",), ends_with_slash=True)
        case "hugo":
            return site._replace(rules=("github",), ends_with_slash=True)
        case "obsidian":
            return site._replace(rules=("obsidian", "github"))
    return site


def _docusaurus_mounts(tree: Tree, folder: str, text: str) -> Iterator[Mount]:
    plugins = list(_PLUGIN.finditer(text))
    docs = Mount(joined(folder, "docs"), "docs")
    for number, plugin in enumerate(plugins):
        options = text[plugin.end() : plugins[number + 1].start() if number + 1 < len(plugins) else None]
        kind = plugin[1] or plugin[2]
        path, address = _value(options, "path") or kind, _value(options, "routeBasePath")
        yield (mount := Mount(joined(folder, path), (kind if address is None else address).strip("/")))
        docs = mount if plugin[2] == "docs" else docs
    yield from (docs, Mount(docs.folder, joined(docs.address, "next")))
    for number, version in enumerate(_versions(tree.settings(joined(folder, "versions.json")))):
        versioned = joined(folder, f"versioned_docs/version-{version}")
        yield Mount(versioned, joined(docs.address, version))
        yield from [Mount(versioned, docs.address)] * (number == 0)
    translated = re.compile(
        re.escape(joined(folder, "i18n")) + r"/([^/]+)/docusaurus-plugin-content-docs/current"
    )
    for match in filter(None, map(translated.fullmatch, sorted(tree.folders))):
        yield from (Mount(each, joined(match[1], docs.address)) for each in (match[0], docs.folder))
    yield Mount(joined(folder, "blog"), "blog")
    yield from (Mount(joined(folder, each)) for each in ("src/pages", "static"))


def _versions(text: str) -> list[str]:
    with suppress(ValueError, TypeError, RecursionError):
        return [version for version in json.loads(text) if isinstance(version, str)]
    return []


def _value(text: str, keys: str) -> str | None:
    """The first plain value of one of these keys, in YAML, TOML or JavaScript."""
    key = rf"""(?:^|[{{,])[ \t]*['"]?(?:{keys})['"]? *[:=] *"""
    match = re.search(rf"""{key}(?:['"]([^'"\n]*)['"]|([\w:/.-]+)[ \t\r]*(?:[,}}#]|$))""", text, re.MULTILINE)
    return match and (match[1] or match[2] or "")
