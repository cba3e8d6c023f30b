"""The code that serves a route such as `POST /api/send`: by its file's path, or by a string in it."""

import re
from collections.abc import Iterator
from itertools import chain, dropwhile, islice
from typing import NamedTuple

import numpy as np

from indexer.search.ranking.code.clues import Clue
from indexer.search.ranking.code.literals import LiteralSearch
from indexer.search.symbols.outlines import outline_of
from indexer.store.corpus import Corpus
from indexer.store.snapshot import File, Snapshot

_METHODS = "GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS"
_ROUTE = re.compile(
    rf"(?:\b((?i:{_METHODS}))[ \t]++[\"'`]?|(?<![^\s\"'`(=]))(?:https?://(?:localhost|[\d.]++)(?::\d++)?|"
    rf"https?://[^/\s]++(?(1)|(?=/api/)))?((?:/[\w:{{}}<>\[\]*$~%@-]++(?:\.\w++)*+){{1,12}}+)"
)
_UNROOTED = re.compile(rf"\b({_METHODS}) (?=[a-z][\w-]*+/)")  # POST api/send
_FILE_NAME = re.compile(r"\.(?!json$|xml$|html$|txt$|\d)\w+$")
_METHOD = re.compile(rf"(?<![a-z])(?i:{_METHODS})(?![a-z])|(?<=[a-z])(?:{_METHODS.title()})(?![a-z])")
_STRING = re.compile(r"""["'`]((?:[A-Z]+ )?[^"'`\s]{1,200})["'`]""")
_PARAMETER = re.compile(r"[:*$<{\[(]|\.\.\.")
# The call of a client has the route too.
_REQUEST = re.compile(
    r"\b(?:fetch|axios|client|requests|http|href|redirect|navigate|router\.push)\b(?!\.Handle)", re.I
)
_REGISTERING = re.compile(r"(?i)route|handle|mapping|mount|path\(|\.(?:use|all|any)\(")
_ROUTING_FOLDERS = frozenset({"app", "pages", "routes", "server"})
_OWN_FILES = frozenset({"route", "page", "index", "server", "_index"})  # their folder names the route

_MOST_ROUTES = 4
_MOST_SEGMENTS = 3
_MOST_LINES = 200
_LINE_CHARS = 1000
_MOST_CLUES = 6
OTHER_METHOD_SHARE = 0.4
NO_METHOD_SHARE = 0.8
MENTION_SHARE = 0.4  # a link, a constant or a client's call


class Route(NamedTuple):
    method: str  # in capitals; empty if none is given
    segments: tuple[str, ...]

    @property
    def fixed(self) -> list[str]:
        return [
            each for each in self.segments if not _PARAMETER.search(each) and not re.search(r"\d\d|^\d", each)
        ]


def routes_in(text: str) -> list[Route]:
    found = (
        Route(method.upper(), tuple(path.split("/")[1:]))
        for method, path in _ROUTE.findall(_UNROOTED.sub(r"\1 /", text))
        if method or not _FILE_NAME.search(path)
    )
    return sorted(dict.fromkeys(found), key=lambda route: not route.method)[:_MOST_ROUTES]


def handlers(snapshot: Snapshot, route: Route) -> list[Clue]:
    """Those that fit it best. Its last words may be values, as in /users/bob."""
    for segment in route.fixed[::-1][: _MOST_SEGMENTS if route.method else 1]:
        if clues := [*_by_path(snapshot, route, segment), *_by_string(snapshot, route, segment)]:
            return sorted(clues, key=lambda each: (-each.strength, each.file.key, each.line))[:_MOST_CLUES]
    return []


def _fit(route: Route, pattern: list[str]) -> float:
    """The share of a route's fixed segments that a pattern has at its end, as below a mounted prefix."""
    matched = 0
    for asked, own in zip(reversed(route.segments), reversed(pattern), strict=False):
        if asked == own or (_PARAMETER.search(own) and asked not in route.fixed):
            matched += asked in route.fixed
        elif not _PARAMETER.search(own):
            return 0
    if not matched:
        return 0
    # Without a method it may be a folder's path, whose end says little.
    share = (matched / len(route.fixed)) ** (0.5 if route.method else 2)
    return float(share * min(1, len(route.segments) / len(pattern)))


def _by_path(snapshot: Snapshot, route: Route, segment: str) -> Iterator[Clue]:
    for file in _files_with(snapshot.derived(Corpus, "code"), segment):
        pattern, methods = _route_of(file.path)
        if fit := _fit(route, pattern):
            outline = outline_of(snapshot, file)
            functions = [each for each in outline.definitions() if each.kind == "function"]
            exported = list(outline.named(route.method)) if route.method else []
            line = next((each.line for each in exported or functions), 1)
            yield Clue(
                "route", file, line, fit * _method_share(route, methods + [route.method] * bool(exported))
            )


def _route_of(path: str) -> tuple[list[str], list[str]]:
    """Its segments and methods. (shop) is only a group; Nuxt writes send.post.ts, and Remix api.send.ts."""
    *folders, name = path.split("/")
    if folders[:1] != ["api"]:  # there, it is part of the route
        folders = list(dropwhile(lambda each: each not in _ROUTING_FOLDERS, folders))
        if not folders:
            return [], []
        del folders[0]
    *parts, _ = name.replace("[...", "[").lstrip("+").split(".")
    methods = [each.upper() for each in parts[1:] if _METHOD.fullmatch(each)]
    pattern = [each for each in folders if each[0] not in "(@"]
    return pattern + [
        each for each in parts if each not in _OWN_FILES and each.upper() not in methods
    ], methods


def _files_with(corpus: Corpus, segment: str) -> Iterator[File]:
    for view in corpus.views:
        numbers = [number for number, path in enumerate(view.paths) if segment in path]
        ranked = view.visible[numbers] & np.isin(numbers, view.segment.chunks["code"].files)
        yield from (File(view, number) for number, kept in zip(numbers, ranked, strict=True) if kept)


def _by_string(snapshot: Snapshot, route: Route, segment: str) -> Iterator[Clue]:
    # Django writes no slash before the first segment.
    texts = f"/{segment}", f'"{segment}/', f"'{segment}/", f"^{segment}/"
    searches = (islice(LiteralSearch(snapshot, text, tests=False).hits(), _MOST_LINES) for text in texts)
    for hit in dict.fromkeys(chain.from_iterable(searches)):
        if fit := _fit_of_line(route, hit.text[:_LINE_CHARS]):
            yield Clue("route", hit.file, hit.line, fit)


def _fit_of_line(route: Route, line: str) -> float:
    strings = (each.rpartition(" ")[2] for each in _STRING.findall(line))
    fit = max((_fit(route, each.strip("^$?/").split("/")) for each in strings if "/" in each), default=0)
    methods = [each.upper() for each in _METHOD.findall(line)]
    is_mention = _REQUEST.search(line) or not (methods or _REGISTERING.search(line))
    return fit * _method_share(route, methods) * (MENTION_SHARE if is_mention else 1)


def _method_share(route: Route, methods: list[str]) -> float:
    if not route.method or route.method in methods:
        return 1
    return OTHER_METHOD_SHARE if methods else NO_METHOD_SHARE
