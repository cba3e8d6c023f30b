"""The wording of findings about ranked code."""

HINTS = {
    "weaker_dropped": "The answer is full, so weaker results are left out. Narrow it with file_glob.",
    "no_source": "No source file has these words.",
    "no_source_in_glob": "No source file under the glob has these words.",
    "nearest_names": "Nearest names: {}.",
    "not_in_source": 'No source file has "{:" or "}".',
    "not_in_results": 'No result has "{}", the rarest word. It is at {}.',
    "frame_elsewhere": "The innermost frame in the project is {}.",
    "message_elsewhere": "The quoted message is at {}.",
    "foreign_frames": "No frame of the trace is in this project, so the results go by the other words.",
    "code_language": "Ranking goes by words, and code is mostly named in English: ask in English.",
    "word_elsewhere": '"{}" is at {}.',
    "try_exact": "Try others, or search_project_files, which also covers data and documents.",
}
