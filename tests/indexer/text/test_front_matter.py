import pytest

from indexer.text.front_matter import end_of, fields_of

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (
            "---\ntitle: Ёж\ntags: [a, b]\ndraft: yes\n---\n",
            {"title": "Ёж", "tags": ["a", "b"], "draft": True},
        ),
        ("\ufeff\r\n---\r\ntitle: A\r\n...\r\nText", {"title": "A"}),
        ("+++\r\ntitle = 'A'\r\n[extra]\r\nn = 1\r\n+++", {"title": "A", "extra": {"n": 1}}),
        ('---\n{"title": "A"}\n---', {"title": "A"}),
        ("---\nversion: 1.10\ndate: 2024-13-45\n---", {"version": "1.10", "date": "2024-13-45"}),
        ("---\na: &x {k: v}\nb: {<<: *x}\n---", {"a": {"k": "v"}, "b": {"k": "v"}}),
        ("", {}),
        ("# Title\n---\na: b\n---", {}),
        ("---\nA heading\n---", {}),
        ("---\na: b", {}),
    ],
)
def test_fields_are_read(text, fields):
    assert fields_of(text) == fields


@pytest.mark.parametrize(
    "body",
    [
        "a: b: c",
        "a: !!python/name:os.getcwd",
        "a: !!bool no?",
        "a: &a [*a]",
        BOMB,
        "a: " + "[" * 90_000,
        "a: " + "x" * 200_000,
    ],
    ids=lambda body: body[:12],
)
def test_broken_or_unbounded_front_matter_is_unreadable(body):
    assert fields_of(f"---\n{body}\n---\n") is None


def test_end_is_the_first_line_of_the_text():
    assert [end_of(text.split("\n")) for text in ("\n---\na: b: c\n---\nText", "Text", "")] == [4, 0, 0]
