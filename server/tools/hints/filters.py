"""The wording of findings about `where`, versions and translations."""

HINTS: dict[str, str] = {}
