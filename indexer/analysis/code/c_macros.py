"""Rewrites the common macros that C's and C++'s grammars cannot parse. No offset moves."""

import re

from indexer.analysis.code.findings import Findings
from indexer.analysis.code.preprocessor import blank

_ARGUMENTS = rb"\((?:[^()/;{}]|\([^()/;{}]{0,200}+\)){0,400}+\)"

# Attributes are listed because nothing in its spelling tells `__init` from `__u32`. The first letters come
# before the look-behind because `re` skips quickly only to a literal.
_ATTRIBUTE = re.compile(
    rb"""__(?<!\w__)(?:
        (?: (?:dev|cpu|mem|net_)?(?:init|exit)(?:data|const|_or_module|_memblock|data_memblock)?
          | user | iomem | rcu | percpu | force | bitwise | kernel | private | nocast | weak | ref | refdata
          | (?:maybe_|always_)?unused | used | always_inline | must_check | noreturn | cold | hot | pure
          | packed | visible | sched | kprobes | read_mostly | ro_after_init | latent_entropy | deprecated
          | attribute_const__ | malloc | lockfunc | irq_entry | randomize_layout | nonstring | nosavedata
          | no_sanitize_\w+ | page_aligned_\w+ | _*cacheline_\w*aligned\w* | THROW | wur | (?:BEGIN|END)_DECLS
        )\b(?!\()
      | (?: aligned | printf | scanf | section | acquires | releases | must_hold | alloc_size | counted_by
          | nonnull | attribute__ )\ ?%b
    )"""
    % _ARGUMENTS,
    re.VERBOSE,
)
_PLAIN_ATTRIBUTE = re.compile(
    rb"""(?: asmlinkage | no(?:inline(?:_for_stack)?|trace|instr|kprobe_inline) )(?=\s++[A-Za-z_])
        | Q_OBJECT\b""",
    re.VERBOSE,
)
_EXPORTED_CLASS = re.compile(rb"(?:class|struct)\ ([A-Z][A-Z\d_]++)\s++(?!final\b)\w++\s*+(?:[:{]|final\b)")
# A macro in place of a function's header, with the name first: SYSCALL_DEFINE1(close, int, fd) { ... }
_DEFINER = re.compile(rb"\n((?:[A-Z\d_]{0,40}DEFINE\d|BPF_CALL_\d)\()\w++([,)][^{};]{1,1000}+)\{")


def hide(code: bytearray, found: Findings) -> bytes:
    original = bytes(code)
    for pattern in (_ATTRIBUTE, _PLAIN_ATTRIBUTE):
        for match in pattern.finditer(original):
            start, end = match.span()
            if not _continues_word(original, start):
                blank(code, start, end)
                found.modifiers.append((start, end))
    for match in _EXPORTED_CLASS.finditer(original):
        blank(code, *match.span(1))
    for match in _DEFINER.finditer(original):
        _make_header(code, match)
    return bytes(code)


def _continues_word(code: bytes, offset: int) -> bool:
    before = code[offset - 1 : offset]
    return before.isalnum() or before == b"_"


def _make_header(code: bytearray, match: re.Match[bytes]) -> None:
    code[slice(*match.span(1))] = b"int".ljust(len(match[1]))
    code[slice(*match.span(2))] = b"()".ljust(len(match[2]))
