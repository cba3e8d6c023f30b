"""Rewrites the common macros that C's and C++'s grammars cannot parse. No offset moves.

Each pattern starts with a literal, because only then does `re` skip quickly through the text between.
For some that is a newline, so they pass over a file's first line.
"""

import re

from indexer.analysis.code.c.tokens import blank, read_tokens
from indexer.analysis.code.findings import Candidate, Findings

_ARGUMENTS = rb"\((?:[^();{}]|\([^();{}]{0,200}+\)){0,400}+\)"

# Attributes are listed because nothing in its spelling tells `__init` from `__u32`.
_UNDERSCORED = rb"""__(?<!\w__)(?:
      (?: (?:dev|cpu|mem|net_)?(?:init|exit)(?:data|const|_or_module|_memblock|data_memblock)?
        | user | iomem | rcu | percpu | force | bitwise | kernel | private | nocast | weak | ref | refdata
        | (?:maybe_|always_)?unused | used | always_inline | must_check | noreturn | cold | hot | pure
        | packed | visible | sched | kprobes | read_mostly | ro_after_init | latent_entropy | deprecated
        | attribute_const__ | malloc | lockfunc | irq_entry | randomize_layout | nonstring | nosavedata
        | no_sanitize_\w+ | page_aligned_\w+ | _*cacheline_\w*aligned\w* | THROW | wur | (?:BEGIN|END)_DECLS
      )\b(?!\()
    | (?: aligned | printf | scanf | section | acquires | releases | must_hold | alloc_size | counted_by
        | nonnull | attribute__ )\ ?%b
    | asm__(?<=\w\ __asm__)\ ?\("\ "\)
)"""
_ATTRIBUTES = [
    re.compile(_UNDERSCORED % _ARGUMENTS, re.VERBOSE),
    re.compile(rb"no(?<!\wno)(?:inline(?:_for_stack)?|trace|instr|kprobe_inline)(?=\s++[A-Za-z_])"),
    re.compile(rb'asm(?<=\w asm) ?\(" "\)'),  # the register of a variable
    *(
        re.compile(rb"%b(?<!\w%b)(?=\s++[\w*])" % (word, word))
        for word in (b"asmlinkage", b"WINAPI", b"STDMETHODCALLTYPE", b"Q_OBJECT")
    ),
]
_EXPORTED_CLASS = re.compile(rb"class ([A-Z][A-Z\d_]++)\s++(?!final\b)\w++\s*+(?:[:{]|final\b)")
# Between a function's type and its name: int ZEXPORT deflate(...)
_MARKED_FUNCTION = re.compile(
    rb"\n(?:(?:static|inline|extern|const|constexpr|typedef|struct|enum|union) ){0,4}+"
    rb"\w++[ *]++([A-Z][A-Z\d_]++)\s++\w++\("
)
# In place of a function's header, with the name first: SYSCALL_DEFINE1(close, int, fd) { ... }
_DEFINER = re.compile(rb"\n((?:[A-Z\d_]{0,40}DEFINE\d|BPF_CALL_\d)\()\w++([,)][^{};]{1,1000}+)\{")
# A statement with no semicolon, at the margin. The look-aheads tell it from a return type on its own line.
_LONE = re.compile(
    rb"""\n(?: [A-Z][A-Z\d]*+_[A-Z\d_]++ (?=[ \t]*+\n[ \t]*+(?:\n|\Z))
            | (?P<called>[A-Za-z\d]*+_\w++)%b (?=[ \t]*+\n(?!\w++%b\s*+\{)\s*+(?:\w|\Z)) )"""
    % (_ARGUMENTS, _ARGUMENTS),
    re.VERBOSE,
)
# A declaration whose arguments are values, where the grammar expects types: static ATTR(name, 0444, show);
_DECLARER = re.compile(rb"\nstatic (?:const )?([A-Z][A-Z\d_]++)(?!\(\w++\))%b;" % _ARGUMENTS)
# A variable that a macro defines, by its first argument or, after a type, its second: DEFINE_MUTEX(lock);
_VARIABLE = re.compile(
    rb"DEFINE_(?:(?:PER_CPU\w{0,80}+|EVENT)\([^,();]{1,200}+,\s*+|\w{1,80}+\()"
    rb"([A-Za-z_]\w*+)(?=[,)])[^;{}]{0,1000}+;"
)
_AT_MARGIN = re.compile(rb"(?:^|\n)((?:static |const )*+)\Z")
# Between a function's parameters and its body: void f() LOCKS_EXCLUDED(mutex) {
_ANNOTATED = re.compile(rb"\)(?: const)?\s++([A-Z]++_[A-Z_]++%b)\s*+\{" % _ARGUMENTS)
_SECTION = re.compile(rb'SEC(?<!\wSEC)\(" "\)')  # of each function and map of a BPF program
_LOOK_BEHIND = 400


def hide(original: bytes, found: Findings) -> bytes:
    """Expects code without comments, directives or the contents of strings."""
    code = bytearray(original)
    for pattern in _ATTRIBUTES:
        for match in pattern.finditer(original):
            blank(code, *match.span())
            found.modifiers.append(match.span())
    for pattern in (_EXPORTED_CLASS, _MARKED_FUNCTION):
        for match in pattern.finditer(original):
            blank(code, *match.span(1))
    for match in _ANNOTATED.finditer(original):
        read_tokens(original, *match.span(1), found)
        blank(code, *match.span(1))
    for match in _SECTION.finditer(original):
        found.calls.append(match.start())
        blank(code, *match.span())
    for match in _VARIABLE.finditer(original):
        _define_variable(code, match, found)
    for match in _DEFINER.finditer(original):
        code[slice(*match.span(1))] = b"int".ljust(len(match[1]))
        code[slice(*match.span(2))] = b"()".ljust(len(match[2]))
        found.calls.append(match.start(1))
    for match in _DECLARER.finditer(original):
        read_tokens(original, match.start(1), match.end(), found)
        blank(code, *match.span())
    for match in _LONE.finditer(original):
        _hide_lone(code, match, found)
    return bytes(code)


def _define_variable(code: bytearray, match: re.Match[bytes], found: Findings) -> None:
    text, offset = match.string, match.start(1)
    if before := _AT_MARGIN.search(text, max(0, match.start() - len(b"\nstatic const ")), match.start()):
        start, end = before.start(1), match.end()
        found.candidates[offset] = Candidate(start, end, "variable", match[1].decode(), offset, None)
        read_tokens(text, match.start(), end, found)
        blank(code, start, end)


def _hide_lone(code: bytearray, match: re.Match[bytes], found: Findings) -> None:
    before = code[max(0, match.start() - _LOOK_BEHIND) : match.start()].rstrip()
    if before[-1:] in b";}":
        blank(code, *match.span())
        if match["called"]:
            found.calls.append(match.start("called"))
