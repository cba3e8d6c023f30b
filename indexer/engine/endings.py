"""Finding a file by the end of its path: one that is shortened, or that comes from another machine."""

import re
from itertools import takewhile

from indexer.api import KartotekaError
from indexer.api.sizes import clipped
from indexer.engine.frames import Frame, frames_of
from indexer.engine.inquiry import Inquiry
from indexer.engine.locating import Enclosures, symbol_of
from indexer.engine.paths import Target, namesakes, split_place
from indexer.search.symbols.outlines import outlines_of
from indexer.search.symbols.symbol import Symbol
from indexer.store.snapshot import File, Snapshot

_SEPARATOR = re.compile(r"[/\\]+")
# A file there that shares only its name with one of the project's is a stranger.
_INSTALLED = re.compile(
    r"(?:^|[/\\])(?:(?:site|dist)-packages|node_modules|python3[\d.]*|Lib|pkg/mod|go/src|\.cargo|rustc|gems)[/\\]"
)
_MOST_NAMED = 4
_NAMED_CHARS = 80


def find_target(inquiry: Inquiry, given: str, symbol: str | None = None) -> tuple[Snapshot, Target]:
    """The file at this very path; failing that, the one that a frame or the end of a path means."""
    frames, place = frames_of(given), split_place(given)
    names = {_names(path)[-1] for path in (place.path, *(frame.path for frame in frames))}
    exact = inquiry.resolver.reads(given)
    snapshot = inquiry.snapshot(reads=lambda path: exact(path) or path.rpartition("/")[2] in names)
    try:
        return snapshot, inquiry.resolver.target(snapshot, given)
    except KartotekaError as error:
        # An ignored file is the one that was meant, and a path that climbs out is no ending.
        if (error.code == "not_indexed" and not frames) or given.startswith(".."):
            raise
        if frames:
            return snapshot, _innermost(inquiry, snapshot, frames, error)._replace(end_line=place.end_line)
        wanted = _names(place.path)
        files = [file for file in namesakes(snapshot, wanted[-1]) if _shared(file, wanted) == len(wanted)]
        if len(files) > 1 and (symbol := symbol or place.symbol):
            files = _defining(snapshot, files, symbol_of(symbol)) or files
        if len(files) != 1 or not inquiry.resolver.complete:
            raise _ambiguous(place.path, files) if len(files) > 1 else error from None
        return snapshot, Target(files[0], *place[1:])


def _defining(snapshot: Snapshot, files: list[File], symbol: Symbol) -> list[File]:
    outlines = outlines_of(snapshot, files)
    return [each.file for each in outlines if any(symbol.names(own.name) for own in each.named(symbol.name))]


def _innermost(inquiry: Inquiry, snapshot: Snapshot, frames: list[Frame], error: KartotekaError) -> Target:
    found = [(frame, files) for frame in frames if (files := _files_of(inquiry, snapshot, frame))]
    if not found:
        if len(frames) > 1:
            raise KartotekaError(
                "not_found", "No frame is in an indexed file. Search for the message or a function's name."
            )
        inquiry.resolver.target(snapshot, frames[0].path)  # says why
        raise error
    (frame, files), *outer = found
    if len(files) > 1:
        raise _ambiguous(frame.path, files)
    callers = [f"{own[0].path[-_NAMED_CHARS:]}:{each.line}" for each, own in outer if len(own) == 1]
    if callers:
        inquiry.note("outer_frames", callers[:_MOST_NAMED] + ["and more"] * (len(callers) > _MOST_NAMED))
    return Target(files[0], frame.line, function=frame.function)


def _files_of(inquiry: Inquiry, snapshot: Snapshot, frame: Frame) -> list[File]:
    """Those that fit the frame best."""
    try:
        return [inquiry.resolver.file(snapshot, frame.path)]
    except KartotekaError as error:
        if error.code == "not_indexed":
            return []
    wanted, installed = _names(frame.path), _INSTALLED.search(frame.path)
    fits = {}
    for file in namesakes(snapshot, wanted[-1]):
        shared = _shared(file, wanted)
        whole = shared in (len(wanted), file.path.removeprefix(file.view.origin.prefix).count("/") + 1)
        if shared > 1 or not installed:
            named = _is_in_function(snapshot, file, frame)
            if whole or named or shared > 1:
                fits[file] = shared, named, frame.line <= file.line_count, whole
    best = max(fits.values(), default=None)
    return [file for file, fit in fits.items() if fit == best]


def _is_in_function(snapshot: Snapshot, file: File, frame: Frame) -> bool:
    around = Enclosures(snapshot, file).around(frame.line) if frame.function else None
    return around is not None and frame.function in around.name.split(".")


def _names(path: str) -> list[str]:
    return [name for name in _SEPARATOR.split(path) if name != "."] or [""]


def _shared(file: File, wanted: list[str]) -> int:
    pairs = zip(reversed(file.path.split("/")), reversed(wanted), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _ambiguous(given: str, files: list[File]) -> KartotekaError:
    listed = ", ".join(file.path for file in files[:_MOST_NAMED]) + ", and more" * (len(files) > _MOST_NAMED)
    return KartotekaError(
        "not_found",
        f"{clipped(given)!r} may be any of {len(files):,} files. Give more of its path: {listed}.",
    )
