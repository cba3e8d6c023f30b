"""The wording of findings about files and their lines."""

_NAME_ENCODING = "If that is wrong, name the right one with --encoding (KARTOTEKA_ENCODING)."

HINTS = {
    "nothing_indexed": "No file is indexed. index_status tells the root and what was skipped.",
    "glob_matches_nothing": "The glob matches no file. *.py matches at any depth; "
    "a glob with a slash starts at the root: **/app/*.py.",
    "not_indexed": "{!r} is left out. {}",
    "too_large": "Skipped as too large: {:file}; --max-file-size (KARTOTEKA_MAX_FILE_SIZE) admits them.",
    "oversized": "Too large to analyse whole, so symbols and ranking may miss parts of {:file}: {}. "
    "Exact search covers every line.",
    "no_such_extension": "No such file has this extension.",
    "encoding_guessed": f"It is not UTF-8, and its encoding was guessed: {{}}. {_NAME_ENCODING}",
    "encodings_guessed": f"The encoding of {{:file}} was guessed: {{}}. {_NAME_ENCODING}",
    "snippet_full": "The answer is full.",
    "line_cut": "The line is too long and is cut; a search shows the text around a match.",
    "snippet_goes_on": "Continue with start_line={}.",
    "markup_shown": "This is the markup on disk; read_document gives the text.",
    "in_cell": "It starts in cell {}, as JSON on disk; read_document gives cells as text.",
    "cells": "{}; read_document gives a notebook's cells as text.",
    "part_of": "It is in {}, lines {}-{}, which is long and starts: {}",
    "members_only": "It is long, so its methods are only named, with their lines. "
    "Read one by its name, or go on with start_line={}.",
    "frame_moved": "Line {} is not in {}, which is at line {}: the trace may be of another version.",
    "outer_frames": "Called from {}.",
    "files_by_folder": "Files by folder: {:%(key)s %(value)s}. Narrow with path, or pass next_cursor.",
    "file_changed": "A file changed on both sides of the cursor, so some results may come again.",
}
