"""The files of one root that differ from its base, as far as a role may see them now and could then.

All that follows, from renames to counts, is made of these alone.
"""

import os
from collections.abc import Callable, Iterator
from functools import cache
from itertools import compress

from indexer.analysis.code.languages import is_template
from indexer.api import KartotekaError
from indexer.engine.inquiry import Inquiry
from indexer.live.workspace import Workspace
from indexer.search.changes.files import Comparison, Difference, Old
from indexer.search.changes.outlines import old_texts
from indexer.search.changes.renames import with_renames
from indexer.sources.git.base import find_base
from indexer.sources.git.ignoring import PastIgnores
from indexer.sources.git.past import LINK, folders_above, past_of
from indexer.sources.library.drafts import HEAD_BYTES, may_have_front_matter
from indexer.sources.library.past import PastAccess, was_draft
from indexer.sources.worktree.git import layout_around, layout_at, run_git
from indexer.sources.worktree.sandbox import folder_prefix, shown
from indexer.store.snapshot import File, Snapshot
from indexer.text.formats import may_be_document
from kartoteka.system import is_real_folder, is_spelled_as_on_disk, names_in

_BATCH_PATHS = 500  # that the writer judges in one turn
_NO_REPOSITORY = "is not in a git repository, so there is no base to compare with. Start one with `git init`."
_IGNORED = "is ignored by the git repository around it, so it has no history to compare with."


class Branch:
    def __init__(self, inquiry: Inquiry, workspace: Workspace, base: str | None) -> None:
        self._inquiry, self._workspace, self._start = inquiry, workspace, folder_prefix(workspace.root)
        self._selection = inquiry.engine.options.selection
        name = f"The root {workspace.prefix[:-1]}" if workspace.prefix else "The project"
        if (layout := layout_around(str(workspace.root))) is None:
            raise KartotekaError("unavailable", f"{name} {_NO_REPOSITORY}")
        self.prefix, self.base = workspace.prefix, find_base(layout.top, base)
        self._past = past_of(layout, self.base.commit, workspace.root)
        below = self._start.removeprefix(folder_prefix(layout.top))
        if below and not self._past.names_in(self._start):
            asked = os.fsencode(f"./{below}\0")
            if run_git(
                layout.top, "--work-tree=.", "check-ignore", "-z", "--stdin", given=asked, may_deny=True
            ):
                raise KartotekaError("unavailable", f"{name} {_IGNORED}")
        self._ignores, self._is_reader = PastIgnores(self._past), inquiry.request.role == "reader"
        self._access = cache(lambda: PastAccess(self._past, workspace.access))
        self._withheld: set[File] = set()
        self.left_out: set[str] = set()  # the repositories inside it that the base does not have

    def differences(self, snapshot: Snapshot) -> list[Difference]:
        views = [view for view in snapshot.views if view.origin.prefix == self.prefix]
        comparison, is_apart = Comparison(self._past, self._start, views), cache(self._is_apart)
        present = list(comparison.present())
        kept = {each.old for each in present}
        found = [each for each in present if each.old or not self._lies_apart(each, is_apart)]
        found += (Difference(self.prefix, old, None) for old in self._deleted(comparison) if old not in kept)
        hidden = self._hidden_then([each.old for each in found if each.old])
        self._withheld = {each.new for each in found if each.new and each.old in hidden}
        found = sorted((each for each in found if each.old not in hidden), key=path_of)
        return with_renames(found, self._start, self._selection)

    def withholds(self, file: File) -> bool:
        """Whether a file that the role sees now was there at the base, and hidden."""
        path = self._start + file.view.files.paths[file.number]
        return file in self._withheld or (path in self._past.blobs and self._was_hidden(path))

    def _is_apart(self, folder: str) -> bool:
        is_other = folder.startswith(self._start) and not self._past.has_repository(folder)
        return is_other and folder != self._start and layout_at(folder) is not None

    def _lies_apart(self, added: Difference, is_apart: Callable[[str], bool]) -> bool:
        assert added.new
        path = self._start + added.new.view.files.paths[added.new.number]
        if folder := next(filter(is_apart, folders_above(path)), None):
            self.left_out.add(self.prefix + shown(folder.removeprefix(self._start)))
        return bool(folder)

    def _deleted(self, comparison: Comparison) -> Iterator[Old]:
        """Those that the role would see if they were still there."""
        absent, listed = list(comparison.absent()), cache(names_in)
        if self._is_reader:
            hidden = self._workspace.access.hidden([old.path for old in absent])
            absent = self._without_pages(
                [old for old, hides in zip(absent, hidden, strict=True) if not hides]
            )
        for first in range(0, len(absent), _BATCH_PATHS):
            self._inquiry.deadline.check()
            gone = [
                old for old in absent[first : first + _BATCH_PATHS] if not self._is_there(old.path, listed)
            ]
            yield from compress(gone, self._workspace.admits([old.path for old in gone]))

    def _without_pages(self, olds: list[Old]) -> list[Old]:
        """A page that is gone must not differ from one that its front matter hides now."""
        folders = self._workspace.access.folders_in_place
        inside = {old for old in olds if old.path.startswith(folders)}
        pages = {old for old in inside if may_be_document(old.path) or is_template(old.path)}
        texts = old_texts(inside - pages, self._selection)
        pages |= {old for old, text in texts if text and may_have_front_matter(old.path, text[:HEAD_BYTES])}
        return [old for old in olds if old not in pages]

    def _is_there(self, path: str, listed: Callable[[str, int], frozenset[str]]) -> bool:
        """As a file, or behind a link, where we do not look."""
        for step in (self._start + each[:-1] for each in folders_above(path + "/")):
            if not (os.path.lexists(step) and is_spelled_as_on_disk(step, listed)):
                return not os.access(os.path.dirname(step), os.X_OK)
            if not is_real_folder(step):
                return step == self._start + path or not os.path.isfile(step) or os.path.islink(step)
        return False

    def _was_hidden(self, path: str) -> bool:
        return self._ignores.ignores(path) or (self._is_reader and self._access().hides(path))

    def _hidden_then(self, olds: list[Old]) -> set[Old]:
        start, hidden = self._start, set()
        for old in olds:
            self._inquiry.deadline.check()
            if old.blob.mode == LINK or self._was_hidden(start + old.path):
                hidden.add(old)
        if not self._is_reader:
            return hidden
        pages = {old for old in olds if old not in hidden and self._access().has_drafts(start + old.path)}
        sound = {old for old, text in old_texts(pages, self._selection) if not was_draft(old.path, text)}
        return hidden | (pages - sound)


def path_of(difference: Difference) -> str:
    """As users see it: today's, or the base's if it is deleted."""
    old, new = difference.old, difference.new
    return new.path if new else difference.prefix + shown(old.path if old else "")
