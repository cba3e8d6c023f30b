"""JavaScript functions that are defined through another: `const Row = memo(forwardRef(() => ...))`."""

import re

from tree_sitter import Node

_FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
_CASTS = frozenset({"as_expression", "parenthesized_expression", "satisfies_expression"})
# Only its name tells a call that returns a function from one that runs it, as `map` and `useMemo` do.
_WRAPPER = re.compile(
    rb"""(?:^|\.)(?: memo | forwardRef | observer | lazy | dynamic | component\$? | defineComponent
        | useCallback | useEffectEvent | useEvent | cache | unstable_cache | memoize\w* | once | curry
        | (?:use)?(?:[dD]ebounce|[tT]hrottle)(?:d?Callback|Fn)? | action | flow | promisify | catchAsync
        | createSelector | with[A-Z]\w* | wrap\w* | \w*(?:[hH]andler|[mM]iddleware|Thunk|Wrapper) )$""",
    re.VERBOSE,
)
_MAX_CALLEE_BYTES = 100


def wrapped_function(value: Node, text: bytes) -> Node | None:
    pending = [value]
    while pending:
        node = pending.pop()
        if node.type in _FUNCTIONS:
            return node
        if node.type in _CASTS:
            pending += node.named_children[:1]
        elif node.type == "call_expression" and _is_wrapper(node.child_by_field_name("function"), text):
            pending += reversed(node.named_children[-1].named_children)
    return None


def _is_wrapper(callee: Node | None, text: bytes) -> bool:
    start, end = callee.byte_range if callee else (0, 0)
    return bool(_WRAPPER.search(text[max(start, end - _MAX_CALLEE_BYTES) : end]))
