"""A package is no way out of the root, and no way round what the project hides."""

import json
import os
from dataclasses import replace

import pytest

from indexer.api import KartotekaError
from server.call import Caller
from server.envelope import invoke
from server.install.package_places import usual_places
from server.settings import load_settings
from server.tools.registry import tools_of
from tests.server.packages.kit import distribution, environment, files, link, node_project, npm
from tests.support import write

SECRET = "zebrafish"


def told(project, package):
    calls = [("search_in_files", {"query": "."}), ("list_project_files", {}), ("get_file_outline", {})]
    return json.dumps([project.call(tool, package=package, **arguments) for tool, arguments in calls])


def editable(site, name, folder):
    info = distribution(site, name, "1.0", {}, rows=[f"{name}-1.0.dist-info/direct_url.json"])
    write(info, {"direct_url.json": json.dumps({"url": folder.as_uri(), "dir_info": {"editable": True}})})


def test_nothing_in_a_project_leads_outside(local, root):
    outside = root.parent / "outside"
    npm(outside, "linked", SECRET, {"a.py": SECRET, "Cargo.toml": '[package]\nname = "crate"\n'})
    distribution(environment(outside), "far", "1.0", {"far.py": SECRET})
    site = environment(root)
    rows = ["../../../../../outside/a.py", str(outside / "a.py"), "door/a.py", "window.py"]
    distribution(site, "rows", "1.0", {"rows.py": ""}, rows=rows)
    editable(site, "edited", outside)
    write(site, {"far.pth": str(environment(outside)), "egg.egg-link": str(outside)})
    npm(root / "node_modules/fields", "fields", "1.0.0", {}, main="../../../outside/a.py", types=str(outside))
    write(root, {".env": f"KARTOTEKA_PACKAGES_IN={outside}\n", ".gitignore": "node_modules\n"})
    write(root, {"go.mod": "require a.io/m v1.0.0\nreplace a.io/m => ../outside\nrequire a.io/v v1.0.0\n"})
    write(root, {"Cargo.toml": '[dependencies]\ncrate = { path = "../outside" }\n'})
    write(root, {"Cargo.lock": '[[package]]\nname = "crate"\nversion = "1.0.0"\n'})
    for path in (
        site / "door",
        root / "node_modules/linked",
        root / "node_modules/fields/lib",
        root / "vendor/a.io/v",
    ):
        link(path, outside)
    link(site / "window.py", outside / "a.py")
    link(root / "venv", outside / ".venv")
    link(root / "node_modules/manifest/package.json", outside / "package.json")
    project = local(root, role="editor")
    for package in (
        "rows",
        "edited",
        "egg",
        "far",
        "fields",
        "linked",
        "manifest",
        "a.io/m",
        "a.io/v",
        "crate",
    ):
        assert SECRET not in told(project, package), package
    for package in ("../outside", "fields/../../../outside", str(outside), "@x/..", ".bin", "a\0b", "C:\\x"):
        assert project.error("list_project_files", package=package)["code"] == "invalid_argument"
    for path in ("../../../outside/a.py", str(outside / "a.py"), "lib/a.py"):
        assert SECRET not in json.dumps(project.error("read_file_snippet", package="fields", path=path))
    assert "--packages-in" in project.data("list_project_files", package="edited")["hint"]
    granted = local(root, packages_in=[str(outside)])
    assert all(SECRET in told(granted, package) for package in ("edited", "far", "linked", "a.io/m", "crate"))


def test_one_callers_folders_never_widen_anothers(local, root, tmp_path):
    distribution(environment(tmp_path, "env"), "far", "1.0", {"far.py": ""})
    project = local(root)
    call = project.new_call()
    call.settings = replace(call.settings, packages_in=(tmp_path.resolve() / "env",))
    assert invoke(tools_of(["code"])["list_project_files"], call, {"package": "far"})["data"]["total"] == 2
    assert "--packages-in" in project.error("list_project_files", package="far")["message"]


def build(root, with_private):
    """Every way that a package could be made to hold a private page."""
    node_project(root)
    rules = {"version": 1, "private": ["notes/**", "node_modules/closed/**"]}
    write(root, {"kartoteka.json": json.dumps(rules), ".gitignore": "node_modules\nignored\n"})
    npm(root / "site", "site", "1.0.0", {"open.md": "# Open\n"})
    npm(root / "node_modules/plain", "plain", "1.0.0", {"index.js": "open"})
    write(root, {"go.mod": "require a.io/m v1.0.0\nreplace a.io/m => ./notes\nrequire a.io/v v1.0.0\n"})
    write(root, {"vendor/a.io/v/v.go": "package v\n"})
    distribution(environment(root), "rows", "1.0", {"rows.py": ""}, rows=["../../../../notes/hush.md"])
    editable(environment(root), "edited", root / "notes")
    for name in ("notes", "site", "ignored"):
        link(root / "node_modules" / name, f"../{name}")
    link(root / "node_modules/plain/soft.md", "../../notes/hush.md")
    if with_private:
        draft = f"---\ndraft: true\n---\n{SECRET}\n"
        for folder in ("notes", "ignored", "node_modules/closed"):
            npm(root / folder, SECRET, "9.9.9", {"hush.md": SECRET})
        write(root, {"site/draft.md": draft, "vendor/a.io/v/draft.md": draft})
        os.link(root / "notes/hush.md", root / "node_modules/plain/hard.md")


@pytest.mark.parametrize("granted", [[], [".."]], ids=["inside", "with the folder above the root"])
def test_a_readers_answers_are_the_same_whether_or_not_private_pages_exist(local, tmp_path, granted):
    answers = []
    for with_private in (False, True):
        build(root := tmp_path.resolve() / str(with_private) / "project", with_private)
        project = local(root, packages_in=[str(root / each) for each in granted])
        names = (
            "notes",
            "site",
            "ignored",
            "closed",
            "close",
            "plain",
            "rows",
            "edited",
            "a.io/m",
            "a.io/v",
            "q",
        )
        answers.append({name: told(project, name) for name in names})
    assert answers[0] == answers[1]
    assert "open.md" in answers[1]["site"]


def test_a_page_that_is_made_private_leaves_the_package_at_once(local, root):
    build(root, False)
    project = local(root)
    assert files(project, "site") == ["open.md", "package.json"]
    assert files(project, "plain") == ["index.js", "package.json"]
    write(root, {"site/open.md": "---\ndraft: true\n---\n"})
    assert files(project, "site") == ["package.json"]
    write(root, {"kartoteka.json": json.dumps({"version": 1, "private": ["**/index.js"]})})
    assert files(project, "plain") == ["package.json"]


def test_a_root_is_no_crate_of_the_folder_above_it(local, tmp_path):
    root = tmp_path.resolve() / "app-1.0"
    lock = '[[package]]\nname = "app"\nversion = "1.0"\nsource = "registry+r"\n'
    write(root, {"Cargo.lock": lock, ".gitignore": "*.log\n", "a.log": SECRET})
    assert SECRET not in told(local(root, packages_in=[str(tmp_path)]), "app")


def test_a_checkout_outside_the_root_keeps_its_own_notes_and_ignored_files(local, root):
    other = root.parent / "other"
    npm(other, "other", "1.0.0", {"a.js": "", ".gitignore": "*.log\n", "a.log": "", "corpus/hush.md": ""})
    write(other, {"corpus/manifest.json": "[]"})
    link(root / "node_modules/other", other)
    assert files(local(root, packages_in=[str(other)]), "other") == [".gitignore", "a.js", "package.json"]


def test_a_project_cannot_point_at_what_a_checkout_outside_the_root_hides(local, root):
    other = root.parent / "other"
    rules = json.dumps({"version": 1, "private": ["notes/**"]})
    write(other, {".gitignore": "ignored\n*-1\nlocal.py\n", "kartoteka.json": rules})
    write(other, {"lib.egg-info/PKG-INFO": "Name: lib\nVersion: 1\n", "lib.egg-info/top_level.txt": "lib\n"})
    hidden = ["notes/week-2/a.md", "notes/b@v1/a.md", "dump-1/Cargo.toml", "lib/local.py"]
    write(other, dict.fromkeys(hidden, SECRET))
    for name in ("ignored", "later"):
        npm(other / name, name, "1.0.0", {"a.js": SECRET})
        link(root / "node_modules" / name, other / name)
    link(environment(root), other)
    crate = '[[package]]\nname = "{}"\nversion = "{}"\nsource = "registry+r"\n'.format
    write(root, {"Cargo.lock": crate("notes/week", 2) + crate("dump", 1), "go.mod": "require notes/b v1\n"})
    project = local(root, packages_in=[str(other)])
    for package in ("notes/week", "notes/b", "dump", "lib", "ignored"):
        assert project.error("list_project_files", package=package)["code"] == "not_found", package
    assert "a.js" in files(project, "later")
    write(other, {".gitignore": "later\n"})
    assert project.error("list_project_files", package="later")["code"] == "not_found"


def test_secrets_excluded_and_own_files_stay_closed(local, root):
    texts = {
        ".env": SECRET,
        "keys/id_rsa": SECRET,
        ".npmrc": SECRET,
        "gen/a.js": SECRET,
        "memory.json": SECRET,
    }
    npm(root / "node_modules/leaky", "leaky", "1.0.0", texts)
    npm(root / "node_modules/shut", "shut", "1.0.0", {})
    project = local(root, exclude=["gen", "shut"], memory_file=root / "node_modules/leaky/memory.json")
    assert files(project, "leaky") == ["package.json"]
    assert "secret" in project.error("read_file_snippet", package="leaky", path=".env")["message"]
    assert project.error("list_project_files", package="shut")["code"] == "not_found"


def test_a_caller_with_only_the_docs_toolset_gets_no_source(local, root):
    npm(root / "lib", "lib", "1.0.0", {"a.js": f"/** The {SECRET}. */\nexport function swim() {{}}\n"})
    write(root, {"lib/README.md": "# Swim\n\nIn water.\n"})
    call = local(root).new_call()
    call.caller = Caller("reader", frozenset({"docs"}))
    for topic in ("swim", "swimFast", "the zebra fish"):
        answer = json.dumps(
            invoke(tools_of(["docs"])["get_doc_context"], call, {"topic": topic, "package": "lib"})
        )
        assert "success" in answer
        assert "a.js" not in answer


def test_a_home_folder_is_refused_and_the_variable_takes_a_list(root, private_home, monkeypatch):
    with pytest.raises(KartotekaError, match="a home folder"):
        load_settings({"root": [str(root)], "packages_in": [str(private_home)]})
    monkeypatch.setenv("KARTOTEKA_PACKAGES_IN", os.pathsep.join([str(root / "a"), str(root / "b")]))
    assert load_settings({"root": [str(root)]}).packages_in == (root / "a", root / "b")


def test_install_finds_the_usual_places_of_the_projects_languages(root, private_home, monkeypatch):
    home = private_home.resolve()
    for name in (
        "GOPATH",
        "GOMODCACHE",
        "GOENV",
        "CARGO_HOME",
        "CONDA_PREFIX",
        "WORKON_HOME",
        "UV_PROJECT_ENVIRONMENT",
    ):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("VIRTUAL_ENV", str(home / "active"))
    monkeypatch.setenv("POETRY_VIRTUALENVS_PATH", str(home / "poetry"))
    environments = ["active", "poetry/shop-AbCd_123-py3.12", ".virtualenvs/project-x1", "miniconda3/envs/lab"]
    write(home, {f"{each}/pyvenv.cfg": "" for each in [*environments, "poetry/other-AbCd_123-py3.12"]})
    write(home, {".virtualenvs/project-x1/.project": str(root), "go/pkg/mod/a": "", ".cargo/registry/a": ""})

    def places(**flags):
        return [
            each.relative_to(home).as_posix()
            for each in usual_places(load_settings({"root": [str(root)], **flags}))
        ]

    assert places() == []
    write(root, {"pyproject.toml": '[project]\nname = "Shop"\n', "environment.yml": "name: lab\n"})
    write(root, {"api/go.mod": "", "Cargo.toml": ""})
    assert places() == [*environments, "go/pkg/mod", ".cargo/registry"]
    assert "go/pkg/mod" not in places(packages_in=[str(home / "go")])
