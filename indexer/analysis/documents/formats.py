"""Which files are documents, and in which markup, by the path alone."""

import re
from typing import Literal

Format = Literal["markdown", "mdx", "rst", "asciidoc", "text"]

_BY_EXTENSION: dict[str, Format] = {
    "md": "markdown",
    "markdown": "markdown",
    "mdown": "markdown",
    "mkd": "markdown",
    "mdx": "mdx",
    "rst": "rst",
    "adoc": "asciidoc",
    "asciidoc": "asciidoc",
}
_DOCS_FOLDER = re.compile(
    r"(?:^|[/_.-])(?:docs?|documentation|manuals?|guides?|handbook|howtos?|tutorials?|wiki|документация)/"
    r"|(?:^|/)docs?[_-][^/]*/"
)
_TEXT_FOR_PROGRAMS = re.compile(
    r"(?:.*[_.-])?(?:requirements|constraints)(?:[_.-](?:dev|docs?|tests?|ci|rtd|lock))?\.txt"
    r"|(?:cmakelists|cmakecache|robots|runtime|.*wordlist)\.txt"
)
# README.ru and README.Debian are prose; readme.py and README.html are not.
_README = re.compile(r"readme(?:[_-][\w-]+)?(?:\.[\w.-]+)?")
_NOT_PROSE = re.compile(
    r"py[ci]?|[cm]?[jt]sx?|[ch](?:pp)?|cc|cs|go|rs|rb|php|java|kt|swift|lua|pl|sh|bat|ps1|vue|svelte|s?css"
    r"|html?|xml|json|ya?ml|toml|ipynb|snap|pot?|png|jpe?g|gif|svg|pdf|docx?|rtf|gz|zip"
)


def is_document(path: str) -> bool:
    return format_of(path) is not None


def format_of(path: str) -> Format | None:
    """Return the markup that the name promises; "text" promises none, and the content decides."""
    folder, slash, name = path.lower().rpartition("/")
    extension = name.rpartition(".")[2] if "." in name else ""
    if extension in _BY_EXTENSION:
        return _BY_EXTENSION[extension]
    if _README.fullmatch(name):
        return None if _NOT_PROSE.fullmatch(extension) else "text"
    if extension == "txt" and _DOCS_FOLDER.search(folder + slash) and not _TEXT_FOR_PROGRAMS.fullmatch(name):
        return "text"
    return None
