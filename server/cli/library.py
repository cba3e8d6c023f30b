"""`kartoteka library`: which pages readers may see."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from indexer.api import KartotekaError
from server.cli.options import Command, as_text, complete_path
from server.cli.terminal import Printer, harmless, print_json, tell
from server.console import console

if TYPE_CHECKING:
    from indexer.api.library import Listing


class _Desk:
    """The libraries, and paths as the user types them."""

    def __init__(self, flags: dict[str, Any]) -> None:
        from indexer.api.library import Libraries
        from indexer.api.maintenance import all_roots
        from server.cli.place import find_place

        # These commands take their folders as arguments, so they may be run from a home folder.
        settings = find_place(flags | {"allow_broad_root": True}).settings
        stores = settings.data_dir / "libraries", settings.index_dir / "libraries"
        self.roots, self._places = all_roots(settings.roots, settings.roots_in), settings.places
        self.libraries = Libraries(settings.manifest, stores, settings.selection)

    def path(self, typed: str) -> Path:
        """From the current folder, or else from a root."""
        from indexer.api.worktree import inside

        for start in (console().folder, *self._places):
            whole = Path(os.path.abspath(Path(start, typed)))
            whole = Path(whole.anchor, inside(Path(whole.anchor), str(whole)))
            if whole.exists():
                return whole
        raise KartotekaError("not_found", f"There is no file or folder {typed}. Check the path.")

    def shown(self, path: Path) -> str:
        from indexer.api.worktree import shown

        here = Path(os.path.realpath(console().folder))
        return shown((path.relative_to(here) if path.is_relative_to(here) else path).as_posix())


def _summary(listing: "Listing") -> str:
    from server.tools.wording import counted

    reasons = list(listing.documents.values())
    return f"{counted(len(reasons), 'document')}, {reasons.count(None)} public"


@click.group()
def library() -> None:
    """Make a folder a library, and choose what readers see of it. Running servers follow at once.

    \b
    Examples:
      kartoteka library init docs --private drafts/
      kartoteka library list
      kartoteka library publish docs/drafts/roadmap.md
      kartoteka library unpublish docs/pricing
    """


@library.command(cls=Command)
@click.argument("folder", metavar="DIR", shell_complete=complete_path)
@click.option(
    "--private",
    "globs",
    metavar="GLOB",
    multiple=True,
    type=as_text,
    help="Hide these files or folders from readers. Globs start at DIR.",
)
def init(folder: str, globs: tuple[str, ...], **flags: Any) -> None:
    """Make a folder a library, in place, by writing DIR/kartoteka.json."""
    desk = _Desk(flags)
    path = desk.path(folder)
    for glob in desk.libraries.init(path, globs):
        tell(f"The glob '{glob}' matches nothing yet.")
    tell(f"{desk.shown(path / 'kartoteka.json')}: {_summary(desk.libraries.listing(path))}.")


@library.command("list", cls=Command)
@click.argument("path", required=False, shell_complete=complete_path)
@click.option("--private", "only_private", is_flag=True, help="Only what is hidden from readers.")
@click.option("--all", "every", is_flag=True, help="Also the files that are not documents.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def list_pages(path: str | None, only_private: bool, every: bool, as_json: bool, **flags: Any) -> None:
    """Print each document of the project's libraries, or of PATH, as public or private, and why."""
    desk = _Desk(flags)
    listings = list(map(desk.libraries.listing, [desk.path(path)] if path else desk.roots))
    rows = [
        (desk.shown(file), reason)
        for each in listings
        for file, reason in (each.files if every else each.documents).items()
        if reason or not only_private
    ]
    if as_json:
        print_json([{"file": file, "public": not reason, "reason": reason} for file, reason in rows])
    else:
        lines = (f"private  {file}  ({reason})" if reason else f"public   {file}" for file, reason in rows)
        Printer().print(map(harmless, lines))
    for problem in (problem for each in listings for problem in each.problems):
        tell(problem)
    if not any(each.files for each in listings):
        tell("There is no library here. Make one with `kartoteka library init DIR`.")
        sys.exit(1)


@library.command(cls=Command)
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, shell_complete=complete_path)
def publish(paths: tuple[str, ...], **flags: Any) -> None:
    """Let readers see a page or a folder."""
    _set_public(paths, flags, public=True)


@library.command(cls=Command)
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, shell_complete=complete_path)
def unpublish(paths: tuple[str, ...], **flags: Any) -> None:
    """Hide a page or a folder from readers."""
    _set_public(paths, flags, public=False)


def _set_public(typed: tuple[str, ...], flags: dict[str, Any], *, public: bool) -> None:
    desk = _Desk(flags)
    for path in list(map(desk.path, typed)):
        desk.libraries.set_public(path, public)
        # What is said is read back from the disk.
        listing, name = desk.libraries.listing(path), desk.shown(path)
        if path.is_dir():
            tell(f"{name}: {_summary(listing)}.")
        elif path not in listing.files:
            tell(f"{name} has its rule, but is ignored or excluded, so nobody sees it.")
        elif (reason := listing.files[path]) and public:
            raise KartotekaError(
                "invalid_argument", f"{name} stays private ({reason}). Run `kartoteka check`."
            )
        else:
            tell(f"{name} is {'private' if reason else 'public'}.")


@library.command(cls=Command)
@click.argument("folder", metavar="DIR", shell_complete=complete_path)
def forget(folder: str, **flags: Any) -> None:
    """Make a folder ordinary again, once its kartoteka.json is deleted. Readers then see all of it."""
    desk = _Desk(flags)
    desk.libraries.forget(path := desk.path(folder))
    tell(f"{desk.shown(path)} is an ordinary folder.")
