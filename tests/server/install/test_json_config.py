import pytest

from server.install.json_config import with_entry, without_entry
from server.install.jsonc import parse

ENTRY = {"command": "k", "args": ["serve"]}


def installed(text):
    edited = with_entry(text, "servers", "kartoteka", ENTRY)
    assert with_entry(edited, "servers", "kartoteka", ENTRY) == edited
    return edited


def test_comments_trailing_commas_tabs_and_line_ends_are_kept():
    head = '// top\r\n{\r\n\t"servers": {\r\n\t\t"a": {"url": "http://x/*y*/"}, // mine }'
    ours = '\r\n\t\t"kartoteka": {\r\n\t\t\t"command": "k",\r\n\t\t\t"args": ["serve"]\r\n\t\t},'
    tail = '\r\n\t},\r\n\t/* end */ "inputs": [1,],\r\n}\r\n'
    assert installed(head + tail) == head + ours + tail


def test_the_new_comma_goes_before_the_last_members_comment():
    assert installed('{"servers": {"a": 1 // mine\n}}').startswith(
        '{"servers": {"a": 1, // mine\n  "kartoteka"'
    )


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "// nothing yet",
        "{}",
        "{ // none\n}",
        '{"servers": null}',
        '{"servers": {"a": 1}, "servers": {}}',
        '{"servers": {"kartoteka": {"url": "http://x", "headers": {}}}}',
        '{"servers": {"kartoteka": {}}}',
    ],
)
def test_a_bare_file_gets_exactly_the_entry(text):
    assert parse(installed(text)).value == {"servers": {"kartoteka": ENTRY}}


def test_an_old_entry_keeps_what_the_user_added():
    text = '{"servers": {"kartoteka": {"command": "old", /* why */ "env": {"A": "1"}, "args": []}}}'
    assert installed(text) == text.replace("old", "k").replace("[]", '["serve"]')


@pytest.mark.parametrize(
    "text", ["[]", "{", "{,}", "{'a': 1}", '{"a" 1}', "{} {}", "{/* open", '{"a": [1 2]}']
)
def test_what_is_not_a_config_is_refused(text):
    with pytest.raises(ValueError, match=r"Expecting|not a JSON object"):
        installed(text)


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ('{"servers": {"kartoteka": {}}}\n', ""),
        ('{"servers": {"kartoteka": 1,"a": 2}}', '{"servers": {"a": 2}}'),
        ('{"servers": {"kartoteka": 1,"a": 2,"kartoteka": 3}}', '{"servers": {"a": 2}}'),
        ('{"servers": {\n "a": 1, // a\n "kartoteka": {}\n}}', '{"servers": {\n "a": 1 // a\n}}'),
        ('{"servers": { // a\n "kartoteka": {}, "b": 1}}', '{"servers": { // a\n  "b": 1}}'),
        ('{"servers": { // mine\n "kartoteka": {}\n}}', '{"servers": { // mine\n}}'),
        ('{\r\n "a": 1,\r\n "servers": {\r\n  "kartoteka": {},\r\n },\r\n}', '{\r\n "a": 1,\r\n}'),
    ],
)
def test_removal_keeps_the_neighbours_and_their_comments(text, left):
    assert without_entry(text, "servers", "kartoteka") == left
