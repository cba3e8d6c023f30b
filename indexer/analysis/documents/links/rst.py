"""The links and targets of reStructuredText, with Sphinx's roles and directives."""

import re

from indexer.analysis.documents import rst
from indexer.analysis.documents.lines import indented_end, next_filled
from indexer.analysis.documents.links.model import LineNumbers, Link, Markup, Syntax, name_key
from indexer.analysis.documents.links.slugs import sphinx_id

_DIRECTIVE = re.compile(r"\.\. ++(?:\|[^|]++\| ++)?([\w:+.-]+?) ?::(?: ++(.*)|$)")
_TARGET = re.compile(r"(?:\.\. ++_(`[^`]++`|(?:[^:\\]|\\.|:(?=\S))++):|__(?= ))(.*)")
_NOTE = re.compile(r"\.\. ++\[#?([^\]]*+)\]")
_OPTION = re.compile(r":([\w-]++):(?: ++(.*)|$)")
_VERBATIM = re.compile(
    r"code(?:-block)?|sourcecode|console|raw|math|graphviz|(?:di)?graph|mermaid|uml|doctest|test\w+"
    r"|ipython|plot|productionlist|autosummary|index|highlight|literalinclude|include|image"
)
# The argument of any other may be a signature, where `list_` is no link.
_STARTS_WITH_PROSE = re.compile(
    r"note|warning|seealso|tip|hint|important|caution|danger|attention|error|admonition|todo|rubric|replace"
    r"|version\w+|deprecated"
)
_WITH_FILE = frozenset({"image", "figure", "include", "literalinclude"})
_ROLES: dict[str, Syntax] = {"doc": "doc", "ref": "ref", "numref": "ref", "download": "file"}
_SPAN = r"(?:[^`\n\\]|\\.|\n(?![ \t]*+\n)){1,999}+"
_INLINE = re.compile(
    r"\\.|(?<!`)``(?:[^\n]|\n(?![ \t]*+\n)){1,2000}?``(?!`)|\*\*?[^\s*][^*`\n]{0,200}+\*"
    rf"|(?<![\w`])(?::(?P<role>[\w.+:-]{{1,60}}):|(?P<inline>_))?`(?P<text>{_SPAN})`(?P<mark>__?(?!\w))?"
    r"|(?P<bare>\bhttps?://[^\s<>`]*[\w/=])"
    r"|(?<![^\s(\[<\"'])(?P<word>[^\W_]++(?:[-_.+][^\W_]++)*+)_(?![^\s.,;:!?)\]>\"'])"
)
_EMBEDDED = re.compile(r"(?:(.*)\s)?<([^<>]+)>", re.DOTALL)
# Sphinx's domains name their objects' anchors so.
_GENERATED = ("module-", "term-", "cmdoption-", "envvar-", "std-", "std:", "index-", "id", "c.", "grammar-")


def read(lines: list[str]) -> Markup:
    found = Markup(headings=[(heading.text, False) for heading in rst.read(lines).headings])
    found.generated.update(_GENERATED)
    prose, index = [""] * len(lines), 0
    while index < len(lines):
        index = _read_line(found, lines, index, prose)
    _read_inline(found, "\n".join(prose))
    found.ids.update(map(sphinx_id, found.names))
    return found


def _read_line(found: Markup, lines: list[str], index: int, prose: list[str]) -> int:
    """Copies the line to `prose` if it is that, and returns the next line to read."""
    line = lines[index].strip()
    if target := _TARGET.match(line):
        end = indented_end(lines, index, over_blanks=False)
        _add_target(found, index + 1, target[1] or "_", "".join([target[2], *lines[index + 1 : end]]))
        return end
    if directive := _DIRECTIVE.match(line):
        return _read_directive(found, lines, index, prose, directive[1].lower(), directive[2] or "")
    if note := _NOTE.match(line):
        found.names.add(name_key(note[1]))
    elif line.startswith(".. ") or line == "..":
        is_empty = line == ".." and next_filled(lines, index + 1) > index + 1
        return index + 1 if is_empty else indented_end(lines, index)
    elif (option := _OPTION.match(line)) and option[1] == "name" and option[2]:
        _add_target(found, index + 1, option[2], "")
    prose[index] = lines[index]
    if line.endswith("::") and next_filled(lines, index + 1) > index + 1:
        marker = re.match(r"(?:[-*+]|#\.|\d+[.)]) +", line)
        return indented_end(lines, index, len(marker[0]) if marker else 0)
    return _doctest_end(lines, index, prose) if line.startswith(">>> ") else index + 1


def _doctest_end(lines: list[str], index: int, prose: list[str]) -> int:
    prose[index] = ""
    return next((end for end in range(index, len(lines)) if not lines[end].strip()), len(lines))


def _read_directive(
    found: Markup, lines: list[str], index: int, prose: list[str], name: str, argument: str
) -> int:
    if name in _WITH_FILE and argument and not argument.startswith("<"):
        found.links.append(Link(index + 1, argument.strip(), "file", name == "include"))
    elif name == "contents":
        found.names.add(name_key(argument or "contents"))
    elif name.endswith(("module", "class", "function", "data", "exception")):
        found.generated.add(re.split(r"[.( ]", argument)[0] or "id")
    if name != "toctree" and not _VERBATIM.fullmatch(name):
        prose[index] = argument if _STARTS_WITH_PROSE.fullmatch(name) else ""
        return index + 1
    end, has_globs = indented_end(lines, index), False
    for number, line in enumerate(map(str.strip, lines[index + 1 : end]), index + 2):
        if option := _OPTION.match(line):
            has_globs |= option[1] == "glob"
            if option[1] == "name" and option[2]:
                _add_target(found, number, option[2], "")
        elif name == "toctree" and line and line != "self":
            is_glob = has_globs and re.search(r"[*?\[]", line)
            found.links.append(Link(number, _split(line)[1] or line, "glob" if is_glob else "doc"))
    return end


def _add_target(found: Markup, line: int, name: str, address: str) -> None:
    name = name_key(name.strip("`").replace("\\", ""))
    found.names.add(name)
    if address.strip():
        _add_address(found, line, address)
    else:
        found.labels.add(name)


def _add_address(found: Markup, line: int, address: str) -> None:
    address = address.strip()
    if address.endswith("_") and "/" not in address:
        found.links.append(Link(line, " ".join(address[:-1].strip("`").split()), "name"))
    else:
        found.links.append(Link(line, "".join(address.split()).replace("\\", ""), "href"))


def _read_inline(found: Markup, prose: str) -> None:
    lines = LineNumbers(prose)
    for match in _INLINE.finditer(prose):
        if not match.lastgroup:
            continue
        line, text = lines.at(match.start()), " ".join((match["text"] or "").split())
        title, address = _split(text)
        if role := match["role"]:
            if (syntax := _ROLES.get(role.removeprefix("std:").removeprefix("py:"))) and not text.startswith(
                "!"
            ):
                found.links.append(Link(line, address or text, syntax))
        elif match["inline"]:
            found.names.add(name_key(text))
        elif match["bare"]:
            found.links.append(Link(line, match["bare"], "href"))
        elif match["mark"] and address:
            found.names.update([name_key(title or address)] * (match["mark"] == "_"))
            _add_address(found, line, address)
        elif match["mark"] == "_" or match["word"]:
            found.links.append(Link(line, match["word"] or text.replace("\\", ""), "name"))


def _split(text: str) -> tuple[str, str]:
    """Of `Title <address>`. Both are empty for any other text."""
    match = _EMBEDDED.fullmatch(text) or re.fullmatch(r"(.+)<([^<>]+)>", text)
    return (match[1] or "", match[2]) if match else ("", "")
