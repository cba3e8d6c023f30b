"""The commit that changes are counted from. It is always in the history of what is checked out.

So a stash, a dangling commit or another branch's own commits are never read.
"""

import os
import re
from typing import Literal, NamedTuple

from indexer.errors import KartotekaError
from indexer.sources.worktree.git import run_git

_MAIN_NAMES = ("main", "master", "trunk", "develop")
_REMOTES = ("refs/remotes/origin/", "refs/remotes/upstream/")
_LOCAL = "refs/heads/"
# A name or a hash, then steps to its ancestors. No option, range, path, search or reflog has this form.
_REVISION = re.compile(r"(?![-/])(?!.*\.\.)[^\x00-\x20\x7f:{}\\^~?*\[\ud800-\udfff]+(?:[~^][0-9]{0,6})*")
_FORMS = "Give a branch, a tag, a commit's hash or a form such as HEAD~3."

Doubt = Literal["no_commits", "no_main_branch", "unrelated_main_branch"]


class Base(NamedTuple):
    name: str | None  # it holds no id, unless the user gave one: ids depend on private files too
    commit: str | None
    doubt: Doubt | None = None  # why the default is not where the branch left the main one


class _Branches(NamedTuple):
    commits: dict[str, str]  # by full name
    current: str
    default: str  # of a remote, by its short name

    def tips(self, name: str) -> list[str]:
        """A branch here and on the remotes. Any of them may be ahead, and the current one says nothing."""
        names = [_LOCAL + name, *(remote + name for remote in _REMOTES)]
        return [self.commits[each] for each in names if each in self.commits and each != self.current]

    def has(self, name: str) -> bool:
        return self.current == _LOCAL + name or bool(self.tips(name))


def check_revision(given: str) -> None:
    if not _REVISION.fullmatch(given):
        raise KartotekaError("invalid_argument", f"The base {given!r} is not the name of a commit. {_FORMS}")


def find_base(top: str, given: str | None) -> Base:
    """Where the checkout left `given`, or else the main branch."""
    names = ["HEAD", "MERGE_HEAD", *([given, f"origin/{given}"] if given else [])]
    head, merged, *named = commits_named(top, names)
    # The work tree of an unfinished merge holds both sides.
    heads = list(filter(None, [head, merged]))
    if not given:
        return _default(top, heads) if head else Base(None, None, "no_commits")
    # `origin/HEAD~2` is no other spelling of `HEAD~2`, but a branch may be only there, or be ahead there.
    is_branch = not (set(given) & set("~^") or given == "HEAD")
    if not (tips := list(filter(None, named if is_branch else named[:1]))):
        raise KartotekaError(
            "not_found",
            f"There is no commit {given!r}. {_FORMS} A shallow clone may need `git fetch --unshallow`.",
        )
    if commit := head and _fork(top, tips, heads):
        return Base(given, commit)
    raise KartotekaError(
        "invalid_argument",
        f"The base {given!r} shares no history with what is checked out. Give an earlier commit, such as "
        "HEAD~3. A shallow clone may need `git fetch --unshallow`.",
    )


def commits_named(top: str, names: list[str]) -> list[str | None]:
    """A name of anything else is as unknown as one of nothing."""
    asked = "".join(f"{name}^{{commit}}\n" for name in names).encode()
    lines = run_git(top, "cat-file", "--batch-check=%(objectname)", given=asked).splitlines()
    return [None if b" " in line else line.decode() for line in lines]


def _default(top: str, heads: list[str]) -> Base:
    branches = _branches(top)
    if not (name := next(filter(branches.has, filter(None, (branches.default, *_MAIN_NAMES))), None)):
        return Base("HEAD", heads[0], "no_main_branch")
    if not (tips := branches.tips(name)):
        return Base(name, heads[0])
    commit = _fork(top, tips, heads)
    return Base(name, commit) if commit else Base("HEAD", heads[0], "unrelated_main_branch")


def _branches(top: str) -> _Branches:
    form = "--format=%(HEAD)%00%(refname)%00%(objectname)%00%(symref)"
    listed = run_git(top, "for-each-ref", form, _LOCAL, *_REMOTES)
    rows = [os.fsdecode(line).split("\0") for line in listed.splitlines()]
    targets = {name: target for _, name, _, target in rows}
    defaults = (targets.get(remote + "HEAD", "").removeprefix(remote) for remote in _REMOTES)
    return _Branches(
        {name: commit for _, name, commit, _ in rows},
        next((name for mark, name, _, _ in rows if mark == "*"), ""),
        next(filter(None, defaults), ""),
    )


def _fork(top: str, tips: list[str], heads: list[str]) -> str | None:
    """The newest commit that any tip shares with the heads."""
    found = (_merge_base(top, tip, *heads) for tip in dict.fromkeys(tips))
    forks = list(dict.fromkeys(filter(None, found)))
    return _merge_base(top, "--independent", *forks) if len(forks) > 1 else next(iter(forks), None)


def _merge_base(top: str, *arguments: str) -> str | None:
    return run_git(top, "merge-base", *arguments, may_deny=True).decode().partition("\n")[0] or None
