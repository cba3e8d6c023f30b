import re

import pytest

from indexer.errors import KartotekaError
from server.ops.allowlist import load_allowlist
from tests.server.ops.ops_kit import ask, commit, stdout
from tests.support import CHECKOUT


def test_added_commands_and_options_run_and_the_rest_stays_refused(ops, root):
    commit(root, "first", {"a.txt": ""})
    tools = ops('["git branch"]\noptions = ["--list"]\n["git log"]\noptions = ["--no-walk"]')
    assert stdout(tools, "git branch --list") == "* main\n"
    assert stdout(tools, "git log --no-walk --format=%s") == "first\n"
    for line in ("git branch -D main", "git branch new"):
        assert ask(tools, line)["error"]["code"] == "command_not_allowed"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_manuals_example_loads_as_any_editor_saves_it(tmp_path, encoding):
    example = re.search(r"```toml\n(.*?)```", (CHECKOUT / "docs/ops.md").read_text("utf-8"), re.DOTALL)[1]
    (tmp_path / "c.toml").write_text(example, encoding, newline="\r\n")
    allowlist = load_allowlist(tmp_path / "c.toml")
    rule = allowlist["python3", "-m", "pytest"]
    assert (rule.seconds, rule.inherit, rule.arguments) == (900, ["DATABASE_URL"], "tests")
    assert {"-q", "--runslow"} <= rule.named_options.keys()
    assert allowlist["mypy",].named_options["--config-file"].value == "PATH"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "cannot be read"),
        ("[make test]", "line 1"),
        ('{"make": {}}', "not TOML"),
        ('commands = ["make"]', "'commands' is not a table"),
        ("[make.test]", "test: there is no such field"),
        ('[make]\noptions = "-k"', "options: Input should be a valid list"),
        ('[make]\noptions = ["test"]', "'test' is not an option"),
        ('[make]\noptions = ["-f=FILE"]', "unknown kind"),
        ('[make]\noptions = ["-f=path"]', "unknown kind"),
        ('[make]\narguments = "all"', "'paths'"),
        ("[make]\nseconds = 0", "greater than 0"),
        ('[make]\nenvironment = {"A=B" = "c"}', "environment"),
        ('[make]\nlike = "cmake"', "'cmake' is unknown"),
        ('[a]\nlike = "b"\n[b]\nlike = "a"', "circle"),
    ],
)
def test_bad_file_is_refused_with_its_path_and_fault(tmp_path, text, cause):
    path = tmp_path / "c.toml"
    if text:
        path.write_text(text)
    with pytest.raises(KartotekaError) as caught:
        load_allowlist(path)
    assert str(path) in caught.value.message and cause in caught.value.message
