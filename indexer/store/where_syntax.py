"""Reading `where` with Whoosh's query parser.

That parser forgives everything: it drops a stray operator or bracket, and takes an unknown field for a word.
A filter that is not what its writer meant is worse than none, so the tokens are checked first.
"""

import re
from itertools import pairwise
from typing import Any, NoReturn

from whoosh import qparser, query
from whoosh.qparser import syntax

from indexer.errors import KartotekaError

FIELDS = ("text", "title", "heading", "tag", "path", "lang", "version", "public")
MOST_CLAUSES = 100
MOST_DEPTH = 20
MOST_EDITS = 2

_EXAMPLE = 'title:install AND (lang:ru OR tag:"getting started") NOT path:blog'
_OPENER, _CLOSER = qparser.GroupPlugin.OpenBracket, qparser.GroupPlugin.CloseBracket
_FUZZINESS = qparser.FuzzyTermPlugin.FuzzinessNode
_RANGE = re.compile(r"[\[{](?:\S*\s+)?TO[\s\]}]|[<>]=?\d")
_FOREIGN_OPERATOR = re.compile(r"&&?$|\|\|?$|!|[+-](?:[^\W\d]|$)")
_QUOTED = re.compile(r'"[^"]*"|[«“„]([^"«»“”„]*)[»”“]')  # Whoosh knows only the straight quotes
_SHOWN_CHARS = 40


class _AndNot(syntax.AndNotGroup):  # type: ignore[misc]
    """Whoosh's groups of two build each operand twice, which is exponential in a chain of them."""

    def query(self, parser: Any) -> Any:
        wanted, unwanted = (node.query(parser) for node in self.nodes)
        return query.And([wanted, query.Not(unwanted)])


class _AndMaybe(syntax.AndMaybeGroup):  # type: ignore[misc]
    def query(self, parser: Any) -> Any:
        return self.nodes[0].query(parser)


# From the one that binds most tightly.
_OPERATORS = {
    "NOT": (syntax.NotGroup, syntax.PrefixOperator),
    "AND": (syntax.AndGroup, syntax.InfixOperator),
    "OR": (syntax.OrGroup, syntax.InfixOperator),
    "ANDNOT": (_AndNot, syntax.InfixOperator),
    "ANDMAYBE": (_AndMaybe, syntax.InfixOperator),
    "REQUIRE": (syntax.AndGroup, syntax.InfixOperator),
}


def parse(text: str) -> Any:
    """Whoosh's query of And, Or and Not, with the words as they were typed."""
    text = _QUOTED.sub(lambda match: match[0] if match[1] is None else f'"{match[1]}"', text)
    parser = _parser()
    tokens = parser.tag(text)
    if sum(isinstance(token, syntax.TextNode) for token in tokens) > MOST_CLAUSES:
        refuse(f"it has more than {MOST_CLAUSES} words, phrases and wildcards")
    for token, following in pairwise([*tokens, None]):
        _check_token(token, text, following)
    _check_order([token for token in tokens if not token.is_ws()])
    return parser.filterize(tokens).query(parser)


def _parser() -> Any:
    # Whoosh's own operators want a space on both sides, even beside a bracket.
    operators = [
        (qparser.OperatorsPlugin.OpTagger(rf"(?<![^\s()]){name}(?![^\s(])", *kinds), 0)
        for name, kinds in _OPERATORS.items()
    ]
    plugins = [
        qparser.SingleQuotePlugin(),
        qparser.FieldsPlugin(r"(?<![^\s(])(?P<text>\w+):(?!:|//)"),
        qparser.WildcardPlugin(r"(?P<text>[*?]+)"),  # as one token, or `a/**/b` falls apart
        qparser.FuzzyTermPlugin(),
        qparser.PhrasePlugin(),
        qparser.GroupPlugin(),
        qparser.OperatorsPlugin(operators, clean=True),
        qparser.BoostPlugin(),
    ]
    return qparser.QueryParser(FIELDS[0], None, plugins)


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
        if following is None or not (following.has_text or isinstance(following, _OPENER)):
            refuse(f"{token.fieldname}: needs a value right after its colon")
        token.fieldname = token.fieldname.lower()
    elif isinstance(token, syntax.WordNode) and _RANGE.match(text, token.startchar):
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
