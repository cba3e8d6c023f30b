"""The addresses of pages: without an extension, as a folder, by front matter and by the manifest."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from indexer.analysis.documents.links.model import Page
from indexer.search.links.sites import Mount, Site, Sites
from indexer.search.links.tree import Tree, is_below, joined, nearest, parent, upwards
from indexer.text.decoding import compose

_ENDING = re.compile(r"\.(?:mdx?|markdown|mdown|mkd|rst|txt|adoc|html?|xhtml|ipynb)$", re.IGNORECASE)
_COMPONENT = re.compile(r"(?:^|/)pages/.*(\.(?:[jt]sx?|astro|vue))$")
_INDEXES = ("index", "_index", "readme")
_NUMBER = re.compile(r"(?:^|(?<=/))\d+ *[-_.]+ *(?=[^\d/])")
_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)-")
_URL = re.compile(r"(?:[\w+.-]+:)?(?://([^/?#]*))?([^?#]*)(\?[^#]*)?")


class Routes:
    """A route is the path that a page would have if its address were the name of a file in its mount."""

    def __init__(self, tree: Tree, sites: Sites) -> None:
        self._tree, self._sites = tree, sites
        self._pages: dict[str, list[str]] = {}
        self._own: dict[str, str] = {}
        for path in tree.files:
            if ending := _ENDING.search(path):
                self._add(path, path[: ending.start()])
            elif "pages/" in path and (component := _COMPONENT.search(path)):
                self._add(path, path[: component.start(1)])
        self._urls: dict[tuple[str, str], str] = {}
        for path, row in tree.origin.rows.items():
            if row.url and compose(path) in tree.files:
                host, address, query = _parts(row.url)
                for key in ((host, address + query), ("", address + query)):
                    self._urls.setdefault(key, compose(path))

    def _add(self, path: str, stem: str) -> None:
        routes = list(_routes(stem, self._tree.pages.get(path, Page()), *self._sites.place(path)))
        self._own[path] = routes[0]
        for route in routes:
            self._pages.setdefault(route, []).append(path)

    def page(self, source: str, route: str) -> str | None:
        paths = self._pages.get(route) or self._pages.get(re.sub(r"(?:/index)?\.html?$", "", route), [])
        # `guide.md` comes before `guide/index.md`, and that before a page that only takes their address.
        named = [path for path in paths if path.startswith((f"{route}.", f"{route}/"))]
        return (
            min(named, key=lambda path: (path.count("/"), path.lower())) if named else nearest(source, paths)
        )

    def address(self, path: str) -> str:
        mount, _ = self._sites.place(path)
        return joined(mount.address, self._own.get(path, path).removeprefix(mount.folder))

    def listed(self, url: str) -> str | None:
        """The library document that has this URL. A URL without a host is of any."""
        if not self._urls:
            return None
        host, address, query = _parts(url)
        return self._urls.get((host, address + query)) or self._urls.get((host, address))


def is_index(path: str) -> bool:
    return _ENDING.sub("", path.rpartition("/")[2]).lower() in _INDEXES


def _routes(stem: str, page: Page, mount: Mount, site: Site) -> Iterator[str]:
    """The first is the page's own. Without a known site, every usual rule may hold."""
    folder, _, name = stem.rpartition("/")
    tops = [mount.folder] if site.generator else list(upwards(folder))
    slug = "" if "://" in page.slug else page.slug.removesuffix(".html")
    if slug:
        beside = [] if slug.startswith("/") else [folder]
        yield from (joined(top, slug) for top in (beside + tops if "blog" not in mount else tops + beside))
    if not slug or site.generator not in ("docusaurus", "astro", "hugo", "jekyll"):
        if site.generator in ("docusaurus", ""):
            yield from _docusaurus_routes(stem, page, mount)
        if not (page.id and site.generator == "docusaurus"):
            yield from [folder] * (name.lower() in _INDEXES) + [stem]
    if site.generator in ("astro", "hugo"):
        below = (folder if name.lower() in _INDEXES else stem).removeprefix(mount.folder)
        yield from [] if slug else [joined(mount.folder, below.lower().replace(" ", "-"))]
    yield from (joined(top, alias) for alias in page.aliases if "/" in alias for top in tops)


def _docusaurus_routes(stem: str, page: Page, mount: Mount) -> Iterator[str]:
    below = stem.removeprefix(mount.folder)
    below = _DATE.sub(r"\1/\2/\3/", below) if _DATE.search(below) else _NUMBER.sub("", below)
    folder, _, name = joined(mount.folder, below).rpartition("/")
    if name.lower() in (*_INDEXES, folder.rpartition("/")[2].lower()) and is_below(folder, mount.folder):
        yield folder
    yield joined(folder, page.id or name)


def _parts(url: str) -> tuple[str, str, str]:
    match = _URL.match(url)
    assert match
    return (match[1] or "").lower(), compose(unquote(match[2])).strip("/"), match[3] or ""


def beside(path: str, target: str) -> str:
    return joined(parent(path), target)
