"""Each language's rules, by the name that its walker gives."""

from indexer.analysis.code.languages import HEAD_BYTES, language_of
from indexer.search.references.languages.csharp import CSharp
from indexer.search.references.languages.go import Go
from indexer.search.references.languages.java import Java
from indexer.search.references.languages.javascript import JavaScript
from indexer.search.references.languages.kotlin import Kotlin
from indexer.search.references.languages.python import Python
from indexer.search.references.languages.rust import Rust
from indexer.search.references.rules import Rules
from indexer.store.snapshot import File

RULES: dict[str, Rules] = {
    "csharp": CSharp(),
    "go": Go(),
    "java": Java(),
    "javascript": JavaScript(),
    "kotlin": Kotlin(),
    "python": Python(),
    "rust": Rust(),
}

_FAMILIES = (
    "c cpp",
    "csharp",
    "dart",
    "elixir",
    "go",
    "java kotlin scala",
    "javascript typescript tsx vue svelte astro",
    "lua",
    "php",
    "python",
    "ruby",
    "rust",
    "shell",
    "swift",
    "terraform",
)
FAMILY = {language: family for family in _FAMILIES for language in family.split()}
"""Languages that can use one another's names. Settings and schemas are in none: any code may mean them."""


def family_of(file: File) -> str | None:
    language = language_of(file.path, file.view.files.head_of(file.number, HEAD_BYTES))
    return FAMILY.get(language.name) if language else None
