"""The engine's findings as hints, which like errors name no tool that the caller lacks."""

import re
from string import Formatter
from typing import Any

from indexer.api import Findings
from server.tools.hints import HINTS

# What such a finding tells is only for those who could have searched for it.
_NEEDS = {"word_elsewhere": "search_project_files"}


class _Wording(Formatter):
    """After the colon stands a number's noun, a list's separator, or the form of a dict's pairs."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, dict):
            return ", ".join(format_spec % {"key": key, "value": item} for key, item in value.items())
        if isinstance(value, list):
            return (format_spec or ", ").join(value)
        return counted(value, format_spec) if format_spec else str(value)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("es" if noun.endswith("ch") else "s") * (number != 1)


def hint_of(findings: Findings, lacking: frozenset[str] = frozenset()) -> str | None:
    sentences = (
        _Wording().format(without(lacking, HINTS[name]), *details)
        for name, details in findings.items()
        if _NEEDS.get(name) not in lacking
    )
    return " ".join(sentences) or None


def without(tools: frozenset[str], text: str) -> str:
    """Drops each later clause or sentence that advises one of these tools. Quoted text is not advice."""
    if not tools:
        return text
    advice = rf"""[^.;,'"]*?(?<![^ ])(?:{"|".join(tools)})(?=[ ,;]|\.(?: |$))[^.;]*"""
    quoted = r"""(?<!\w)(?:'[^']*'|"[^"]*")"""
    return re.sub(rf"({quoted})|[,;] {advice}|(?<=\.) {advice}(?:;[^.]*)?\.", r"\1", text)
