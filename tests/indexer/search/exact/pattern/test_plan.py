import pytest
import regex

from indexer.search.exact.pattern.needles import needles_of
from indexer.search.exact.pattern.plan import _FOLDED_ALIKE, plan_of
from indexer.search.exact.pattern.syntax import parse


@pytest.mark.parametrize(
    ("pattern", "plan"),
    [
        ("hello", "'hello'"),
        ("ab", "ANYTHING"),
        ("я", "ANYTHING"),
        ("да", "'да'"),
        (r"foo.*bar", "('foo' AND 'bar')"),
        (r"fo.bar", "'bar'"),
        (r"\bfoo\b", "'foo'"),
        (r"^def \w+\(self", "('def ' AND '(self')"),
        ("foo|bar", "('foo' OR 'bar')"),
        (r"foo|\d", "ANYTHING"),
        ("foo|", "ANYTHING"),
        ("(get|set)_name", "('get_name' OR 'set_name')"),
        ("colou?r", "('colour' OR 'color')"),
        ("[Gg]r[ae]y", "('gray' OR 'grey')"),
        ("abc+def", "('abc' AND 'cdef')"),
        ("(abc)*def", "'def'"),
        ("x{5}", "'xxx'"),
        ("ab{2}c", "'abbc'"),
        (r"(foo\d|bar\d)baz", "(('foo' OR 'bar') AND 'baz')"),
        ("foo(?!bar)", "'foo'"),
        ("(?<=foo)bar", "'bar'"),
        (r"(foo)\1bar", "('foo' AND 'bar')"),
        (r"foo\nbar", "('foo' AND 'bar')"),
        ("(?x) foo \\  bar # note", "'foo bar'"),
        ("->>", "'->>'"),
    ],
)
def test_plan(pattern, plan):
    assert repr(plan_of(parse(pattern, False).tree)) == plan


@pytest.mark.parametrize(
    ("pattern", "needles"),
    [
        (r"def \w+_display\(", ((b"_display(",), False, False)),
        ("x", ((b"x",), False, True)),
        ("one|two", ((b"one", b"two"), False, True)),
        (r"\b(one|three)\d", ((b"one", b"three"), False, False)),
        ("(?i)Word", ((b"word",), True, True)),
        ("(?i)Password", ((b"word",), True, False)),
        ("ONE|(?i:two)", ((b"one", b"two"), True, False)),
        ("(?i)слово", None),
        ("(word)?ab", None),
        (r"one|\d", None),
    ],
)
def test_needles_of_unicode_text(pattern, needles):
    assert needles_of(parse(pattern, False).tree, ascii_only=False) == needles


def test_the_index_folds_case_at_least_as_widely_as_the_engine():
    cased = "".join(regex.findall(r"\p{Cased}|\p{CWCM}", "".join(map(chr, range(0x20000)))))
    trusted = list(filter(_FOLDED_ALIKE.match, cased))
    assert len(trusted) > 500
    for char in trusted:
        alike = regex.findall(parse(char, True).source, cased)
        assert {other.casefold() for other in alike} == {char.casefold()}, char
