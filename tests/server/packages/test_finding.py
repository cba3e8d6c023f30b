"""Which package a name means, in each package manager's layout."""

import json

from tests.server.packages.kit import distribution, environment, files, link, node_project, npm, version
from tests.support import write


def test_python_distributions_are_found_by_either_name_and_have_only_their_own_files(local, root):
    site = environment(root)
    distribution(
        site, "PyYAML", "6.0", {"yaml/__init__.py": "", "yaml/a,b.py": ""}, "# Hi", ['"yaml/a,b.py",,']
    )
    distribution(site, "types-PyYAML", "6.0.1", {"yaml-stubs/__init__.pyi": ""})
    distribution(site, "Pillow", "11.0", {"PIL/__init__.py": "", "PIL/Image.py": ""})
    distribution(site, "six", "1.17", {"six.py": ""}, rows=["../../../bin/six", "__pycache__/six.pyc"])
    distribution(site, "protobuf", "5.0", {"google/protobuf/__init__.py": ""})
    distribution(site, "google-auth", "2.0", {"google/auth/__init__.py": ""})
    write(site, {"old/__init__.py": "", "Old_Dist-0.3-py3.12.egg-info/top_level.txt": "old\n"})
    info = "Name: Old-Dist\nVersion: 0.3\nDescription: Usage\n        =====\n        Call it.\nLicense: MIT\n"
    write(site, {"Old_Dist-0.3-py3.12.egg-info/PKG-INFO": info})
    project = local(root)
    yaml = ["METADATA", "README.md", "yaml-stubs/__init__.pyi", "yaml/__init__.py", "yaml/a,b.py"]
    assert files(project, "yaml") == files(project, "pyyaml") == files(project, "PyYAML==6.0") == yaml
    assert project.data("list_project_files", package="PIL.Image")["package"] == {
        "name": "Pillow",
        "version": "11.0",
    }
    assert files(project, "six") == ["METADATA", "six.py"]
    assert files(project, "google.protobuf") == ["METADATA", "google/protobuf/__init__.py"]
    assert version(project, "Google_Auth") == "2.0"
    assert "google-auth, protobuf" in project.error("list_project_files", package="google")["message"]
    assert project.error("list_project_files", package="google.cloud")["code"] == "not_found"
    assert files(project, "old") == ["METADATA", "README", "old/__init__.py"]
    assert (
        project.data("read_file_snippet", package="old", path="README")["content"] == "Usage\n=====\nCall it."
    )
    assert "Nearest: Pillow" in project.error("list_project_files", package="pilow")["message"]


def test_environments_of_any_name_and_place_count_and_the_usual_one_wins(local, root):
    write(root, {"services/api/pyproject.toml": "", ".gitignore": "conda\n"})
    distribution(environment(root, ".tox/py312"), "lib", "1.0", {"lib.py": ""})
    distribution(environment(root), "lib", "2.0", {"lib.py": ""})
    distribution(environment(root, "services/api/myenv", "Lib/site-packages"), "deep", "3.0", {"deep.py": ""})
    write(root, {"conda/conda-meta/history": ""})
    distribution(root / "conda/lib/python3.11/site-packages", "snake", "4.0", {"snake.py": ""})
    project = local(root)
    assert [version(project, name) for name in ("lib", "lib@1", "deep", "snake")] == [
        "2.0",
        "1.0",
        "3.0",
        "4.0",
    ]
    assert project.data("list_project_files", package="lib")["hint"] == "Also installed: lib@1.0."
    assert "Installed: 2.0, 1.0" in project.error("list_project_files", package="lib@7")["message"]


def test_an_editable_install_is_its_checkout(local, root):
    write(root, {"libs/util/src/util/__init__.py": "def one(): ...\n", "libs/util/.gitignore": "*.log\n"})
    write(root, {"libs/util/build.log": ""})
    info = distribution(
        environment(root), "my-util", "0.1", {}, rows=["my_util-0.1.dist-info/direct_url.json"]
    )
    direct = {"url": (root / "libs/util").as_uri(), "dir_info": {"editable": True}}
    write(info, {"direct_url.json": json.dumps(direct)})
    project = local(root)
    assert files(project, "util") == files(project, "my_util") == [".gitignore", "src/util/__init__.py"]
    write(root, {"libs/util/src/util/__init__.py": "def two(): ...\n"})
    assert project.grep("def two", package="util") == [("src/util/__init__.py", 1)]


def test_npm_takes_the_declared_version_and_offers_the_others(local, root):
    modules = root / "node_modules"
    node_project(root, zod="^4", old="npm:zod@^2", **{"@acme/ui": "1"})
    npm(modules / "zod", "zod", "4.1.0", {"dist/index.js": "four", ".gitignore": "dist\n", "v4/index.js": ""})
    npm(modules / "old", "zod", "2.0.0", {"index.js": "two"})
    npm(modules / "@acme/ui", "@acme/ui", "1.0.0", {"build/ui.js": ""})
    npm(modules / "@acme/ui/node_modules/zod", "zod", "3.22.4", {"index.js": "three"})
    npm(modules / "@types/acme__ui", "@types/acme__ui", "1.0.3", {"index.d.ts": ""})
    npm(modules / "@types/node", "@types/node", "22.0.0", {"fs.d.ts": ""})
    project = local(root)
    found = project.data("search_project_files", query="four", package="zod")
    assert (found["matches"][0]["file"], found["hint"]) == (
        "dist/index.js",
        "Also installed: zod@2.0.0, zod@3.22.4.",
    )
    assert project.grep("three|two|four", package="zod@3") == [("index.js", 1)]
    assert [version(project, name) for name in ("old", "zod@2", "zod/v4", "node")] == [
        "2.0.0",
        "2.0.0",
        "4.1.0",
        "22.0.0",
    ]
    assert [version(project, name) for name in ("zod@^4.0.0", "zod@~3.22.1")] == ["4.1.0", "3.22.4"]
    typed = ["@types/acme__ui/index.d.ts", "@types/acme__ui/package.json", "build/ui.js", "package.json"]
    assert files(project, "@acme/ui") == files(project, "@acme/ui@1.0.0") == typed
    assert project.grep("four") == []
    whole = str(modules / "zod/dist/index.js")
    for path in ("dist/index.js", "node_modules/zod/dist/index.js", whole):
        assert project.data("read_file_snippet", package="zod", path=path)["file"] == "dist/index.js"


def test_pnpm_links_its_store_and_workspaces(local, root):
    node_project(root)
    node_project(root / "apps/web", zod="^3", ui="workspace:*")
    for each in ("3.22.4", "4.1.0"):
        npm(root / f"node_modules/.pnpm/zod@{each}/node_modules/zod", "zod", each, {"index.js": each})
    npm(root / "node_modules/.pnpm/@a+b@1.0.0_zod@4.1.0/node_modules/@a/b", "@a/b", "1.0.0", {})
    npm(root / "packages/ui", "ui", "0.0.1", {"src/a.ts": "", "dist/a.js": "", ".gitignore": "dist\n"})
    link(root / "apps/web/node_modules/zod", "../../../node_modules/.pnpm/zod@3.22.4/node_modules/zod")
    link(root / "apps/web/node_modules/ui", "../../../packages/ui")
    project = local(root)
    assert [version(project, name) for name in ("zod", "zod@4", "@a/b")] == ["3.22.4", "4.1.0", "1.0.0"]
    assert files(project, "ui") == [".gitignore", "package.json", "src/a.ts"]


def test_go_modules_follow_go_mod(local, root, tmp_path):
    required = ["github.com/Burnt/toml v1.2.0", "x.org/net v0.1.0 // indirect", "a.io/old v1.0.0"]
    required += ["a.io/local v0.0.0", "a.io/kept/v2 v2.1.0", "a.io/absent v1.0.0"]
    rules = "replace a.io/old => a.io/fork v1.5.0\nreplace (\n\ta.io/local v0.0.0 => ./local\n)\n"
    write(
        root,
        {"go.mod": "module m\r\nrequire (\n\t" + "\n\t".join(required) + f"\n)\n{rules}", "local/l.go": ""},
    )
    write(root, {"vendor/modules.txt": "# a.io/kept/v2 v2.1.0\n", "vendor/a.io/kept/v2/k.go": ""})
    cache = tmp_path / "go/pkg/mod"
    write(cache, {f"github.com/!burnt/toml@{each}/{each}.go": "" for each in ("v1.2.0", "v1.3.0")})
    write(cache, {"a.io/fork@v1.5.0/fork.go": "", "x.org/net@v0.1.0/a.go": "package net\nfunc Parse() {}\n"})
    write(cache, {"x.org/net@v0.1.0/html/b.go": "package html\nfunc Parse() {}\n"})
    project = local(root, packages_in=[str(cache)])
    assert files(project, "github.com/Burnt/toml") == files(project, "toml") == ["v1.2.0.go"]
    assert (files(project, "a.io/old"), version(project, "a.io/old")) == (["fork.go"], "v1.5.0")
    assert (files(project, "a.io/local"), files(project, "kept")) == (["l.go"], ["k.go"])
    for name in ("x.org/net/html", "net/html"):
        assert project.data("read_file_snippet", package=name, symbol="Parse")["file"] == "html/b.go"
    assert project.error("list_project_files", package="kept/v3")["code"] == "not_found"
    assert project.data("read_file_snippet", package="x.org/net", symbol="Parse")["file"] == "a.go"
    assert (
        "requires a.io/absent v1.0.0" in project.error("list_project_files", package="a.io/absent")["message"]
    )
    newer = "require github.com/Burnt/toml v1.3.0\n"
    write(root, {"tool/go.mod": newer})
    assert version(project, "toml") == "v1.2.0"
    write(root, {"go.work": "use (\n\t.\n\t./tool\n)\n"})
    assert version(project, "toml") == "v1.3.0"


def test_rust_crates_follow_the_lock_file(local, root, tmp_path):
    def locked(name, number):
        return f'[[package]]\nname = "{name}"\nversion = "{number}"\nsource = "registry+https://r"\n\n'

    own = (
        '[[package]]\nname = "app"\nversion = "0.1.0"\ndependencies = [\n "serde_json",\n "syn 1.0.9",\n]\n\n'
    )
    crates = [
        ("serde_json", "1.0.1"),
        ("syn", "1.0.9"),
        ("syn", "2.0.0"),
        ("md-5", "0.9.1"),
        ("kept", "0.2.0"),
    ]
    write(root, {"Cargo.lock": "version = 4\n\n" + own + "".join(locked(*each) for each in crates)})
    write(root, {"Cargo.toml": '[dependencies]\njson = { package = "serde_json", version = "1" }\n'})
    write(root, {"vendor/kept/Cargo.toml": '[package]\nname = "kept"\nversion = "0.2.0"\n'})
    registry = tmp_path / "cargo/registry"
    for name, number in [*crates[:4], ("serde_json", "1.0.2")]:
        write(registry / f"src/index-1/{name}-{number}", {f"{number}.rs": "", "Cargo.toml": ""})
    project = local(root, packages_in=[str(registry)])
    assert (
        files(project, "serde-json")
        == files(project, "json")
        == files(project, "serde_json::de")
        == ["1.0.1.rs", "Cargo.toml"]
    )
    assert [version(project, name) for name in ("syn", "syn@2", "kept")] == ["1.0.9", "2.0.0", "0.2.0"]
    assert version(project, "md5") == "0.9.1"


def test_each_of_several_roots_has_its_packages_and_a_language_tells_namesakes_apart(local, tmp_path):
    api, web = tmp_path.resolve() / "api", tmp_path.resolve() / "web"
    distribution(environment(api), "redis", "5.0", {"redis.py": ""})
    node_project(web, redis="4")
    npm(web / "node_modules/redis", "redis", "4.0.0", {})
    project = local(api, web)
    assert (version(project, "pypi:redis"), version(project, "npm:redis")) == ("5.0", "4.0.0")
    assert files(project, "redis@5") == ["METADATA", "redis.py"]
    assert "Also installed: " in project.data("list_project_files", package="redis")["hint"]
