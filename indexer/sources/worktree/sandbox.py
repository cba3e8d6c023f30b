"""From the paths that users give to paths under the root, and no further."""

import os
import re
import unicodedata
from pathlib import Path
from urllib.parse import unquote

from indexer.errors import KartotekaError
from kartoteka.system import FOLDS_CASE, WINDOWS

MAX_PATH = 4096
_MAX_ROUNDS = 8

_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_SHOWN_BYTE = re.compile(r"%([89A-F][0-9A-F])")
_DRIVE = re.compile(r"/?([A-Za-z]:(?:[/\\].*)?)", re.DOTALL)
_FILE_URI = re.compile(r"file:(?://([^/]*))?(/.*)?", re.IGNORECASE | re.DOTALL)


def resolve_root(given: str, allow_broad: bool) -> Path:
    """The real folder that `given` names."""
    root = Path(os.path.realpath(os.path.expanduser(plain_path(given))))
    if not os.path.isdir(root):
        exists = os.path.exists(root)
        fault = "is not a folder" if exists else "does not exist"
        raise KartotekaError(
            "invalid_argument" if exists else "not_found",
            f"The root '{shown(given)}' {fault}. Give the project's folder with --root or PROJECT_ROOT.",
        )
    if not allow_broad and (breadth := _breadth(root)):
        raise KartotekaError(
            "invalid_argument",
            f"The root '{shown(str(root))}' is {breadth}. Give the project's folder with --root or "
            "PROJECT_ROOT, or allow this one with --allow-broad-root (KARTOTEKA_ALLOW_BROAD_ROOT=1).",
        )
    return root


def resolve_top(given: str, allow_broad: bool) -> Path:
    """The real folder that a value of --roots-in names."""
    top = Path(os.path.realpath(given))
    if not os.path.isdir(top):
        raise KartotekaError(
            "not_found",
            f"--roots-in '{shown(given)}' is no folder. Give the one that holds the repositories.",
        )
    if not allow_broad and (breadth := _breadth(top)):
        raise KartotekaError(
            "invalid_argument",
            f"--roots-in '{shown(str(top))}' is {breadth}. Give the folder that holds the repositories, "
            "or allow this one with --allow-broad-root (KARTOTEKA_ALLOW_BROAD_ROOT=1).",
        )
    return top


def package_folder(given: str, allow_broad: bool) -> Path:
    """The real folder that a value of --packages-in names."""
    folder = Path(os.path.realpath(os.path.expanduser(plain_path(given))))
    if not allow_broad and (breadth := _breadth(folder)):
        raise KartotekaError(
            "invalid_argument",
            f"--packages-in '{shown(str(folder))}' is {breadth}. Name the environment or the cache itself; "
            "`kartoteka install --print` finds the usual ones.",
        )
    return folder


def inside(root: Path, given: str) -> str:
    """The relative path that `given` means, whether or not it exists. "" is the root itself."""
    path = plain_path(given)
    # A backslash separates folders, unless a file of that very name is in the project.
    relative = _located(root, path) if "\\" in path and not WINDOWS else None
    if relative is None or not os.path.lexists(root / relative):
        relative = _located(root, path.replace("\\", "/"))
    if relative is None:
        raise KartotekaError(
            "path_outside_project",
            f"The path '{shown(given)}' leads outside the project. Give a path from the project's root, "
            "such as those that list_project_files returns.",
        )
    return relative


def real_below(folder: Path, path: Path) -> Path | None:
    """An absolute path with its links resolved, unless that leads outside a folder."""
    relative = None if "\0" in str(path) else _under(folder, str(path))
    return None if relative is None else folder / relative


def folder_prefix(folder: str | Path) -> str:
    """How each absolute path below `folder` starts, with "/" on every system."""
    return Path(folder).as_posix().rstrip("/") + "/"


def shown(path: str) -> str:
    """`path` as valid Unicode: each byte of a name that is not UTF-8 becomes `%XX`."""
    if path.isascii():
        return path
    return _ESCAPED_BYTE.sub(lambda byte: f"%{ord(byte[0]) - 0xDC00:02X}", path)


def _breadth(root: Path) -> str | None:
    if root.parent == root or _is_mounted_disk(root):
        return "a whole disk"
    home = Path(os.path.realpath(os.path.expanduser("~")))
    if _is_same(root, home):
        return "a home folder"
    if any(_is_same(root, above) for above in home.parents) or root.as_posix() in ("/home", "/Users"):
        return "above the home folders"
    if root.parent.as_posix() in ("/home", "/Users") and _looks_like_home(root):
        return "a home folder"
    return None


def _is_mounted_disk(root: Path) -> bool:
    # Other mount points are usually projects, as in a container.
    return re.fullmatch(r"/mnt/[a-z]|/Volumes/[^/]+", root.as_posix()) is not None and os.path.ismount(root)


def _looks_like_home(root: Path) -> bool:
    return any(os.path.exists(root / name) for name in (".ssh", ".bash_history", ".zsh_history"))


def _is_same(one: Path, other: Path) -> bool:
    try:
        # A volume may be case-sensitive where most are not, so the disk has the last word.
        return one == other or (str(one).lower() == str(other).lower() and os.path.samefile(one, other))
    except OSError:
        return False


def plain_path(given: str) -> str:
    """`given` with a file URI decoded, if the operating system can take it as a path."""
    if len(given) > MAX_PATH:
        raise KartotekaError(
            "invalid_argument", f"The path is over {MAX_PATH} characters. Give a shorter one."
        )
    path = given
    if (uri := _FILE_URI.fullmatch(given)) and (uri[1] or uri[2]):
        host, path = uri[1] or "", unquote(uri[2] or "/", errors="surrogateescape")
        if host.lower() not in ("", "localhost"):
            path = host + path if _DRIVE.fullmatch(host) else f"//{host}{path}"
        elif WINDOWS and (drive := _DRIVE.fullmatch(path)):
            path = drive[1]
    try:
        valid = b"\0" not in os.fsencode(path)
    except UnicodeError:
        valid = False
    if not valid:
        raise KartotekaError(
            "invalid_argument", "The path holds a NUL or another character that no name can have. Remove it."
        )
    return path


def _located(root: Path, path: str) -> str | None:
    relative = _under(root, path)
    if relative is None or (respelled := _respelled(root, relative)) == relative:
        return relative
    # The other spelling may name a link.
    return _under(root, str(root / respelled))


def _under(root: Path, path: str) -> str | None:
    """`path` from the root with links resolved, or None if it leads outside."""
    if _is_on_another_machine(root, path):
        return None
    # `..` is taken by its spelling, so that the answer does not tell what exists outside.
    real = _without_links(os.path.normpath(os.path.join(root, path)))
    if real is None or not _is_same(Path(*real.parts[: len(root.parts)]), root):
        return None
    return "/".join(real.parts[len(root.parts) :])


def _without_links(path: str) -> Path | None:
    # `realpath` gives up at a loop and leaves later links unresolved, so only a result that it keeps is safe.
    for _ in range(_MAX_ROUNDS):
        try:
            before, path = path, os.path.realpath(path)
        except (OSError, RecursionError):
            return None
        if path == before:
            return Path(path)
    return None


def _is_on_another_machine(root: Path, path: str) -> bool:
    if WINDOWS:
        # Merely resolving a network path would log in to its host.
        drive = Path(path).drive
        return drive.startswith("\\\\") and drive.lower() != root.drive.lower()
    drive_path = _DRIVE.fullmatch(path) and not os.path.lexists(root / path[:2])
    return bool(drive_path)


def _respelled(root: Path, relative: str) -> str:
    """`relative` with each name as the disk spells it, as far as such names exist."""
    if not relative or (not FOLDS_CASE and os.path.lexists(root / relative)):
        return relative
    names = relative.split("/")
    folder = root
    for depth, name in enumerate(names):
        actual = _name_on_disk(folder, name)
        if actual is None:
            break
        names[depth] = actual
        folder /= actual
        # Nothing outside is listed, even if a respelled name turns out to be a link that leads there.
        if actual != name and _under(root, str(folder)) is None:
            break
    return "/".join(names)


def _name_on_disk(folder: Path, name: str) -> str | None:
    exists = os.path.lexists(folder / name)
    if exists and not FOLDS_CASE:
        return name
    if not exists and name.isascii() and not _SHOWN_BYTE.search(name):
        return None
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return None
    if name in names:
        return name
    # Case is folded only where the file system has just done so itself.
    wanted = _comparable(name, exists)
    return next((actual for actual in names if _comparable(actual, exists) == wanted), None)


def _comparable(name: str, fold_case: bool) -> str:
    composed = unicodedata.normalize("NFC", shown(name))
    return composed.casefold() if fold_case else composed
