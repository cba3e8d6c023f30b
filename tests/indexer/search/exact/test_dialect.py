"""Where ripgrep's syntax and Python's differ, a pattern gives ripgrep's lines or says what to write."""

import pytest

from tests.support import write

TEXT = "foo\nxfoo\nfoox\nяfoo\n<div>\nList<T> p->next\na[i] & b\nİ\n"


@pytest.mark.parametrize(
    ("pattern", "lines"),
    [
        (r"\b{start}foo", [1, 3]),
        (r"foo\b{end}", [1, 2, 4]),
        (r"\b{end}foo", []),
        (r"\b{start-half}<", [5]),
        (r">\b{end-half}", [5, 6]),
        (r"(?a)\b{start}foo", [1, 3, 4]),
        (r"(?a)\bfoo\b", [1, 4]),
        (r"\U{66}oo\z", [1, 2, 4]),
        (r"\u{0000044f}\pL", [4]),
        (r"(?i)^[h-k]$", []),
        # What ripgrep refuses, or could never match, keeps Python's meaning.
        (r"List\<T\>", [6]),
        (r"p-\>next", [6]),
        (r"[\<]div", [5]),
        (r"[[(]i[\])]", [7]),
        (r"\[[^[]*]", [7]),
        (r"[|&&]", [7]),
        (r"p[+--]", [6]),
    ],
)
def test_pattern_has_one_meaning(root, local, pattern, lines):
    write(root, {"a.txt": TEXT})
    tools = local(root)
    assert [line for _, line in tools.grep(pattern)] == lines
    assert tools.data("search_in_files", query=pattern, output="count")["total_lines"] == len(lines)


@pytest.mark.parametrize(
    ("pattern", "remedy"),
    [
        (r"\<foo\>", r"\bword\b"),
        (r"\<div\>", "<word>"),
        (r"(?:\<foo|bar)", r"\bword\b"),
        (r"\w+\>", r"\bword\b"),
        (r"(?x) \< foo \>", r"\bword\b"),
        ("[[a-c][f]]oo", "[a-cf]"),
        ("[a-z&&[^x]]oo", "(?=[a-f])[c-z]"),
        (r"[\w--\d]oo", "(?![aeiou])[a-z]"),
        ("[a-g~~b-c]oo", r"\~"),
        ("fo{1, 2}", "{1,2}"),
        ("fo{ 2 }", "{1,2}"),
        (r"\p{sc!=Greek}", r"\P"),
        (r"\pQ", r"\pL"),
        (r"(?-u)\w", "(?a)"),
    ],
)
def test_pattern_with_two_meanings_is_refused(root, local, pattern, remedy):
    write(root, {"a.txt": TEXT})
    error = local(root).error("search_in_files", query=pattern)
    assert error["code"] == "invalid_regex"
    assert remedy in error["message"]


@pytest.mark.parametrize(("pattern", "lines"), [(r"(?sU)a.*b", [1, 2]), (r"(?sU)a.*?b", [1, 2, 3])])
def test_flag_u_swaps_greed(root, local, pattern, lines):
    write(root, {"a.txt": "a\nb\nb\n"})
    assert [line for _, line in local(root).grep(pattern, multiline=True)] == lines


@pytest.mark.parametrize("name", ["y", "я", "𝒳"])
def test_whole_matches_across_lines_may_follow_one_another(root, local, name):
    write(root, {"a.txt": f"x();\n  {name}();\n  z();"})
    found = local(root).grep(r"\n\s+\w\(\);", multiline=True, whole_word=True)
    assert [line for _, line in found] == [1, 2, 3]
