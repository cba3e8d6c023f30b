"""Where a parser lost its way."""

from collections.abc import Callable

from tree_sitter import Node

# Most C files have a macro that is no C until it is expanded, and the parser recovers within its lines.
_LEAST_MACRO_LINES = 3


def find(root: Node, size: int, count_lines: Callable[[int, int], int] | None = None) -> list[int]:
    """The start of the first text that was skipped or found missing, if any. C gives `count_lines`."""
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        inner = [child for child in node.children if child.has_error]
        is_lost = node.is_error or not inner
        if is_lost and (
            not count_lines or node.type == "}" or count_lines(*node.byte_range) >= _LEAST_MACRO_LINES
        ):
            return [min(inner[0].start_byte if inner else node.start_byte, size - 1)]
        pending += reversed(inner)
    return []
