"""Where a parser lost its way."""

from tree_sitter import Node

from indexer.analysis.code.languages import Language

# Most C files have a macro that is no C until it is expanded, and the parser recovers within its lines.
_LEAST_MACRO_LINES = 3


def find(root: Node, text: bytes, language: Language) -> list[int]:
    """The start of the first text that was skipped or found missing, if there is any."""
    least_lines = _LEAST_MACRO_LINES if language.preprocessed else 0
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        inner = [child for child in node.children if child.has_error]
        is_lost = node.is_error or not inner
        if is_lost and (text.count(b"\n", *node.byte_range) >= least_lines or node.type == "}"):
            return [min(inner[0].start_byte if inner else node.start_byte, len(text) - 1)]
        pending += reversed(inner)
    return []
