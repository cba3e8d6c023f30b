"""The manual's pages on the commands and the settings say what the code does."""

import re
import shlex

import pytest

from server.cli.main import cli
from server.cli.ripgrep.flags import FLAGS
from server.options import OPTIONS
from server.settings import load_settings
from tests.support import CHECKOUT, write

PAGES = {name: (CHECKOUT / "docs" / f"{name}.md").read_text("utf-8") for name in ("cli", "settings")}
PAGES["readme"] = (CHECKOUT / "README.md").read_text("utf-8")
SESSIONS = [
    block for page in PAGES.values() for block in re.findall(r"```console\n(.*?)```", page, re.DOTALL)
]
SAMPLE = {
    "shop/cart.py": 'class Cart:\n    def total(self):\n        """Add up the prices."""\n'
    "        return sum(self.prices)\n",
    "shop/pay.py": "def charge(cart):\n    return cart.total()\n",
    "docs/refunds.md": "# Refunds\n\nA refund takes five days.\n",
    ".env": "KEY=1\n",
}


def as_pattern(shown):
    """`...` stands for any text."""
    return ".*".join(map(re.escape, shown.split("...")))


@pytest.mark.parametrize("session", SESSIONS, ids=lambda session: session.split()[2])
def test_examples_print_what_the_manual_shows(kartoteka, root, session):
    write(root, SAMPLE)
    for example in session.split("$ kartoteka ")[1:]:
        command, _, shown = example.partition("\n")
        printed = kartoteka(*shlex.split(command)).output
        assert re.fullmatch(as_pattern(shown), printed, re.DOTALL), printed


@pytest.mark.parametrize("name", cli.commands)
def test_each_command_has_a_row_with_all_its_options(name):
    [row] = re.findall(rf"^\| `{name}\b.*", PAGES["cli"], re.MULTILINE)
    own = {param.opts[0] for param in cli.commands[name].params if param.opts[0].startswith("-")}
    shared = {"--json", "--color", "--cursor", "--url", *(option.flag for option in OPTIONS)}
    assert set(re.findall(r"(?<![\w-])--?[a-zA-Z][\w-]*", row)) - shared == own - shared


def test_each_of_ripgreps_flags_that_does_something_is_listed():
    listed = set(re.findall(r"`(-[\w-]+)`", PAGES["cli"].partition("## Ripgrep's flags")[2]))
    assert {flag.spelling.split()[0] for flag in FLAGS if flag.field} <= listed


def test_the_table_of_settings_is_the_codes():
    rows = [
        (
            f"`{o.flag} {o.value}".strip() + "`",
            o.variable and f"`{o.variable}`",
            o.help + " (repeatable)" * o.repeatable,
            o.default,
        )
        for o in OPTIONS
    ]
    table = "".join("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |\n" for row in rows)
    assert f"---|\n{table}\n" in PAGES["settings"], f"Put these rows into docs/settings.md:\n{table}"


def test_the_example_env_file_names_every_variable_with_a_valid_value(root):
    text = re.sub(r"^#(?=\w+=)", "", (CHECKOUT / ".env.example").read_text("utf-8"), flags=re.MULTILINE)
    assert set(re.findall(r"^\w+", text, re.MULTILINE)) == {o.variable for o in OPTIONS if o.variable}
    write(root, {"settings.env": text, "corpus/a.md": ""})
    settings = load_settings({"env_file": str(root / "settings.env")})
    assert (settings.roots, settings.index_dir) == ((root,), root / "index_data")
    assert settings.selection.exclude == ("vendor/**", "*.min.js")
