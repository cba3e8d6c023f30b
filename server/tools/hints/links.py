"""The wording of findings about links between documents."""

HINTS: dict[str, str] = {}
