"""The words of a line of mdoc, the BSD macros for manual pages, in which macros call each other."""

_ENCLOSURES = {
    "Op": "[]",
    "Bq": "[]",
    "Pq": "()",
    "Dq": "“”",
    "Qq": '""',
    "Sq": "‘’",
    "Ql": "``",
    "Aq": "<>",
    "Brq": "{}",
}
_OPENERS = {"Oo": "[", "Bo": "[", "Po": "(", "Do": "“", "Qo": '"', "So": "‘", "Ao": "<", "Bro": "{"}
_CLOSERS = {
    "Oc": "]",
    "Bc": "]",
    "Pc": ")",
    "Dc": "”",
    "Qc": '"',
    "Sc": "’",
    "Ac": ">",
    "Brc": "}",
    "Fc": ")",
}
_WORDS = {
    "Ux": "UNIX",
    "Bx": "BSD",
    "Ox": "OpenBSD",
    "Nx": "NetBSD",
    "Fx": "FreeBSD",
    "Dx": "DragonFly",
    "At": "AT&T UNIX",
    "Ta": "|",
}
_PLAIN_NAMES = (
    "Ad An Ar Cd Cm Dv Em Er Ev Fa Fd Fl Fn Fo Ft "
    "Ic In Lb Li Lk Ms Mt Nm No Ns Ap Pa Pf St Sx Sy Tn Va Vt Xr Xo Xc"
)
MACROS = frozenset((*_PLAIN_NAMES.split(), *_ENCLOSURES, *_OPENERS, *_CLOSERS, *_WORDS))
GLUE = "\0"  # no space stands beside it

_CLOSING, _OPENING = frozenset(".,:;)]?!"), frozenset("([")
_DELIMITERS = _CLOSING | _OPENING | {"|"}


def words_of(arguments: list[str], page_name: str) -> list[str]:
    """The first argument may be a macro. The words still have their escapes."""
    words: list[str] = []
    rest, macro = arguments[::-1], ""
    while rest:
        word = rest.pop()
        if word in _ENCLOSURES:
            return [*words, *_enclosed(_ENCLOSURES[word], rest[::-1], page_name)]
        if word in MACROS:
            macro = word
            words += _called(macro, rest, page_name)
        elif word in _DELIMITERS:
            words.append(GLUE * (word in _CLOSING) + word + GLUE * (word in _OPENING))
        else:
            words.append("-" * (macro == "Fl") + word)
    return words


def _enclosed(marks: str, arguments: list[str], page_name: str) -> list[str]:
    """Punctuation at the line's end stays outside."""
    end = len(arguments)
    while end and arguments[end - 1] in _CLOSING:
        end -= 1
    inner, after = words_of(arguments[:end], page_name), words_of(arguments[end:], page_name)
    return [marks[0] + GLUE, *inner, GLUE + marks[1], *after]


def _called(macro: str, rest: list[str], page_name: str) -> list[str]:
    """What a macro writes itself. It takes from `rest`, which is reversed, the arguments that it words."""

    def has_argument() -> bool:
        return bool(rest) and rest[-1] not in MACROS and rest[-1] not in _DELIMITERS

    if macro in ("Xr", "Fn") and has_argument():
        name, inner = rest.pop(), []
        while has_argument():
            inner.append(rest.pop())
        return [f"{name}({', '.join(inner)})"]
    if macro in ("Fo", "In", "Pf") and rest:
        return [{"Fo": "{}(" + GLUE, "In": "#include <{}>", "Pf": "{}" + GLUE}[macro].format(rest.pop())]
    if macro in ("Nm", "Ar", "Fl"):
        return (
            []
            if has_argument()
            else [{"Nm": page_name, "Ar": "file ...", "Fl": "-" + GLUE * bool(rest)}[macro]]
        )
    if macro in _OPENERS or macro in _CLOSERS:
        return [_OPENERS[macro] + GLUE if macro in _OPENERS else GLUE + _CLOSERS[macro]]
    own = {"Ns": GLUE, "Ap": f"{GLUE}'{GLUE}"}.get(macro) or _WORDS.get(macro)
    return [own] if own else []
