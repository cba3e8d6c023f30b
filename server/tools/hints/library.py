"""The wording of findings about the library."""

HINTS = {
    "empty_library": "The library lists no documents. search_docs covers the project's other docs.",
    "library_fault": "{}",
}
