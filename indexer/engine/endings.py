"""Finding a file by the end of its path: one that is shortened, or that comes from another machine."""

from itertools import islice, takewhile

from indexer.api import KartotekaError
from indexer.api.sizes import clipped
from indexer.engine.frames import Frame, frames_of, names_along
from indexer.engine.inquiry import Inquiry
from indexer.engine.locating import Enclosures, symbol_of
from indexer.engine.paths import Target, namesakes, split_place
from indexer.search.symbols.definitions import definitions_of
from indexer.search.symbols.outlines import outlines_of
from indexer.search.symbols.symbol import Symbol
from indexer.search.symbols.words import word_search
from indexer.store.snapshot import File, Snapshot

_MOST_NAMED = 4
_NAMED_CHARS = 80


def find_target(inquiry: Inquiry, given: str, symbol: str | None = None) -> tuple[Snapshot, Target]:
    """The file at this very path; failing that, the one that a frame or the end of a path means."""
    frames, place = frames_of(given), split_place(given)
    names = {names_along(path)[-1] for path in (place.path, *(frame.path for frame in frames))}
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
        wanted = names_along(place.path)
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
        raise _unplaced(inquiry, snapshot, frames[0], error)
    (frame, files), *outer = found
    if len(files) > 1:
        raise _ambiguous(frame.path, files)
    callers = [f"{own[0].path[-_NAMED_CHARS:]}:{each.line}" for each, own in outer if len(own) == 1]
    if callers:
        inquiry.note("outer_frames", callers[:_MOST_NAMED] + ["and more"] * (len(callers) > _MOST_NAMED))
    return Target(files[0], frame.line, function=frame.function)


def _unplaced(inquiry: Inquiry, snapshot: Snapshot, frame: Frame, error: KartotekaError) -> KartotekaError:
    """The trace may be older than a file's name, so its function leads on."""
    try:
        inquiry.resolver.target(snapshot, frame.path)
    except KartotekaError as cause:
        error = cause
    if not frame.function or error.code == "not_indexed":
        return error
    search = word_search(snapshot, frame.function, None, inquiry.deadline)
    if found := list(islice(definitions_of(search, Symbol((), frame.function)), _MOST_NAMED)):
        places = ", ".join(
            f"{each.outline.file.path[-_NAMED_CHARS:]}:{each.definition.line}" for each in found
        )
        remedy = f"A {clipped(frame.function)} is defined at {places}: the trace may be of another version."
    else:
        remedy = "It is probably a dependency's: give an outer frame, or the whole trace."
    return KartotekaError(error.code, f"No indexed file fits the frame in {clipped(frame.path)!r}. {remedy}")


def _files_of(inquiry: Inquiry, snapshot: Snapshot, frame: Frame) -> list[File]:
    """Those that fit the frame best."""
    try:
        return [inquiry.resolver.file(snapshot, frame.path)]
    except KartotekaError as error:
        if error.code == "not_indexed":
            return []
    wanted, fits = names_along(frame.path), {}
    for file in namesakes(snapshot, wanted[-1]):
        shared, named = _shared(file, wanted), _is_in_function(snapshot, file, frame)
        whole = shared in (len(wanted), file.path.removeprefix(file.view.origin.prefix).count("/") + 1)
        if inside := frame.installed:
            is_ours = shared >= len(inside) or named or (whole and _root_name(inquiry, file) in inside)
            is_meant = shared > 1 and is_ours
        else:
            is_meant = whole or named or (shared > 1 and _may_hold(file, frame))
        if is_meant:
            fits[file] = shared, named, frame.line <= file.line_count, whole
    best = max(fits.values(), default=None)
    return [file for file, fit in fits.items() if fit == best]


def _root_name(inquiry: Inquiry, file: File) -> str:
    return next(each.root.name for each in inquiry.source.folders if each.prefix == file.view.origin.prefix)


def _may_hold(file: File, frame: Frame) -> bool:
    return not frame.function or frame.function.encode() in file.text()


def _is_in_function(snapshot: Snapshot, file: File, frame: Frame) -> bool:
    around = Enclosures(snapshot, file).around(frame.line) if frame.function else None
    return around is not None and frame.function in around.name.split(".")


def _shared(file: File, wanted: list[str]) -> int:
    pairs = zip(reversed(file.path.split("/")), reversed(wanted), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _ambiguous(given: str, files: list[File]) -> KartotekaError:
    listed = ", ".join(file.path for file in files[:_MOST_NAMED]) + ", and more" * (len(files) > _MOST_NAMED)
    return KartotekaError(
        "not_found",
        f"{clipped(given)!r} may be any of {len(files):,} files. Give more of its path: {listed}.",
    )
