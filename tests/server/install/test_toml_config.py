import tomllib

import pytest

from server.install.toml_config import with_entry

ENTRY = {"command": "C:\\Программы\\k.exe", "args": ["serve"]}


def installed(text):
    edited = with_entry(text, "mcp_servers", "kartoteka", ENTRY)
    assert with_entry(edited, "mcp_servers", "kartoteka", ENTRY) == edited
    return edited


@pytest.mark.parametrize(
    "text",
    [
        "",
        'model = "x" # no line end',
        '# mine\r\n[mcp_servers.a]\r\ncommand = "a"\r\n\r\n[tui]\r\nx = 1\r\n',
        'mcp_servers.a.command = "a"\n',
    ],
)
def test_a_new_entry_goes_after_the_text_as_it_was(text):
    edited = installed(text)
    assert edited.startswith(text)
    assert tomllib.loads(edited)["mcp_servers"]["kartoteka"] == ENTRY
    assert edited.count("\r\n") in (0, edited.count("\n"))


def test_an_inline_table_of_servers_is_extended():
    edited = installed('mcp_servers = { a = { command = "a" } }\n')
    assert tomllib.loads(edited)["mcp_servers"] == {"a": {"command": "a"}, "kartoteka": ENTRY}


def test_an_old_entry_keeps_what_the_user_added_but_not_its_url():
    edited = installed(
        '[mcp_servers.kartoteka] # ours\nurl = "http://x"\n[mcp_servers.kartoteka.env]\nA = "1"\n'
    )
    assert "# ours" in edited
    assert tomllib.loads(edited)["mcp_servers"]["kartoteka"] == ENTRY | {"env": {"A": "1"}}
