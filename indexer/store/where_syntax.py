"""Reading `where` with Whoosh's query parser.

That parser forgives everything: it drops a stray operator or bracket, and takes an unknown field for a word.
A filter that is not what its writer meant is worse than none, so the tokens are checked first.
"""

import re
from typing import Any, NoReturn

from whoosh import qparser
from whoosh.qparser import syntax

from indexer.errors import KartotekaError

FIELDS = ("text", "title", "heading", "tag", "path", "lang", "version", "public")
MOST_CLAUSES = 100
MOST_DEPTH = 20
MOST_EDITS = 2

_EXAMPLE = 'title:install AND (lang:ru OR tag:"getting started") NOT path:blog'
_OPENER, _CLOSER = qparser.GroupPlugin.OpenBracket, qparser.GroupPlugin.CloseBracket
_FUZZINESS = qparser.FuzzyTermPlugin.FuzzinessNode
_OPERATORS = ("AND", "OR", "NOT", "ANDNOT", "ANDMAYBE", "REQUIRE")
_FOREIGN_OPERATOR = re.compile(r"&&?$|\|\|?$|!|[+-](?:[^\W\d]|$)")
_SHOWN_CHARS = 40


def parse(text: str) -> Any:
    """Whoosh's query, with the words as they were typed."""
    parser = qparser.QueryParser(FIELDS[0], None)
    parser.add_plugin(qparser.FuzzyTermPlugin())
    # Whoosh's own forms want a space on both sides, even beside a bracket.
    apart = {
        name: rf"(?<![^\s()]){name.upper()}(?![^\s(])"
        for name in ("And", "Or", "Not", "AndNot", "AndMaybe", "Require")
    }
    parser.replace_plugin(qparser.OperatorsPlugin(**apart))
    parser.replace_plugin(qparser.FieldsPlugin(r"(?<![^\s(])(?P<text>\w+):(?!:|//)"))
    parser.remove_plugin_class(qparser.EveryPlugin)
    tokens = parser.tag(text)
    for place, token in enumerate(tokens):
        _check_token(token, text, tokens[place + 1] if place + 1 < len(tokens) else None)
    _check_order([token for token in tokens if not token.is_ws()])
    query = parser.filterize(tokens).query(parser)
    if sum(1 for _ in query.leaves()) > MOST_CLAUSES:
        refuse(f"it has more than {MOST_CLAUSES} words and phrases")
    return query


def refuse(cause: str) -> NoReturn:
    raise KartotekaError("invalid_argument", f"where: {cause}. Example: {_EXAMPLE}")


def shown(text: str) -> str:
    return repr(text[:_SHOWN_CHARS])


def _check_token(token: Any, text: str, following: Any) -> None:
    if isinstance(token, syntax.FieldnameNode):
        if token.fieldname.lower() not in FIELDS:
            refuse(
                f"there is no field {shown(token.fieldname)}; the fields are {', '.join(FIELDS)}, "
                "and text with a colon goes in quotes"
            )
        if following is None or not (following.has_text or isinstance(following, _OPENER | syntax.RangeNode)):
            refuse(f"{token.fieldname}: needs a value right after its colon")
        token.fieldname = token.fieldname.lower()
    elif isinstance(token, syntax.RangeNode):
        refuse("ranges are not supported, so join the values with OR")
    elif isinstance(token, _FUZZINESS) and token.maxdist > MOST_EDITS:
        refuse(f"a fuzzy word may be at most {MOST_EDITS} edits away")
    elif isinstance(token, syntax.WordNode) and text[token.startchar] != "'":
        is_start = not text[token.startchar - 1 : token.startchar].strip(" (\t\n")
        if '"' in token.text:
            refuse("a quote is not closed")
        if token.text in _OPERATORS:
            refuse(f"{token.text} needs a condition after it")
        if is_start and _FOREIGN_OPERATOR.match(token.text):
            refuse(f"{shown(token.text)} is not understood; write AND, OR or NOT, or put it in quotes")


def _check_order(tokens: list[Any]) -> None:
    depth, before = 0, None
    for token in [*tokens, None]:
        depth += isinstance(token, _OPENER) - isinstance(token, _CLOSER)
        if depth < 0 or (token is None and depth):
            refuse("its brackets do not pair up")
        if depth > MOST_DEPTH:
            refuse(f"its brackets are more than {MOST_DEPTH} deep")
        ends = token is None or isinstance(token, _CLOSER | syntax.InfixOperator)
        is_double = isinstance(before, syntax.PrefixOperator) and isinstance(token, syntax.PrefixOperator)
        if isinstance(before, syntax.Operator) and (ends or is_double):
            refuse(f"{before.text} needs a condition after it")
        if ends and (before is None or isinstance(before, _OPENER)):
            refuse(
                f"{token.text} needs a condition before it"
                if isinstance(token, syntax.Operator)
                else "a condition is missing"
            )
        if isinstance(token, _FUZZINESS) and not isinstance(before, syntax.WordNode):
            refuse("~ follows a word, or with a number a phrase")
        before = token
