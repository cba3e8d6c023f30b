"""Forms that Python and ripgrep both accept and read differently. Either choice would miss lines silently.

Each function gives the reason to refuse, with the forms that mean one thing, or None.
"""

import regex

# An escaped angle bracket that cannot be a word's edge, as in `List\<T\>`, `\</a\>` or `p-\>next`.
_NO_EDGE = regex.compile(
    r"""(?x)
      (?<!\\|\\p|\\x\w) \w \\<
    | \\> \w (?![*?{])
    | \\< (?: [^\w\\()\[.|^$*+?{] | \\\W ) (?![*?{])
    | (?: [^\w()\]}.|^$*+?:] | \\\W ) \\>
    """
)
_SPACED_COUNT = regex.compile(r"\{\s*\d+\s*(?:,\s*(?:\d+\s*)?)?\}")
# A set as ripgrep reads it. One that it finds unclosed, as in `[[(]`, has only Python's meaning.
_RIPGREP_SET = regex.compile(
    r"""(?xs)
    \[ \^?+ (?: \] | -++ )?+
    (?: \\. | \[:\^?[a-z]+:\] | (?P<nested>(?R)) | (?<!\[\^?) (?P<operation>&&|--|~~) (?!\]) | [^\[\]\\] )*+
    \]
    """
)


def of_angles(pattern: str, *, verbose: bool) -> str | None:
    if not verbose and _NO_EDGE.search(pattern):
        return None
    return r"\< and \> may mean a word's edge or a bracket: write \bword\b, or <word> with no backslash"


def of_braces(pattern: str, position: int) -> str | None:
    if not _SPACED_COUNT.match(pattern, position):
        return None
    return r"braces with spaces may mean a repeat or text: write {1,2}, or \{1, 2\}"


def of_set(pattern: str, position: int) -> str | None:
    found = _RIPGREP_SET.match(pattern, position)
    if not found or not (found["nested"] or found["operation"]):
        return None
    return (
        r"sets neither nest nor take &&, -- and ~~: write [a-cf] for [[a-c][f]], (?=[a-f])[c-z] for "
        r"[a-f&&c-z] and (?![aeiou])[a-z] for [a-z--aeiou], or \[, \&, \- and \~ for those characters"
    )
