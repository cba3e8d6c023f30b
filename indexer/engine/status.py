"""The state of the index, and why a path is not in it."""

import time
from collections import defaultdict

import numpy as np

from indexer.analysis.model import CHUNK_KINDS
from indexer.api import KartotekaError
from indexer.api.requests import MeasureIndex, ReportRoots, ReportStatus
from indexer.api.results import IndexSize, IndexStatus, PathStatus, RootState
from indexer.api.sizes import clipped, cut_line, some_of
from indexer.engine.converted import tell_unread, unread_documents
from indexer.engine.flaws import note_flaw, places_of
from indexer.engine.inquiry import Inquiry
from indexer.engine.meaning import await_vectors, embedding_status
from indexer.engine.paths import NO_ROOT
from indexer.engine.probes import note_guess, note_guesses
from indexer.live.workspace import Workspace
from indexer.search.ranking.docs.reading import why_unread
from indexer.search.symbols.flaws import flawed_files
from indexer.sources.worktree.sandbox import shown
from indexer.store.snapshot import Snapshot
from indexer.text.formats import is_binary_document

_MOST_PROBLEMS = 12
_MOST_NAMED = 3
_NO_REPOSITORY = "There is no repository below the folder of --roots-in. Clone one there, or use --root."
# Long enough for a small project to be ready; a large one is reported as building.
_PATIENCE_SECONDS = 1.0


def report_status(inquiry: Inquiry, request: ReportStatus) -> IndexStatus:
    if inquiry.engine.options.watch and request.seconds is not None and request.path is None:
        inquiry.wait = inquiry.wait.sooner(_PATIENCE_SECONDS)
    snapshot = inquiry.snapshot("docs") if request.model else inquiry.snapshot()
    workspaces = inquiry.roots.all_workspaces
    embeddings, faults = embedding_status(inquiry, snapshot) if request.model else (None, [])
    unread = unread_documents(inquiry, snapshot) if request.path is None else {}
    texts = [*_left_out(inquiry), *(text for each in workspaces for text in _problems(inquiry, each))]
    problems = list(dict.fromkeys(cut_line(shown(text)) for text in [*faults, *texts]))
    if len(problems) > _MOST_PROBLEMS:
        problems[_MOST_PROBLEMS:] = [f"{len(problems) - _MOST_PROBLEMS} more; run `kartoteka check`."]
    building = inquiry.incomplete or any(workspace.building for workspace in workspaces)
    if embeddings and not faults and inquiry.engine.options.watch:
        building = building or embeddings["embedded"] < embeddings["passages"]
    status = IndexStatus(
        state="building" if building else "degraded" if problems else "ready",
        files=snapshot.count(),
        skipped=snapshot.skipped(),
        problems=problems,
        role=request.role,
        roots=[each.name if request.remote else shown(str(each.root)) for each in inquiry.roots.workspaces],
        freshness=", ".join(dict.fromkeys(workspace.freshness for workspace in workspaces)) or "events",
    )
    # Any root's events can overflow the queue that all share.
    if request.roots is None and any(workspace.has_lost_events for workspace in workspaces):
        status["freshness"] += "; rescanned after lost events"
    if embeddings:
        status["embeddings"] = embeddings
    if request.path is None:
        tell_unread(status, unread)
        note_guesses(inquiry, snapshot, None)
        if oversized := snapshot.oversized():
            inquiry.note("oversized", len(oversized), list(map(clipped, oversized[:_MOST_NAMED])))
        if flawed := flawed_files(snapshot):
            inquiry.note("flawed_files", len(flawed), places_of(snapshot, flawed))
    else:
        status["path"] = _path_status(inquiry, snapshot, request.path)
    return status


def _left_out(inquiry: Inquiry) -> list[str]:
    causes = defaultdict(list)
    for name, cause in sorted(inquiry.engine.lineup().left_out(inquiry.request.roots).items()):
        causes[cause].append(f"{name}/" if name else "the folder of --roots-in")
    texts = [f"Not served: {some_of(names)}. {cause}" for cause, names in causes.items()]
    is_owner = inquiry.request.roots is None
    return texts + [_NO_REPOSITORY if is_owner else NO_ROOT] * (not inquiry.roots.workspaces)


def _problems(inquiry: Inquiry, workspace: Workspace) -> list[str]:
    """A library's faults would tell of the root that a link of it leads into, or of others that it holds."""
    role = inquiry.request.role
    if inquiry.roots.leads_astray(workspace):
        if inquiry.roots.leads_astray(workspace, or_up=False):
            return []
        role = "reader"
    label = f"{workspace.name}: " if workspace.prefix else ""
    return [label + text for text in workspace.problems(role)]


def report_roots(inquiry: Inquiry, request: ReportRoots) -> list[RootState]:
    def state_of(workspace: Workspace) -> RootState:
        if (views := workspace.resting(request.role, ())) is None:
            views, _ = workspace.views(
                request.role, (), lambda *_: False, lambda _: False, is_one_of_many=True
            )
        health, now = workspace.health, time.monotonic()
        state = RootState(
            name=workspace.name,
            files=sum(int(np.count_nonzero(view.visible)) for view in views),
            text_bytes=sum(view.visible_bytes for view in views),
            unread_seconds=now - (health.unread_since or now),
            building_seconds=now - (health.building_since or now),
            problems=len(_problems(inquiry, workspace)),
        )
        if request.role == "editor":
            state["disk_bytes"] = workspace.folder.size()
        return state

    return list(map(state_of, inquiry.roots.workspaces))


def _path_status(inquiry: Inquiry, snapshot: Snapshot, path: str) -> PathStatus:
    try:
        file = inquiry.resolver.target(snapshot, path).file
    except KartotekaError as error:
        if error.code == "path_outside_project":
            raise
        return PathStatus(indexed=False, reason=shown(error.message))
    if reason := why_unread(snapshot, file):
        is_text = not is_binary_document(file.path)
        return PathStatus(indexed=is_text, reason=f"{path!r} cannot be read as a document. {reason}")
    note_guess(inquiry, file)
    if file.path in snapshot.oversized():
        inquiry.note("oversized", 1, [clipped(file.path)])
    note_flaw(inquiry, snapshot, file)
    return PathStatus(indexed=True, reason=None)


def measure_index(inquiry: Inquiry, request: MeasureIndex) -> IndexSize:
    if request.embedded and request.model:
        await_vectors(inquiry)
    snapshot = inquiry.snapshot(*CHUNK_KINDS if request.ranked else (), reads=lambda path: True)
    folders = {shown(str(each.folder.path)): each.folder.size() for each in inquiry.roots.all_workspaces}
    return IndexSize(files=snapshot.count(), folders=folders)
