"""The wording of findings about `where`, versions and translations."""

HINTS = {
    "where_matches_nothing": "No document matches where.",
    "operators_in_capitals": "AND, OR and NOT are written in capitals.",
    "versions_are": "The versions are {}.",
    "languages_are": "The languages are {}.",
    "documents_outside_where": "Only documents that do not match where have these words.",
    "more_documents": "{:document} match; raise max_results or narrow where.",
    "editions_left_out": "{:page} in other versions or languages left out; add version:* or lang:*.",
    "only_in_other_version": "Only another version of the docs has this, so it may no longer hold.",
    "only_in_other_edition": "Only the docs in another language or version have this.",
}
