"""The wording of findings about ranked documents."""

HINTS = {
    "not_covered": "No source covers this.",
    "corrected": 'Searched for {:"%(value)s" instead of "%(key)s"}.',
    "unknown_words": 'No document has "{:" or "}".',
    "docs_language": "The docs are mostly in {}, and ranking goes by words: ask in their language.",
    "embedding": "Ranking by meaning covers {}% of the docs so far; the rest is ranked by words.",
    "unembedded": "Ranking by meaning covers {}% of the docs; `kartoteka index` embeds the rest.",
    "model_loading": "The model is still loading, so this is ranked by words alone.",
    "model_failed": "The model failed, so this is ranked by words alone; index_status tells more.",
    "no_documents": "There are no documents: no Markdown, HTML, PDF or other such file is indexed.",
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
