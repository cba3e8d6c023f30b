"""Which files are documents, and in which format: by the path, and for some by the start of the text."""

import re
from typing import Literal

Format = Literal[
    "markdown", "mdx", "rst", "asciidoc", "text", "html", "notebook", "openapi", "man", "pdf", "docx"
]

CONVERTED = ("html", "notebook", "openapi", "man", "pdf", "docx")

HEAD_BYTES = 4096

_BY_EXTENSION: dict[str, Format] = {
    "md": "markdown",
    "markdown": "markdown",
    "mdown": "markdown",
    "mkd": "markdown",
    "mdx": "mdx",
    "rst": "rst",
    "adoc": "asciidoc",
    "asciidoc": "asciidoc",
    "ipynb": "notebook",
    "pdf": "pdf",
    "docx": "docx",
}
_DOCS_FOLDER = re.compile(
    r"(?:^|[/_.-])(?:docs?|documentation|manuals?|guides?|handbook|howtos?|tutorials?|wiki|документация)/"
    r"|(?:^|/)docs?[_-][^/]*/"
)
_TEXT_FOR_PROGRAMS = re.compile(
    r"(?:.*[_.-])?(?:requirements|constraints)(?:[_.-](?:dev|docs?|tests?|ci|rtd|lock))?\.txt"
    r"|(?:cmakelists|cmakecache|robots|runtime|.*wordlist)\.txt"
)
# README.ru and README.Debian are prose; readme.py is not.
_README = re.compile(r"readme(?:[_-][\w-]+)?(?:\.[\w.-]+)?")
_NOT_PROSE = re.compile(
    r"py[ci]?|[cm]?[jt]sx?|[ch](?:pp)?|cc|cs|go|rs|rb|php|java|kt|swift|lua|pl|sh|bat|ps1|vue|svelte|s?css"
    r"|html?|xml|json|ya?ml|toml|snap|pot?|png|jpe?g|gif|svg|doc|rtf|gz|zip"
)

_PACKED_MANUAL = re.compile(r"(?:^|/)man(?:[1-9]\w*)?/[^/]+\.[1-9]\w*\.gz$")
_UNDECIDED = re.compile(
    r"\.(?:(?P<html>x?html?)|(?P<openapi>json|ya?ml)|(?P<man>(?:[1-9][a-z]{0,5}|man|mdoc|roff)(?:\.in)?))$"
)
_TEMPLATE_PLACE = re.compile(
    r"(?:^|/)(?:_?(?:templates?|layouts?|includes|partials|themes?)|views|jinja2|overrides|htmlcov|lcov-report)/"
    r"|\.(?:component|tmpl|tpl|template|ng|blade)\.\w+$"
)
_QUOTED_CODE = re.compile(rb"<(pre|code|script|style|tt)\b.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_TEMPLATE_SIGN = re.compile(
    rb"""\{%|\{\{|<%|<\?(?!xml)|\s(?:th:\w+|\*ng\w+|ng-\w+|v-(?:if|for|model))=|<app-root"""
    rb"""|<div\s+id=["']?(?:root|app)["']?\s*>\s*</div>"""
)
_API_VERSION = re.compile(
    rb"""(?:^'?|")(?:openapi["']?\s*:\s*["']?3\.|swagger["']?\s*:\s*["']?2\.0(?![.\d]))""", re.MULTILINE
)
# With sorted keys the version comes after all the schemas.
_API_OPENING = re.compile(
    rb"""(?:---|[\s{"])*+(?:(?:components|definitions)"?\s*:(?!\s*[-\[])|(?:basePath|consumes)"?\s*:)"""
)
_API_NAME = re.compile(r"api|swagger|spec")
_MAN_TITLE = re.compile(rb"^\.\s*(?:TH|Dd|Dt)\s", re.MULTILINE)
_ROFF_COMMENTS = re.compile(rb"""(?:[.']\s*\\".*\n|\.?\n){20}""")


def is_document(path: str, head: bytes = b"") -> bool:
    """Without `head`, only if the name alone says so."""
    return format_of(path, head) is not None


def may_be_document(path: str) -> bool:
    """Whether it is one, or would be with the right text."""
    return is_document(path) or bool(_UNDECIDED.search(path.lower()))


def is_binary_document(path: str) -> bool:
    """Its lines are those of the text that is extracted from it."""
    return path.lower().endswith((".pdf", ".docx", ".gz")) and is_document(path)


def format_of(path: str, head: bytes = b"") -> Format | None:
    """`head` is the start of the text. "text" promises no markup, and the whole content decides."""
    path = path.lower()
    folder, slash, name = path.rpartition("/")
    extension = name.rpartition(".")[2] if "." in name else ""
    if extension in _BY_EXTENSION:
        return None if name.startswith("~$") else _BY_EXTENSION[extension]  # Word's lock file
    if extension == "gz" and _PACKED_MANUAL.search(path):
        return "man"
    if _README.fullmatch(name) and not _NOT_PROSE.fullmatch(extension):
        return "text"
    if extension == "txt" and _DOCS_FOLDER.search(folder + slash) and not _TEXT_FOR_PROGRAMS.fullmatch(name):
        return "text"
    undecided = _UNDECIDED.search(name) if head else None
    return undecided and _by_text(undecided.lastgroup, path, head[:HEAD_BYTES])


def _by_text(kind: str | None, path: str, head: bytes) -> Format | None:
    if kind == "html":
        return None if _is_template(path, head) else "html"
    if kind == "man":
        return "man" if _MAN_TITLE.search(head) or _ROFF_COMMENTS.match(head) else None
    is_versioned = (b"openapi" in head or b"swagger" in head) and _API_VERSION.search(head)
    return "openapi" if is_versioned or (_API_OPENING.match(head) and _API_NAME.search(path)) else None


def _is_template(path: str, head: bytes) -> bool:
    """Or an application's shell. A manual may well have a folder `templates`, but a generator made it."""
    if _TEMPLATE_SIGN.search(_QUOTED_CODE.sub(b"", head)):
        return True
    return bool(_TEMPLATE_PLACE.search(path)) and b"generator" not in head and b"_static/" not in head
