"""Taking each request to the function that answers it."""

import threading
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from indexer.api import Cancellation, requests
from indexer.api.changes import GetChanges
from indexer.api.engine import Engine, Progress, Reply
from indexer.api.links import FindLinks
from indexer.api.results import FileLines
from indexer.engine.inquiry import Inquiry
from indexer.engine.roots import Roots
from indexer.live.workspace import IndexOptions
from kartoteka.system import allow_many_open_files, keep_freed_memory

R = TypeVar("R")

_START_SECONDS = 2.0

# By name, so that a command imports only what its request needs.
_HANDLERS: dict[type, str] = {
    requests.SearchText: "matches:search_text",
    requests.StreamLines: "streaming:stream_lines",
    requests.ListFiles: "files:list_files",
    requests.ReadSnippet: "snippets:read_snippet",
    requests.FindUsages: "usages:find_usages",
    requests.ListSymbols: "outline:list_symbols",
    requests.Survey: "overview:survey",
    requests.ListDocuments: "library:list_documents",
    requests.ReadDocument: "library:read_document",
    requests.ListTitles: "library:list_titles",
    requests.FetchDocument: "library:fetch_document",
    requests.ReportStatus: "status:report_status",
    requests.ReportRoots: "status:report_roots",
    requests.MeasureIndex: "status:measure_index",
    requests.RankTexts: "texts:best_texts",
    requests.SearchCode: "code:search_code",
    requests.SearchDocs: "docs:search_docs",
    requests.GatherContext: "docs:gather_context",
    FindLinks: "links:find_links",
    GetChanges: "changes:get_changes",
}


def _handler(kind: type) -> Callable[[Inquiry, Any], Any]:
    module, name = _HANDLERS[kind].split(":")
    handler: Callable[[Inquiry, Any], Any] = getattr(import_module(f"indexer.engine.{module}"), name)
    return handler


def open_engine(roots: Sequence[Path], **options: Any) -> Engine:
    """Indexing starts in the background at once. The options are the fields of `IndexOptions`."""
    allow_many_open_files()
    keep_freed_memory()
    engine = LocalEngine(roots, IndexOptions(**options))
    if engine.options.watch:
        # No later call should wait for imports, and the start should not wait for them either.
        importing = threading.Timer(_START_SECONDS, lambda: list(map(_handler, _HANDLERS)))
        importing.daemon = True
        importing.start()
    return engine


class LocalEngine(Roots):
    def ask(
        self, request: requests.Request[R], cancellation: Cancellation, progress: Progress | None
    ) -> Reply[R]:
        handler, inquiry = _handler(type(request)), Inquiry(self, request, cancellation, progress)
        with inquiry.deadline.applied():
            result = handler(inquiry, request)
            if inquiry.cited and inquiry.roots.recheck(inquiry.cited):
                inquiry.start_over()
                result = handler(inquiry, request)
        return inquiry.reply(result)

    def stream(
        self, request: requests.StreamLines, cancellation: Cancellation, progress: Progress | None
    ) -> Iterator[Reply[FileLines | None]]:
        inquiry = Inquiry(self, request, cancellation, progress)
        batches = _handler(type(request))(inquiry, request)
        while True:
            with inquiry.deadline.applied():
                if (batch := next(batches, None)) is None:
                    break
            yield Reply(batch, {}, None)
        yield inquiry.reply(None)
