"""What a page's front matter says it is about. The words are searched, though no section holds them."""

import re
from typing import NamedTuple

from indexer.text.front_matter import MAX_CHARS, fields_of, texts_in

_NAMES = ("aliases", "alias")
_SUBJECTS = ("tags", "tag", "keywords", "categories", "description", "summary")
_ANY_KEY = re.compile("|".join(_NAMES + _SUBJECTS).encode(), re.IGNORECASE)
_HEAD_BYTES = 4 * MAX_CHARS


class About(NamedTuple):
    names: str = ""  # the page's other titles
    subjects: str = ""


def about_of(text: bytes) -> About:
    head = text[:_HEAD_BYTES].lstrip()
    if not head.startswith((b"---", b"+++")) or not _ANY_KEY.search(head.partition(b"\n" + head[:3])[0]):
        return About()
    fields = {key.lower(): value for key, value in (fields_of(head.decode(errors="ignore")) or {}).items()}
    if isinstance(taxonomies := fields.get("taxonomies"), dict):  # Zola's place for tags
        fields |= taxonomies
    aliases, subjects = texts_in(fields, *_NAMES), texts_in(fields, *_SUBJECTS)
    # In Hugo an alias is an old address, not a name.
    names = [each for each in aliases if "/" not in each]
    return About("\n".join(names), "\n".join([*subjects, *(each for each in aliases if "/" in each)]))
