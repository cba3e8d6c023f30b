"""The wording of findings about exact search."""

_NARROW = "Pass next_cursor, narrow with file_glob, or use output=count for totals."

HINTS = {
    "needs_multiline": "Lines are matched one at a time; set multiline to match a line end.",
    "matches": "{:match}",
    "many_matches": "More than {} matches",
    "in_other_case": "ignoring case (ignore_case).",
    "inside_words": "inside longer words.",
    "in_other_types": "in files of other types.",
    "no_file_of_type": "No file here is of the types asked for; --type-list shows their globs.",
    "outside_glob": "outside the glob.",
    "outside_path": "outside the path or the glob.",
    "as_regex": "as a regex (search_in_files).",
    "as_literal": "as literal text (search_project_files).",
    "json_escapes": 'Notebooks are searched as the JSON on disk, where " is \\" and \\ is \\\\.',
    "binary_documents": "Not searched here: {:binary document} (PDF, Word). search_docs covers those.",
    "context_cut": "A match's farthest lines of context did not fit; read_file_snippet has them.",
    "part_matches": 'No line has all of it. "{}" is at {}.',
    "totals": "{:match} in {:file} ({:%(key)s %(value)s}). Narrow with path.",
    "total_files": "{:file} ({:%(key)s %(value)s}). Narrow with path.",
    "total_in_file": "{:match}, all in this file. Pass next_cursor for the rest.",
    "possible_files": "Up to {:file} ({:%(key)s %(value)s}). Narrow with path; output=count is exact.",
    "very_many_files": "Over {:file} may match. Narrow with path; output=count tells where.",
    "more_matches": f"More matches follow. {_NARROW}",
    "more_in_last_file": "More matches follow in the last file only. Pass next_cursor.",
    "more_files": f"{{:more file}} with matches. {_NARROW}",
    "many_more_files": f"Over {{}} more files with matches. {_NARROW}",
}
