"""Starting git so that no program named in its config runs, and no secret file is printed."""

import os
import re
from functools import partial

from indexer.api import KartotekaError
from indexer.api.worktree import SAFE_ENVIRONMENT, top_of
from server.call import Call
from server.console import console
from server.ops.allowlist import CommandRule
from server.ops.patches import without_secrets
from server.ops.paths import Paths
from server.ops.process import Launch, run
from server.ops.programs import locate, plain_environment

_QUESTION_SECONDS = 10.0
_SETTINGS = (
    "core.fsmonitor=",
    f"core.hooksPath={os.devnull}",
    "log.showSignature=false",
    # A format with %G asks for signatures too.
    *(f"gpg.{kind}program={os.devnull}" for kind in ("", "openpgp.", "x509.", "ssh.")),
    "status.submoduleSummary=false",
    # A folder of a clone can be made to look like a bare repository, config included.
    "safe.bareRepository=explicit",
    # It would take the mark from a hunk's blank lines, and withholding would stop there.
    "diff.suppressBlankEmpty=false",
    "color.status=never",
    "core.quotePath=false",
)
_NO_FILTER = ("clean=", "smudge=", "process=", "required=false")
_RANGE = re.compile(r"\.\.\.?")
_HASH = re.compile(r"(?:\A|-g)[0-9a-fA-F]{4,}(?![\w/-])")


def git_launch(call: Call, rule: CommandRule, words: list[str], revisions: list[str], paths: Paths) -> Launch:
    # These are the user's own settings, which `-c` overrides. Any other GIT_ variable may aim git elsewhere.
    user_config = [name for name in console().environment if name.startswith("GIT_CONFIG_")]
    # Git never comes from the project's virtual environment.
    environment = plain_environment([*user_config, *rule.inherit]) | rule.environment | SAFE_ENVIRONMENT
    start = [locate(paths.root, "git", environment), "--no-pager", *_as_options(_SETTINGS)]
    git = Launch(start, environment, _QUESTION_SECONDS)
    for revision in revisions:
        _check_revision(call, git, revision)
    line = [*start, *_as_options(_filters_off(call, git)), *words]
    below_top = "".join(f"{name}/" for name in paths.root.relative_to(top_of(paths.root)).parts)
    read = partial(without_secrets, hides=paths.hides, root=below_top)
    return Launch(line, environment, rule.seconds, read)


def _as_options(settings: tuple[str, ...]) -> list[str]:
    return [word for setting in settings for word in ("-c", setting)]


def _ask(call: Call, git: Launch, *question: str) -> bytes | None:
    return run(call, git._replace(line=[*git.line, *question])).stdout.whole()


def _check_revision(call: Call, git: Launch, revision: str) -> None:
    """A file's or folder's hash would name its content without its name."""
    for end in _RANGE.split(revision):
        name = end.removeprefix("^")
        kind = _HASH.search(name) and _ask(call, git, "cat-file", "-t", "--", f"{name}^{{}}")
        if kind in (b"blob\n", b"tree\n"):
            raise KartotekaError(
                "command_not_allowed",
                f"{name!r} names a file or folder by its hash, which is not allowed. "
                "Name a commit, or use git show COMMIT:PATH.",
            )


def _filters_off(call: Call, git: Launch) -> tuple[str, ...]:
    """Git has no switch for all filters, so each configured one is emptied."""
    keys = _ask(call, git, "config", "-z", "--name-only", "--get-regexp", r"^filter\.")
    # `-c` ends a name at its first `=`.
    if keys is None or b"=" in keys:
        raise KartotekaError(
            "unavailable",
            "Git's config has filters that cannot be turned off: too many, or one with = in its name. "
            "Remove them from the config.",
        )
    sections = {os.fsdecode(key).rpartition(".")[0] for key in keys.split(b"\0") if key}
    return tuple(f"{section}.{setting}" for section in sorted(sections) for setting in _NO_FILTER)
