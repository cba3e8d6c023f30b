"""Whether the broken links that we report are those of an established checker, or of a site's own build.

    python -m benchmarks.links lychee|mkdocs|sphinx FOLDER [--break N] [--seed S]

FOLDER is a site's source: any Markdown and HTML for `lychee`, the folder of `mkdocs.yml` for `mkdocs`, that
of `conf.py` for `sphinx`. The peer must be on PATH and able to build the site. It works on a copy, in which
`--break` first spoils N links, N anchors and N headings or labels, and removes N / 10 files. lychee runs
offline, and Sphinx without its inventories of other projects.

A broken link is a page with the last part of a target, counted once. Exits 1 if the two sides differ.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

Broken = tuple[str, str]

PAGES = (".md", ".mdx", ".rst", ".txt", ".html")
# Each ends where a letter is put in. They know nothing of code blocks, so some spoil what is no link.
SPOILED = {
    "links": r"\]\((?!\w+:|#)[^()\s#]*?\w(?=(?:\.\w+)?[#)])|:doc:`(?:[^`<]*<)?[^`<>]+(?=>?`)",
    "anchors": r"\]\((?!\w+:)[^()\s#]*#[^()\s]+(?=\))|:ref:`(?:[^`<]*<)?[^`<>]+(?=>?`)",
    "headings": r"(?m)^#{2,4} \w+|^\.\. _[\w-]+(?=:$)",
}
MKDOCS_FAULT = re.compile(
    r"Doc file '(.+?)' contains an? (?:unrecognized relative )?link '(.+?)', (?:but|it was left as is)"
)
SPHINX_FAULT = re.compile(
    r"(?m)^(.+?):\d*:? (?:WARNING|ERROR|CRITICAL): (?:undefined label: |unknown document: "
    r"|Unknown target name: |toctree contains reference to nonexisting document "
    r"|(?:image|download) file not readable: "
    r"|Include file (?:not found|'))['\"]?(.+?)['\"]?\.?(?: \[[\w.]+\])?$"
)


def spoil(site: Path, count: int, rng: random.Random) -> None:
    pages = sorted(path for path in site.rglob("*") if path.suffix in PAGES and path.is_file())
    texts = {path: path.read_text("utf-8", "surrogateescape") for path in pages}
    for pattern in SPOILED.values():
        places = [(path, match.end()) for path in pages for match in re.finditer(pattern, texts[path])]
        for path, at in sorted(rng.sample(places, min(count, len(places))), reverse=True):
            texts[path] = f"{texts[path][:at]}q{texts[path][at:]}"
    for path, text in texts.items():
        path.write_text(text, "utf-8", "surrogateescape")
    removable = sorted(path for path in site.rglob("*") if path.suffix in (*PAGES, ".png") and path.is_file())
    for path in rng.sample(
        [each for each in removable if each.stem not in ("index", "contents")], count // 10
    ):
        path.unlink()


def broken(page: str, target: str) -> Broken:
    """Peers resolve a target before they name it, so only its end is compared."""
    path, _, anchor = unquote(target).partition("#")
    name = re.sub(r"\.(?:mdx?|html)$", "", path.partition("?")[0].rstrip("/").rpartition("/")[2])
    return page, ("" if anchor and name == Path(page).stem else name.lower()) + f"#{anchor}" * bool(anchor)


def output(command: list[str], folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


def kartoteka(site: Path) -> Iterator[Broken]:
    command = [sys.executable, "-m", "kartoteka", "check", "--links", "--json", "--no-daemon"]
    done = output([*command, "--root", str(site), "--index-dir", str(site.parent / "index")], site.parent)
    data = json.loads(done.stdout)["data"]
    return (broken(row["file"], row["target"]) for row in data["broken"] + data["unverified"])


def lychee(site: Path) -> Iterator[Broken]:
    options = ["--offline", "--include-fragments", "--no-progress", "--format", "json", "--no-ignore"]
    addresses = ["--root-dir", str(site), "--fallback-extensions", "md,mdx,html"]
    report = json.loads(
        output(["lychee", *options, *addresses, "--extensions", "md,mdx,html", "."], site).stdout
    )
    for page, faults in report["error_map"].items():
        yield from (broken(Path(page).as_posix(), fault["url"]) for fault in faults)


def mkdocs(site: Path) -> Iterator[Broken]:
    log = built(output(["mkdocs", "build", "--site-dir", str(site.parent / "built")], site))
    return (broken(f"docs/{page}", target) for page, target in MKDOCS_FAULT.findall(log))


def sphinx(site: Path) -> Iterator[Broken]:
    with (site / "conf.py").open("a") as settings:
        settings.write("\nintersphinx_mapping = {}\n")
    log = built(
        output(["sphinx-build", "-q", "--no-color", "-b", "dummy", ".", str(site.parent / "built")], site)
    )
    for page, target in SPHINX_FAULT.findall(log):
        yield broken((site / page).relative_to(site).as_posix(), target)


def built(done: subprocess.CompletedProcess[str]) -> str:
    if done.returncode:
        sys.exit(f"The site does not build:\n{done.stderr[-2000:]}")
    return done.stderr


def main() -> int:
    peers = {peer.__name__: peer for peer in (lychee, mkdocs, sphinx)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("peer", choices=peers)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--break", dest="count", type=int, default=0, metavar="N")
    parser.add_argument("--seed", type=int, default=1, metavar="S")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(scratch).resolve() / "site"
        shutil.copytree(options.folder, site, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        spoil(site, options.count, random.Random(options.seed))
        ours, theirs = set(kartoteka(site)), set(peers[options.peer](site))
    print(f"both: {len(ours & theirs)}")
    for name, own in (("kartoteka", ours - theirs), (options.peer, theirs - ours)):
        print(f"only {name}: {len(own)}")
        for page, target in sorted(own):
            print(f"  {page}: {target}")
    return int(ours != theirs)


if __name__ == "__main__":
    sys.exit(main())
