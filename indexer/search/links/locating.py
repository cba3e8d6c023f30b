"""The file that a link names, in each syntax."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from urllib.parse import unquote, urljoin

from indexer.analysis.documents.links.model import Link, name_key
from indexer.search.links.routes import Routes, beside, is_index
from indexer.search.links.sites import Mount, Sites
from indexer.search.links.tree import Tree, is_below, is_html, joined, nearest, parent, upwards
from indexer.text.decoding import compose

_MARKDOWN = (".md", ".mdx", ".markdown")
_SPHINX_SOURCES = (".rst", ".txt", ".md", ".ipynb", ".rst.txt")
_FILE_ENDING = re.compile(r"\.(?!html?$)[A-Za-z]\w{0,7}$")
_STATIC = ("", "static", "public")


class Locator:
    """Each method returns the path of a file or folder that the tree has, or None."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.sites = Sites(tree)
        self.routes = Routes(tree, self.sites)

    def url(self, source: str, link: Link, address: str) -> str | None:
        """`address` is the link's target without its anchor."""
        written, row = address.partition("?")[0], self.tree.files[source].row
        if written.startswith("/") and (listed := self.routes.listed(address)):
            return listed
        # A name may really hold a percent sign.
        for path in dict.fromkeys([compose(unquote(written)), written]):
            search = self._absolute if path.startswith("/") else self._relative
            if (
                found := next((each for each in search(source, link, path) if each is not None), None)
            ) is not None:
                return found
        return self.routes.listed(_from_url(row.url, address)) if row and row.url else None

    def _relative(self, source: str, link: Link, path: str) -> Iterator[str | None]:
        yield self._at(source, beside(source, path), folders=False)
        mount, site = self.sites.place(source)
        if site.generator == "obsidian" or (not site.generator and self.tree.pages[source].is_wiki):
            yield self.wiki(source, path)
        if site.generator == "docusaurus" and path.endswith(_MARKDOWN):
            yield from self._in_docusaurus(source, mount, path)
        if (link.syntax == "href" or not _FILE_ENDING.search(path)) and not is_html(source):
            own = self.routes.address(source)
            as_folder = (
                site.ends_with_slash
                or is_index(source)
                or (site.generator in ("", "sphinx") and path.endswith("/"))
            )
            yield self._served(source, joined(own if as_folder else parent(own), path))
        yield self._at(source, beside(source, path))

    def _absolute(self, source: str, link: Link, path: str) -> Iterator[str | None]:
        site = self.sites.of(source)
        if site.generator == "docusaurus" and path.endswith(_MARKDOWN):
            yield self._at(source, joined(self.sites.place(source)[0].folder, path))
        yield self._served(source, joined(path))
        if site.base and is_below(joined(path), site.base):
            yield self._served(source, joined(path).removeprefix(site.base))
        if site.generator and _FILE_ENDING.search(path):
            yield from (self._at(source, joined(top, path)) for top in (site.folder, ""))

    def _in_docusaurus(self, source: str, mount: Mount, path: str) -> Iterator[str | None]:
        """A file is also looked for from the top of the content, and a translation's among the originals."""
        if not path.startswith("."):
            yield self._at(source, joined(mount.folder, path))
        for other in self.sites.of(source).mounts if "i18n/" in mount.folder else ():
            if other.address == mount.address:
                yield self._at(source, joined(other.folder, parent(source).removeprefix(mount.folder), path))

    def _served(self, source: str, address: str) -> str | None:
        site = self.sites.of(source)
        tops = reversed(list(upwards(parent(source))))
        mounts = site.mounts if site.generator else [Mount(joined(top, s)) for top in tops for s in _STATIC]
        address = address.strip("/")
        paths = [
            joined(m.folder, address.removeprefix(m.address)) for m in mounts if is_below(address, m.address)
        ]
        found = (self._at(source, path, folders=folders) for folders in (False, True) for path in paths)
        return next((each for each in found if each is not None), None)

    def _at(self, source: str, path: str, *, folders: bool = True) -> str | None:
        if path in self.tree.files:
            return path
        return self.routes.page(source, path) or (path if folders and path in self.tree.folders else None)

    def wiki(self, source: str, name: str) -> str | None:
        """As Obsidian does: by the end of a path, in any case, and the nearest of several."""
        site = self.sites.of(source)
        vault = site.folder if site.generator == "obsidian" else ""
        name = name.lower()
        # GitHub's wikis write a hyphen for each space.
        for spelling in dict.fromkeys([f"{name}.md", name, f"{name}.mdx", name.replace(" ", "-") + ".md"]):
            namesakes = self.tree.by_name.get(spelling.rpartition("/")[2], ())
            paths = {path.lower(): path for path in sorted(namesakes) if is_below(path, vault)}
            from_vault, from_here = joined(vault.lower(), spelling), beside(source.lower(), spelling)
            if spelling.startswith(("./", "../")):
                found = paths.get(from_here)
            else:
                ends = (path for low, path in paths.items() if low.endswith(f"/{joined(spelling)}"))
                found = paths.get(from_vault) or paths.get(from_here) or nearest(source, ends)
            if found:
                return found
        return None

    def file(self, source: str, path: str, endings: tuple[str, ...] = ("",)) -> str | None:
        paths = (joined(top, path) + ending for top in self._starts(source, path) for ending in endings)
        return next((each for each in paths if each in self.tree.files), None)

    def image(self, source: str, path: str) -> str | None:
        """Sphinx takes `logo.*` for whichever format suits the output."""
        return self.file(source, path[:-2], (".svg", ".png", ".gif", ".jpg", ".jpeg", ".pdf"))

    def document(self, source: str, name: str) -> str | None:
        return self.file(source, name, (posixpath.splitext(source)[1], *_SPHINX_SOURCES, ""))

    def documents(self, source: str, pattern: str) -> list[str]:
        for whole in (joined(top, pattern) for top in self._starts(source, pattern)):
            names = ((path, posixpath.splitext(path)[0]) for path in self.tree.pages if path != source)
            if paths := [
                path
                for path, name in names
                if path.endswith(_SPHINX_SOURCES)
                and ("**" in whole or name.count("/") == whole.count("/"))
                and fnmatchcase(name, whole)
            ]:
                return paths
        return []

    def _starts(self, source: str, path: str) -> list[str]:
        """The folders from which a directive's path may start."""
        site = self.sites.of(source)
        if site.generator == "mkdocs":
            return [site.folder, site.mounts[0].folder, parent(source)]
        if not path.startswith("/"):
            return [parent(source)]
        return [site.folder] if site.generator == "sphinx" else list(upwards(parent(source)))

    def label(self, source: str, label: str) -> str | None:
        site = self.sites.of(source)
        document, colon, title = label.partition(":")
        if paths := self.labels.get((site.project, name_key(label))):
            return nearest(source, paths)
        path = self.document(source, f"/{document}") if colon and site.titles_are_labels else None
        return path if path in self.tree.pages and name_key(title) in self.tree.pages[path].titles else None

    @cached_property
    def labels(self) -> dict[tuple[str, str], list[str]]:
        """The pages that have each label, by the folder of their project."""
        paths: dict[tuple[str, str], list[str]] = {}
        for path, page in self.tree.pages.items():
            for label in page.labels:
                paths.setdefault((self.sites.of(path).project, label), []).append(path)
        titled: dict[tuple[str, str], list[str]] = {}
        for path, page in self.tree.pages.items():
            site = self.sites.of(path)
            for title in page.titles if site.titles_are_labels and not site.titles_need_page else ():
                titled.setdefault((site.project, title), []).append(path)
        return titled | paths


def _from_url(base: str, address: str) -> str:
    try:
        return urljoin(base, address)
    except ValueError:
        return address
