"""What shows that a folder may be a library, whether or not its manifest can be read."""

import contextlib
import functools
import json
import os
import re
from pathlib import Path

from indexer.sources.worktree.git import GitError, layout_around, run_git
from indexer.text.decoding import to_text
from kartoteka.stamps import stamp_of

# Keys that the manifests of web apps and of browser extensions have, and no library's.
_APP_KEYS = {"manifest_version", "short_name", "start_url", "icons", "display", "theme_color"}
_PLAIN_APP_KEYS = {"name", "version", "description"}
_BUILT_FILE = re.compile(r'\.(?:[cm]?js|css)["?]')
# Browsers allow comments in an extension's manifest, and site generators put front matter before an app's.
_NOT_JSON = re.compile(r'(?s)("(?:[^"\\]++|\\.)*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)|\A---.*?\n---')
_PUBLIC_KEY = re.compile(rb"""(?i)\bpublic["']?\s*+:""")
_FILE_KEY = re.compile(rb"""(?i)\bfile(?!://)\W{1,9}[^"'\n]{0,300}\.md\b(?![.-][\w.-]*js")""")
_BACKUP = r"~|\.(?:bak|backup|orig|old|new|rej|save|te?mp|sw[a-p])\b"


def has_rows(raw: bytes) -> bool:
    """Whether there is something of a row in it, in any encoding and however damaged."""
    narrow = raw.replace(b"\0", b"")
    return bool(_PUBLIC_KEY.search(narrow) or _FILE_KEY.search(narrow))


def object_keys(raw: bytes | None) -> set[str]:
    """The keys of a whole JSON object that holds no rows. Anything else has none."""
    with contextlib.suppress(ValueError, RecursionError):
        if raw and not has_rows(raw):
            value = json.loads(_NOT_JSON.sub(r"\1", to_text(raw) or ""))
            return set(value) if isinstance(value, dict) else set()
    return set()


def is_web_apps(raw: bytes | None) -> bool:
    """The one kind of manifest.json that leaves a folder ordinary: an app's, a plugin's or a bundler's."""
    if not raw or not (keys := object_keys(raw)):
        return False
    if keys & _APP_KEYS or ("name" in keys and keys <= _PLAIN_APP_KEYS) or b'"isEntry"' in raw:  # Vite's
        return True
    # These signs are weaker, so any Markdown file that is named leaves a doubt.
    text = (to_text(raw) or "").lower()
    return bool(keys >= {"name", "version"} or _BUILT_FILE.search(text)) and ".md" not in text


def copy_names(manifest: Path) -> re.Pattern[str]:
    """Finds a manifest's name in those that editors, git and file managers give to its copies."""
    suffix = re.escape(manifest.suffix or ".json")
    copy = rf"(?<![a-z]){re.escape(manifest.stem)}.*(?:{suffix}(?!l)|{_BACKUP})"
    return re.compile(rf"(?is)^{re.escape(manifest.name)}$|{copy}")


def is_draft(name: str, raw: bytes | None, manifest: str) -> bool:
    """Whether a copy of a manifest shows a library. One that is just being written has no rows yet."""
    begun = name.lstrip(".").startswith(manifest) and (raw or b"").lstrip()[:1] in (b"", b"[")
    return begun or has_rows(raw or b"")


def is_in_git(manifest: Path) -> bool:
    """Whether git's index or HEAD has a file there that is not a web app's."""
    folder = os.path.realpath(manifest.parent)
    if (layout := layout_around(folder)) is None:
        return False
    try:
        ask = functools.partial(_ask_git, layout.top, stamp_of(os.stat(os.path.join(layout.own, "index"))))
    except OSError:
        return False
    path = Path(folder, manifest.name).relative_to(layout.top).as_posix()
    # Before the first commit there is no HEAD to list.
    pattern = ("-z", "--", "*" + manifest.name)
    listed = ask("ls-files", "--with-tree=HEAD", *pattern)
    if listed is None:
        listed = ask("ls-files", *pattern) or b""
    if os.fsencode(path) not in listed.split(b"\0"):
        return False
    return not is_web_apps(ask("cat-file", "blob", f":0:{path}") or ask("cat-file", "blob", f"HEAD:{path}"))


@functools.lru_cache(maxsize=64)
def _ask_git(top: str, _index_stamp: int, *arguments: str) -> bytes | None:
    """All the folders of a repository share an answer until its index changes."""
    try:
        return run_git(top, *arguments)
    except GitError:
        return None
