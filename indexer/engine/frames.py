"""Places as stack traces, compilers and test runners print them."""

import re
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

MOST_FRAMES = 200
_LINE_CHARS = 1000  # the rest of a longer line is a message or minified code
_LINE = r"(?P<line>[1-9]\d{0,8})(?!\d)"
_PYTHON = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        # File "/app/shop/cart.py", line 12, in total
        rf"""File \\?["'](?P<path>[^"\n]{{1,1000}}?)\\?["'], line {_LINE}(?:, in (?P<function>\w+))?""",
        # IPython's File ~/shop/cart.py:12, in Cart.total(self), and pytest's shop/cart.py:12: in total
        rf"^(?:File )?(?P<path>\S{{1,1000}}\.py):{_LINE}[,:] in (?:[\w<>]++\.)*+(?P<function>\w+)?",
        # ~/shop/cart.py in total(self), and a few lines below it ---> 12
        rf"^(?P<path>\S{{1,1000}}\.py) in (?P<function>\w+).*+\n(?:.*+\n){{0,9}}?-*+> *+{_LINE}",
    )
]
# at java.base/com.shop.Cart$Item.total(Cart.java:12)
_JAVA = re.compile(
    rf"(?<![\w$.])(?P<package>(?:[\w$]+\.)*?)[\w$]+\.(?P<function>[\w$<>-]+)\((?P<path>[\w$-]+\.\w+):{_LINE}\)"
)
# /app/cart.go:12 +0x1d, at total (http://host/cart.js?t=1:12:5), Cart.cs:line 12, cart.ts(12,5)
_PLACE = re.compile(rf"(?<!\S)(?P<path>\S+?\.[A-Za-z]\w*)(?:\?[^\s:]*)?(?::(?:line )?|\(){_LINE}")
# What may stand before the path in the same word: a bracket, a quote, or Firefox's function.
_LEAD = re.compile(r"""^(?:[("'\[<]+|[\w$./<>*]*@(?=\w+://))""")
# V8's at Cart.total (, C#'s at Shop.Cart.Total(Row row) in, and Firefox's total@
_CALLED = re.compile(
    r"\bat (?:async |new )?(?:\S*\.)?([\w$]+)(?: (?:\[as \w+\] )?\(|\(.*\) in )"
    r"|^\s*+(?:async\*)?([\w$]+)[/<]*+@\w+://"
)
# Go's shop.(*Cart).Total.func1(0x1) and Rust's 3: shop::Cart::total have the line before the place.
_ABOVE = re.compile(
    r"\.(\w+)(?:\[\.\.\.\])?(?:\.func\d[\d.]*+)?\([^()]*+\)$|^\s*+\d++: .*?::(\w+)(?:::\{\{closure\}\})*+$"
)
# Ruby's in 'Cart#total' and Elixir's Cart.total/1 follow the place.
_FOLLOWING = re.compile(r"(?::in [`'](?:block in )?(?:[\w:]+[#.])?|: [A-Z][\w.]*\.)(\w+[?!]?)['/]")
_CAUSE = re.compile(r"^[ \t]*+Caused by: ", re.MULTILINE)
# Up to the last folder of installed packages. A file there may share much of its path with a project's.
_INSTALLED = re.compile(
    r"(?:.*[/\\])?(?:(?:site|dist)-packages|node_modules|python3[\d.]*|Lib|pkg/mod|go/src|\.cargo|rustc|gems)[/\\]"
)
_SEPARATOR = re.compile(r"[/\\]+")


class Frame(NamedTuple):
    path: str
    line: int
    function: str | None

    @property
    def installed(self) -> list[str]:
        """The names below a folder of installed packages, if it is in one."""
        return names_along(self.path[found.end() :]) if (found := _INSTALLED.match(self.path)) else []


def names_along(path: str) -> list[str]:
    return [name for name in _SEPARATOR.split(path) if name != "."] or [""]


def frames_of(text: str) -> list[Frame]:
    """The innermost first. Python prints it last, and Java after its last "Caused by"."""
    if python := sorted((each for form in _PYTHON for each in form.finditer(text)), key=re.Match.start):
        frames = [Frame(each["path"], int(each["line"]), each["function"]) for each in reversed(python)]
    else:
        lines = (line[:_LINE_CHARS] for part in reversed(_CAUSE.split(text)) for line in part.splitlines())
        frames = [frame for above, line in pairwise(["", *lines]) if (frame := _frame(line, above))]
    return list(dict.fromkeys(frames))[:MOST_FRAMES]


def _frame(line: str, above: str) -> Frame | None:
    if java := _JAVA.search(line):
        # A lambda is named after its method, and a constructor is not named.
        function = java["function"].removeprefix("lambda$").partition("$")[0]
        path = java["package"].replace(".", "/") + java["path"]
        return Frame(path, int(java["line"]), function if function.isidentifier() else None)
    if not (place := _PLACE.search(line)):
        return None
    called = _CALLED.search(line[: place.end()]) or _FOLLOWING.match(line, place.end())
    if not called and line[:1].isspace() and place["path"].endswith((".go", ".rs")):
        called = _ABOVE.search(above.rstrip())
    function = called[called.lastindex or 0] if called else None
    path = _LEAD.sub("", place["path"])
    return Frame(unquote(path) if "://" in path else path, int(place["line"]), function)
