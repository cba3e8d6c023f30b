"""What has changed since a base, what that affects, and the tests that reach it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from indexer.analysis.model import ChunkKind
from indexer.api import KartotekaError
from indexer.api.changes import Changes, GetChanges
from indexer.api.sizes import some_of
from indexer.engine.changed_files import Branch, path_of
from indexer.engine.changes_page import file_key, page_of
from indexer.engine.changes_rows import affected_rows, file_rows
from indexer.engine.impact import Impact
from indexer.engine.inquiry import Inquiry
from indexer.engine.paging import Pager
from indexer.engine.paths import NO_ROOT
from indexer.search.changes.definitions import Edits, may_define
from indexer.search.changes.files import Difference
from indexer.sources.git.base import check_revision
from indexer.sources.worktree.git import GitError
from indexer.sources.worktree.sandbox import shown
from indexer.store.snapshot import File, Snapshot
from kartoteka.system import find_program

_NO_GIT = "Changes are read with git, which is not installed or not on PATH. Install it."
_SLOW = "Comparing the files took too long. Asking again goes on from there; with path it is quicker."


def get_changes(inquiry: Inquiry, request: GetChanges) -> Changes:
    pager = Pager(inquiry, request)
    if request.base is not None:
        check_revision(request.base)
    if find_program("git") is None:
        raise KartotekaError("unavailable", _NO_GIT)
    with _in_plain_words(inquiry):
        start = _start_of(inquiry, request.scope)
        branches = _branches(inquiry, request.base, start)

        def changed(*kinds: ChunkKind) -> tuple[Snapshot, list[Difference]]:
            snapshot = inquiry.snapshot(*kinds, reads=lambda _: True, whole=True)
            found = (each for branch in branches.values() for each in branch.differences(snapshot))
            return snapshot, [each for each in found if f"{path_of(each)}/".startswith(start)]

        snapshot, differences = changed()
        if start and not differences:
            inquiry.globs(None)  # a path that is neither there nor deleted is an error
        if request.seconds is None and any(map(may_define, differences)):
            # A command has time, and parsing everything at once is quicker than a few files at a time.
            snapshot, differences = changed("code")
        differences.sort(key=lambda each: file_key(path_of(each)))
        impact = Impact.of(inquiry, snapshot, differences, pager.stored[0] if pager.stored else [])

    @cache
    def is_shown(file: File) -> bool:
        branch = branches.get(file.view.origin.prefix)
        return not (branch and branch.withholds(file))

    edits = ((each, impact.edits.get(each, Edits()).edits) for each in differences)
    files = [row for each, own in edits for row in file_rows(inquiry, each, own, request.chars)]
    affected = affected_rows(inquiry, [each for each in impact.affected if is_shown(each.file)])
    tests = [([-round(score * 1000), file.path], file.path) for file, score in impact.tests if is_shown(file)]
    result = page_of(inquiry, pager, request, files, affected, tests)
    names = filter(None, (each.base.name for each in branches.values()))
    result["base"] = ", ".join(dict.fromkeys(map(shown, names))) or None
    first, *others = branches.values()
    if request.role == "editor" and not others and (commit := first.base.commit):
        result["commit"] = commit
    if not request.cursor:
        _note(inquiry, branches, impact, bool(differences))
    return result


@contextmanager
def _in_plain_words(inquiry: Inquiry) -> Iterator[None]:
    try:
        yield
    except GitError as error:
        # Git's own words may name the server's folders, or a private file.
        cause = (
            str(error) if inquiry.request.role == "editor" and not inquiry.request.remote else "git failed"
        )
        message = f"The history cannot be read: {cause}. Check that `git status` works in the project."
        raise KartotekaError("unavailable", message) from None
    except KartotekaError as error:
        if error.code != "timeout" or inquiry.deadline.cancelled:
            raise
        raise KartotekaError("timeout", _SLOW) from None


def _start_of(inquiry: Inquiry, scope: str | None) -> str:
    return f"{shown(inquiry.resolver.whole_path(scope or '.'))}/".lstrip("/")


def _branches(inquiry: Inquiry, base: str | None, start: str) -> dict[str, Branch]:
    """By their roots' prefixes. Of several roots, one that has no such base is left out."""
    branches, faults = {}, {}
    for workspace in inquiry.roots.workspaces:
        if not (start.startswith(workspace.prefix) or workspace.prefix.startswith(start)):
            continue
        try:
            with _in_plain_words(inquiry):
                inquiry.deadline.check()
                branches[workspace.prefix] = Branch(inquiry, workspace, base)
        except KartotekaError as error:
            if error.code == "timeout":
                raise
            faults[workspace.prefix] = error
    if not branches:
        raise next(iter(faults.values()), KartotekaError("unavailable", NO_ROOT))
    if faults:
        inquiry.note("roots_without_base", some_of(list(faults)))
    return branches


def _note(inquiry: Inquiry, branches: dict[str, Branch], impact: Impact, has_changes: bool) -> None:
    for doubt in dict.fromkeys(filter(None, (each.base.doubt for each in branches.values()))):
        own = [prefix for prefix, each in branches.items() if each.base.doubt == doubt]
        inquiry.note(doubt, f" in {some_of(own)}" if len(branches) > 1 else "")
    if left_out := sorted(folder for branch in branches.values() for folder in branch.left_out):
        inquiry.note("repositories_left_out", some_of(left_out))
    for fault, finding in (("flawed", "changes_flawed"), ("lacking", "changes_lacking")):
        if paths := sorted(path_of(each) for each, own in impact.edits.items() if own.fault == fault):
            inquiry.note(finding, some_of(paths))
    edits = (edit for own in impact.edits.values() for edit in own.edits)
    if names := [edit.name for edit in edits if edit.kind == "comments" and edit.is_code]:
        inquiry.note("only_comments", some_of(names))
    if impact.reaches_further:
        inquiry.note("reaches_further")
    if not (has_changes or inquiry.findings or inquiry.incomplete):
        inquiry.note("no_changes_there" if inquiry.request.scope else "no_changes")
