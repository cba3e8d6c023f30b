import shlex

import pytest

from kartoteka.system import WINDOWS
from server.ops.patches import WITHHELD
from tests.server.ops.ops_kit import ask, commit, git, stdout
from tests.support import write

HIDDEN = [".env", "my keys/ключ.pem", ".aws/credentials", "notes/facts.json", *['a"b/.env'] * (not WINDOWS)]


def version(n):
    secret = f"A=swordfish\n\nB=swordfish{n}\n{'swordfish' * 10_000}\nC=swordfish"
    return dict.fromkeys(HIDDEN, secret) | {"src/a.py": f"a = {n}\n", "z.txt": f"public {n}\n"}


def test_everyday_forms_print_what_git_prints(ops, root):
    commit(root, "first", {"src/a.py": "a = 1\n", "b.txt": "b\n"})
    commit(root, "second", {"src/a.py": "a = 2\n"})
    write(root, {"b.txt": "c\n"})
    tools = ops()
    for line in [
        "status -sb",
        "diff --stat HEAD~1 -- src",
        "diff -U1 HEAD~1..HEAD . ':!b.txt'",
        "log --oneline -5",
        "log -p --graph --follow -n 1 --author Ann -S 'a = 2' -- src/a.py",
        f"show {git(root, 'rev-parse', '--short', 'HEAD')}",
        "show @~1:src/a.py",
        "blame -L 1,1 src/a.py",
    ]:
        assert stdout(tools, f"git {line}").strip() == git(root, *shlex.split(line)) != ""


def test_patches_withhold_secrets_and_keep_the_rest(ops, root):
    commit(root, "first", version(1))
    git(root, "checkout", "-b", "side")
    commit(root, "aside", version(2))
    git(root, "checkout", "main")
    commit(root, "second", version(3))
    git(root, "merge", "--no-commit", "-s", "ours", "side")
    commit(root, "merged", version(4))
    write(root, version(5))
    for setting in ("diff.noprefix", "diff.mnemonicPrefix", "diff.suppressBlankEmpty"):
        git(root, "config", setting, "true")
    git(root, "config", "color.diff", "always")
    tools = ops(memory_file=root / "notes/facts.json")
    for line, patches in {
        "diff": 1,
        "diff -R -W": 1,
        "show": 1,
        "log -p": 3,
        "log -p --graph --oneline": 3,
    }.items():
        printed = stdout(tools, f"git {line}")
        assert "swordfish" not in printed
        assert printed.count(WITHHELD.decode()) == patches * len(HIDDEN), line
        assert printed.count("+a = ") == printed.count("+public ") == patches
    for line in ("diff -- '.en?'", "log -p --graph --format=", "log -p --graph --pretty=format:%s --stat"):
        assert "swordfish" not in stdout(tools, f"git {line}")


def test_renamed_secret_does_not_show_its_old_lines(ops, root):
    commit(root, "first", {".env": "A=1\n" * 20 + "B=swordfish\n"})
    git(root, "mv", ".env", ".env.example")
    commit(root, "second", {".env.example": "A=1\n" * 20 + "B=\n"})
    printed = stdout(ops(), "git show")
    assert "rename to .env.example" in printed and "swordfish" not in printed


def test_content_cannot_be_named_by_its_hash(ops, root):
    commit(root, "first", version(1))
    blob, tree = git(root, "rev-parse", "HEAD:.env", "HEAD:.aws").split()
    tools = ops()
    for line in (
        f"show {blob[:7]}",
        f"show {tree}:credentials",
        f"diff {blob}..{blob}",
        f"show v1-1-g{blob}",
    ):
        assert ask(tools, f"git {line}")["error"]["code"] == "command_not_allowed"


def test_root_inside_a_repository_shows_no_lines_from_above(ops, root):
    def files(n):
        return {"a.txt": f"swordfish {n}\n", "app/a.txt": f"public {n}\n", "app/m.json": f"swordfish {n}\n"}

    commit(root, "first", files(1))
    git(root, "checkout", "-b", "side")
    commit(root, "aside", files(2))
    git(root, "checkout", "main")
    commit(root, "second", files(3))
    git(root, "merge", "--no-commit", "-s", "ours", "side")
    commit(root, "merged", files(4))
    write(root, files(5))
    tools = ops(at=root / "app", memory_file=root / "app/m.json")
    for line in ("diff", "log -p", "show", "show HEAD~1", "show HEAD:a.txt"):
        printed = stdout(tools, f"git {line}")
        assert "public" in printed and "swordfish" not in printed, line


@pytest.mark.skipif(WINDOWS, reason="a shell script")
def test_no_program_from_the_config_runs(ops, root, tmp_path):
    ran, program = tmp_path / "ran", tmp_path / "hooks" / "post-index-change"
    write(tmp_path, {"hooks/post-index-change": f"#!/bin/sh\necho \"$@\" >> '{ran}'\n"})
    program.chmod(0o755)
    (root / "module").mkdir()
    attributes = {".gitattributes": "*.txt diff=x filter=x\n*.md filter=Y.z\n", "a.txt": "1\n", "b.md": "1\n"}
    commit(root / "module", "first", attributes | {".gitattributes": "*.txt filter=inner\n"})
    commit(root, "first", attributes)
    signature = "\ngpgsig -----BEGIN PGP SIGNATURE-----\n \n -----END PGP SIGNATURE-----\n\n"
    signed = git(root, "cat-file", "commit", "HEAD").replace("\n\n", signature)
    git(root, "update-ref", "HEAD", git(root, "hash-object", "-wt", "commit", "--stdin", input=signed))
    write(root, {"a.txt": "2\n", "b.md": "2\n", "module/a.txt": "2\n"})
    programs = "core.pager core.fsmonitor diff.external diff.x.command diff.x.textconv gpg.program"
    for key in [*programs.split(), "filter.x.clean", "filter.Y.z.process"]:
        git(root, "config", key, str(program))
    git(root / "module", "config", "filter.inner.clean", str(program))
    git(root, "config", "core.hooksPath", str(program.parent))
    git(root, "config", "log.showSignature", "true")
    tools = ops()
    assert "-1\n+2\n" in stdout(tools, "git diff")
    for line in ("status", "log -p", "log --format=%G?", "show", "show HEAD:a.txt", "blame a.txt"):
        assert ask(tools, f"git {line}")["status"] == "success"
        assert not ran.exists(), line
    git(root, "log")
    assert ran.exists()


def test_settings_in_the_environment_apply_but_lift_no_guard(ops, root, monkeypatch):
    commit(root, "first", {".env": "A=1\n\nB=swordfish\n"})
    write(root, {".env": "A=2\n\nB=swordfish2\n"})
    settings = {"core.abbrev": "20", "diff.suppressBlankEmpty": "true"}
    monkeypatch.setenv("GIT_CONFIG_COUNT", str(len(settings)))
    for number, (key, value) in enumerate(settings.items()):
        monkeypatch.setenv(f"GIT_CONFIG_KEY_{number}", key)
        monkeypatch.setenv(f"GIT_CONFIG_VALUE_{number}", value)
    tools = ops()
    assert stdout(tools, "git log --oneline") == git(root, "rev-parse", "HEAD")[:20] + " first\n"
    assert "swordfish" not in stdout(tools, "git diff")
