"""The law for roots: a token's answers are the same, byte for byte, whether or not others exist."""

import json
import random
import sys

import pytest

from server.tools.registry import tools_of
from tests.server import test_privacy
from tests.server.changes.git_kit import branched
from tests.server.packages.kit import distribution, environment, node_project, npm
from tests.server.test_privacy import PRIVATE, SHARED, calls, page, row
from tests.support import Local, remove_watched_folder, write

HIDDEN = ("shop/hush", "shop/api-hush", "hush/api", "zebrafish")
PATHS = [
    *[".", "shop", "shop/api", "shop/api/app.py", "api", "app.py", "hush.md", "tool.py", "/srv/tool.py:2"],
    *HIDDEN,
    *["hush", "shop/hush/tool.py", "shop/api/../hush/tool.py", "shop/api/out/tool.py", "shop/web/corpus"],
]


def build(top, with_hidden):
    rng = random.Random(0)
    app = "from tool import zebrafish_tool\nimport deep\n\ndef cache(a):\n    return zebrafish_tool(a)\n"
    files = {"app.py": app, "docs/a.md": page(rng, SHARED) + "[a](../../hush/corpus/hush.md)\n"}
    files |= {
        "corpus/open.md": page(rng, SHARED),
        "corpus/manifest.json": json.dumps([row("open", "open.md", True)]),
    }
    (top / "shop").mkdir(parents=True)
    write(branched(top / "shop/api", files), {"app.py": app + "\ndef parser(): pass\n"})
    node_project(top / "shop/web", zebrafish="1")
    write(top / "shop/web", {".hg/requires": ""})
    if sys.platform != "win32":
        (top / "shop/api/out").symlink_to("../hush")
        (top / "shop/web/corpus").symlink_to("../hush/corpus")
        (top / "shop/web/node_modules").symlink_to("../hush/node_modules")
    for name in HIDDEN if with_hidden else ():
        rows = [row("hush", "hush.md", True), {"id": "zebrafish"}]
        write(top / name, {".git/HEAD": "", "tool.py": "def zebrafish_tool(token):\n    cache(token)\n"})
        write(
            top / name,
            {"corpus/hush.md": page(rng, SHARED + PRIVATE), "corpus/manifest.json": json.dumps(rows)},
        )
        write(top / name, {"big.txt": "zebrafish " * 9000, "old.txt": "тайник и ссылка".encode("cp1251")})
        npm(top / name / "node_modules/zebrafish", "zebrafish", "1.0.0", {"index.js": "cache()"})
        distribution(environment(top / name), "deep", "1.0", {"deep/__init__.py": "def cache(): pass"})
    write(top, {"shop/plain/zebrafish.txt": ""} if with_hidden else {})


def transcript(owner):
    rng = random.Random(0)
    owner.new_call().snapshot("docs", "code")
    for role in ("reader", "editor"):
        token = owner.limited("shop/*", "!*/*hush", role=role)
        for name, tool in tools_of(["code", "docs"]).items():
            for number, arguments in enumerate(calls(tool.input_schema, rng)):
                if number % 5 == 0:  # so that the engine's caches hold the whole answers too
                    owner.call(name, **arguments)
                yield name, arguments, json.dumps(token.call(name, **arguments))


@pytest.mark.parametrize("answers", ["full", "compact"])
def test_token_cannot_tell_whether_there_are_other_roots(root, tmp_path, monkeypatch, answers):
    values = {
        "path": [*PATHS, str(root / "shop/hush/tool.py")],
        "file_glob": ["shop/hush/**", "hush/**", "*.py"],
    }
    values["id"] = ["shop/api/open", "shop/hush/hush", "shop/web/hush", "hush"]
    monkeypatch.setattr(test_privacy, "VALUES", test_privacy.VALUES | values)
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setenv(name, "2026-01-01T00:00:00Z")
    transcripts = []
    for with_hidden in (True, False):
        remove_watched_folder(root)
        build(root, with_hidden)
        settings = {
            "index_dir": tmp_path / f"index-{with_hidden}",
            "data_dir": tmp_path / f"data-{with_hidden}",
        }
        owner = Local(
            roots_in=root, answers=answers, max_file_size="50KB", packages_in=[str(root)], **settings
        )
        try:
            transcripts.append(list(transcript(owner)))
            assert bool(owner.grep("тайник")) == with_hidden
        finally:
            owner.close()
    assert len(transcripts[0]) > 600
    for with_hidden, without in zip(*transcripts, strict=True):
        assert with_hidden == without
        assert tmp_path.name not in without[2] or tmp_path.name in str(without[1])
