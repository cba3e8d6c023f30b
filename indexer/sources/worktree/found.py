"""What a look at one path finds, before it is read."""

from typing import NamedTuple

SKIP_REASONS: dict[str, str] = {
    "link": "It is a link, and links are not followed. Use its target's path, or add the target with --root.",
    "special": "It is a pipe, a socket or a device. Save its text to a regular file to search it.",
    "secret": "Its name or folder marks it as a secret, and secrets are never served. If it holds none, "
    "rename it, for example to end in .example.",
    "too_large": "It is over the size limit. Raise --max-file-size (KARTOTEKA_MAX_FILE_SIZE) to admit it.",
    "binary": "It is binary, not text. Convert it to text to search it.",
    "unreadable": "It cannot be read. Check its permissions and those of its folder.",
}


class Problem(NamedTuple):
    """What keeps the set of files from being complete, in `folder` ("" for the root) or below it."""

    folder: str
    message: str


class Found(NamedTuple):
    """What the disk says of one path. `skip` is a key of `SKIP_REASONS`, or "" if it is to be read."""

    stamp: int
    size: int
    skip: str
