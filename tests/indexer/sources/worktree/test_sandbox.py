import sys
from pathlib import Path

import pytest

from indexer.errors import KartotekaError
from indexer.sources.worktree.sandbox import inside, resolve_root, shown
from tests.indexer.sources.worktree.tree_kit import posix_only, root, write

__all__ = ["root"]

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse or merge such names")


def refusal(root: Path, given: str) -> KartotekaError:
    with pytest.raises(KartotekaError) as caught:
        inside(root, given)
    return caught.value


@posix_only
def test_root_and_absolute_paths_work_in_every_spelling(root: Path) -> None:
    real, link = Path.home() / "資料 é", root / "link"
    write(real, "my file.md")
    link.symlink_to(real)
    for given in ("~/資料 é", real.as_uri(), f"{link}/", link.as_uri().replace("//", "//localhost", 1)):
        assert resolve_root(given, False) == real
    for path in (real / "my file.md", link / "my file.md"):
        assert inside(real, str(path)) == inside(real, path.as_uri()) == "my file.md"


def test_root_must_be_an_existing_folder(root: Path) -> None:
    write(root, "a")
    for name, fault in (("a", "is not a folder"), ("b", "does not exist")):
        with pytest.raises(KartotekaError, match=f"{fault}.*--root"):
            resolve_root(str(root / name), False)


def test_broad_root_is_refused_unless_allowed(root: Path) -> None:
    for broad in (Path.home(), Path.home().parent, Path(root.anchor)):
        with pytest.raises(KartotekaError, match=r"--allow-broad-root .KARTOTEKA_ALLOW_BROAD_ROOT"):
            resolve_root(str(broad), False)
        assert resolve_root(str(broad), True) == broad


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("", ""),
        (".", ""),
        ("./src//a.py", "src/a.py"),
        (".\\src\\a.py", "src/a.py"),
        ("src/", "src"),
        ("no/../no/such.py", "no/such.py"),
        ("src/a.py/b", "src/a.py/b"),
        ("~", "~"),
        ("a%20b..c", "a%20b..c"),
    ],
)
def test_path_is_made_relative(root: Path, given: str, meant: str) -> None:
    write(root, "src/a.py")
    assert inside(root, given) == meant


def test_escape_is_refused_alike_whether_or_not_its_target_exists(root: Path) -> None:
    other = root.parent / "proj-other" / "a.txt"
    paths = ["..", "../proj-other/a.txt", "x\\..\\..\\proj-other", str(other), other.as_uri(), "Z:\\a.txt"]
    before = [refusal(root, path).args for path in paths]
    write(other.parent, other.name)
    assert [refusal(root, path).args for path in paths] == before
    assert {code for code, _ in before} == {"path_outside_project"}


@posix_only
def test_link_means_its_target_only_inside_the_root(root: Path) -> None:
    write(root, "src/a.py", "../out/a")
    links = {"alias": "src", "out": "../out", "gone": "../gone", "e\u0301": "../out", "x": "y", "y": "x"}
    for name, target in links.items():
        (root / name).symlink_to(target)
    assert inside(root, "alias/a.py") == "src/a.py"
    assert inside(root, "x/a") in ("x/a", "y/a")
    for path in ("out/a", "out/none", "gone", "\u00e9/a", "x/../out/a"):
        assert refusal(root, path).code == "path_outside_project"


@posix_only
def test_link_that_leaves_by_way_of_a_loop_is_refused(root: Path) -> None:
    write(root, "../out/a")
    for name, target in {"out": "../out", "x": "x", "detour": "x/../out"}.items():
        (root / name).symlink_to(target)
    assert refusal(root, "detour/a").code == "path_outside_project"


@pytest.mark.parametrize("given", ["a\0b", "file:///a%00", "a/" * 3000])
def test_impossible_path_is_an_invalid_argument(root: Path, given: str) -> None:
    assert refusal(root, given).code == "invalid_argument"


@linux_only
@pytest.mark.parametrize("path", ["caf\udce9/я\udcff.txt", "100%E9.txt", "a\\b", "a\\\udce9", "c:", "file:x"])
def test_every_shown_path_leads_back_to_its_file(root: Path, path: str) -> None:
    write(root, path)
    assert inside(root, shown(path).encode().decode()) == path


def test_bytes_are_shown_as_percent_escapes() -> None:
    assert shown("я/caf\udce9%") == "я/caf%E9%"


@linux_only
def test_other_normal_form_is_used_only_if_the_literal_one_is_missing(root: Path) -> None:
    write(root, "e\u0301/\u0439.md", "\u00f6", "o\u0308")
    assert inside(root, "\u00e9/\u0438\u0306.md") == "e\u0301/\u0439.md"
    assert [inside(root, name) for name in ("\u00f6", "o\u0308")] == ["\u00f6", "o\u0308"]
