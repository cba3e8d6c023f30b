"""The engine's findings as hints, which like errors name no tool that the caller lacks."""

import re
from string import Formatter
from typing import Any

from indexer.api import Findings

_NARROW = "Pass next_cursor, narrow with file_glob, or use output=count for totals."
_NAME_ENCODING = "If that is wrong, name the right one with --encoding (KARTOTEKA_ENCODING)."

HINTS = {
    # Files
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
    "part_of": "It is in {}, lines {}-{}, which is long and starts: {}",
    "members_only": "It is long, so its methods are only named, with their lines. "
    "Read one by its name, or go on with start_line={}.",
    "frame_moved": "Line {} is not in {}, which is at line {}: the trace may be of another version.",
    "outer_frames": "Called from {}.",
    "files_by_folder": "Files by folder: {:%(key)s %(value)s}. Narrow with path, or pass next_cursor.",
    "file_changed": "A file changed on both sides of the cursor, so some results may come again.",
    # Exact search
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
    # Symbols
    "also_defined": "Also defined here: {}.",
    "also_defined_in": "Also defined at {}.",
    "defined_outside_glob": "It is defined outside the glob, at {}:{}.",
    "other_qualifiers": "No definition has that qualifier. Defined: {}.",
    "only_fields": "It was matched as a word. For the usages of one field, ask for it: {}.",
    "undefined": "No definition was found in the project.",
    "misspelt_name": "No such name. Nearest: {}.",
    "unknown_name": "No such name. search_code finds code by a description.",
    "text_usages": "Kind text is a whole-word match in a file with no grammar, and may be a definition.",
    "more_usages": "More follow: pass next_cursor, or narrow with kind or file_glob.",
    "more_definitions": "Definitions come first: pass next_cursor, or narrow with Class.name or file_glob.",
    "chain_cut": "Only the first {} functions of a level are followed.",
    "untraced_calls": "It also calls these, on receivers of unknown type: {}.",
    "no_usage_of_kind": "No usage is of kind {}; leave kind out to see any others.",
    "no_headings": "The document has no headings.",
    "no_grammar": "There is no grammar for this kind of file. Read it with read_file_snippet.",
    "unparsed": "The file is too large to parse, or its parser failed. Read it with read_file_snippet.",
    "flawed": "Line {} could not be parsed (an error, or syntax that is new to the grammar), "
    "so definitions and calls from there on may be missing.",
    "flawed_files": "Parsed only in part, so symbols may be missing in {:file}: {}.",
    "in_flawed_files": "It is in files that could not be parsed whole: {}.",
    "data_file": "Lock files, JSON arrays and large data have no outline. Search it, or read its lines.",
    "defines_nothing": "The file defines nothing.",
    "members_counted": "Members are only counted; add ::Name to the path for those of one type.",
    "keys_counted": "The deepest keys are left out; add ::key to the path for those of one.",
    "headings_counted": "The deepest headings are left out; add ::Heading to the path for those of one.",
    "empty_map": "No file here defines a function or a type. List them with list_project_files.",
    "partial_map": "The most referenced {} of {:definition}. Ask for a subfolder or a file to see more.",
    # Ranked code
    "weaker_dropped": "The answer is full, so weaker results are left out. Narrow it with file_glob.",
    "no_source": "No source file has these words.",
    "no_source_in_glob": "No source file under the glob has these words.",
    "nearest_names": "Nearest names: {}.",
    "not_in_source": 'No source file has "{:" or "}".',
    "not_in_results": 'No result has "{}", the rarest word. It is at {}.',
    "code_language": "Ranking goes by words, and code is mostly named in English: ask in English.",
    "word_elsewhere": '"{}" is at {}.',
    "try_exact": "Try others, or search_project_files, which also covers data and documents.",
    # Documents
    "not_covered": "No source covers this.",
    "corrected": 'Searched for {:"%(value)s" instead of "%(key)s"}.',
    "unknown_words": 'No document has "{:" or "}".',
    "docs_language": "The docs are mostly in {}, and ranking goes by words: ask in their language.",
    "no_documents": "There are no documents: no Markdown, reStructuredText or AsciiDoc file is indexed.",
    "empty_library": "The library lists no documents. search_docs covers the project's other docs.",
    "library_fault": "{}",
    "nearest_pages": "Nearest: {}.",
    "front_pages": "Try other words, in the language of the docs. They include: {}.",
    "documents_outside_glob": "Only documents outside file_glob match.",
    "results_dropped": "{:further result} did not fit; narrow with file_glob.",
    "document_goes_on": "The document goes on from line {}.",
    "section_shortened": "The best section is shortened.",
    "rest_by_id": "Raise max_chars, or use read_document.",
    "rest_by_path": "Raise max_chars, or use read_file_snippet.",
    "match_left_out": "The match is on line {}",
}
# What such a finding tells is only for those who could have searched for it.
_NEEDS = {"word_elsewhere": "search_project_files"}


class _Wording(Formatter):
    """After the colon stands a number's noun, a list's separator, or the form of a dict's pairs."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, dict):
            return ", ".join(format_spec % {"key": key, "value": item} for key, item in value.items())
        if isinstance(value, list):
            return (format_spec or ", ").join(value)
        return counted(value, format_spec) if format_spec else str(value)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("es" if noun.endswith("ch") else "s") * (number != 1)


def hint_of(findings: Findings, lacking: frozenset[str] = frozenset()) -> str | None:
    sentences = (
        _Wording().format(without(lacking, HINTS[name]), *details)
        for name, details in findings.items()
        if _NEEDS.get(name) not in lacking
    )
    return " ".join(sentences) or None


def without(tools: frozenset[str], text: str) -> str:
    """Drops each later clause or sentence that advises one of these tools. Quoted text is not advice."""
    if not tools:
        return text
    advice = rf"""[^.;,'"]*?(?<![^ ])(?:{"|".join(tools)})(?=[ ,;]|\.(?: |$))[^.;]*"""
    quoted = r"""(?<!\w)(?:'[^']*'|"[^"]*")"""
    return re.sub(rf"({quoted})|[,;] {advice}|(?<=\.) {advice}(?:;[^.]*)?\.", r"\1", text)
