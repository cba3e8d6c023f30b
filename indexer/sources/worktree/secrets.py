"""Which files hold secrets, going by their paths alone."""

import re
from collections.abc import Iterable

# Some of these are secret only in their folder.
_NAMES = frozenset(
    {
        *(".dev.vars", ".envrc", ".flaskenv", ".secrets"),
        *(".htpasswd", ".my.cnf", ".netrc", "_netrc", ".pgpass", ".s3cfg", ".vault-token", "secring.gpg"),
        *(".npmrc", ".pypirc", ".cargo/credentials", ".gem/credentials", ".git-credentials", "gh/hosts.yml"),
        *(".aws/credentials", ".docker/config.json", ".dockercfg", ".kube/config"),
    }
)
_ENDINGS = (".env", ".jks", ".kdbx", ".key", ".keystore", ".p12", ".p8", ".pem", ".pfx", ".ppk", ".tfstate")
_STAGE = "local|dev|development|prod|production|stage|staging|test"
_SECRET_NAME = re.compile(
    rf"""\.env[._-].* | .+\.env\.(?:{_STAGE})
    | id_(?:rsa|dsa|ecdsa|ed25519|xmss)(?:[_-][^.]*|\.txt)? | ssh_host_\w+_key
    | (?:.*(?:service[_-]?account|firebase-adminsdk|[_-]sa[_-]key)|sa[_-]key|client_secret).*\.json""",
    re.VERBOSE,
)
_SECRET_DATA = re.compile(
    rf"(?:.*[._-])?(?:secrets?|credentials|creds)(?:[_-](?:{_STAGE}))?(?:\..*)?"
    r"\.(?:json[5c]?|ya?ml|toml|ini|cfg|conf|properties|xml|csv|txt|tfvars)"
)
_SECRET_FOLDER = re.compile(r"(?:\A|/)\.?(?:secrets|credentials)/")
# Such a folder holds files like `db_password`, so all in it is hidden that is not known as source or prose.
_SOURCE = re.compile(
    r""".*\.(?:pyi?|[cm]?[jt]sx?|vue|svelte|astro|go|mod|sum|rs|java|kts?|scala|groovy|gradle|clj|swift|dart
        |mm?|[ch](?:pp|xx)?|cc|hh|cs|csproj|fs|vb|rb|erb|php|p[lm]|lua|r|exs?|erl|hs|ml|zig|nix|(?:ba|z)?sh
        |ps1|bat|tf|bicep|proto|graphql|bazel|bzl|cmake|mk|s?css|html?|svg|mdx?|markdown|rst|adoc|ipynb)
    | (?:readme|license|changelog|(?:code)?owners|build|makefile|dockerfile|cmakelists|requirements)(?:\.txt)?
    | \.(?:git|rg)?(?:ignore|keep) | (?:package|tsconfig)\.json | (?:cargo|pyproject)\.toml | pom\.xml""",
    re.VERBOSE,
)
# Files that speak of secrets and hold none.
_ABOUT = re.compile(r"(?:\A|/)(?:\.github/workflows/|templates/|locales?/|i18n/|docs?/.*\.txt\Z)|\.schema\.")
_TEMPLATE = re.compile(r"[._-](?:example|sample|template|tmpl|tpl|dist)(?:[.~ ]|\Z)|\.pub\Z")
_BACKUP = re.compile(r"(?:~|\.(?:bak|backup|old|orig|save|tmp|sw[a-p]|un|~?\d+)| copy(?: \d+)?| \(\d+\))\Z")
# Every secret's path holds one of these.
_MARKS = ("id_", "ssh_host_", "secret", "cred", "account", "adminsdk", "_key", "-key", *_ENDINGS)
_MARK = re.compile("|".join(map(re.escape, sorted({*_MARKS, *(name.split("/")[-1] for name in _NAMES)}))))


def may_hold_secret(names: Iterable[str]) -> bool:
    """False only if no path made of these names is a secret's. It is far cheaper than `is_secret`."""
    return _MARK.search("/".join(names).lower()) is not None


def is_secret(path: str, root_name: str = "") -> bool:
    """Whether a path from the root is that of credentials, a private key, or an editor's copy of one.

    The root's name counts only as in `.aws/credentials`: a project may well be called `secrets`.
    """
    path = path.lower().replace("\\", "/")
    if not _MARK.search(path):
        return False
    folder, name = f"{root_name.lower()}/{path}".split("/")[-2:]
    # Emacs saves `#name#`, and Vim hides its `name.swp` behind a dot.
    names = [name := name.strip("#")]
    while backup := _BACKUP.search(name):
        names += [name := name[: backup.start()], name.removeprefix(".")]
    if any(_is_secret_name(folder, each) for each in names):
        return True
    if _ABOUT.search(path) or _TEMPLATE.search("." + name) or _SOURCE.fullmatch(name):
        return False
    return bool(_SECRET_DATA.fullmatch(name) or _SECRET_FOLDER.search(path))


def _is_secret_name(folder: str, name: str) -> bool:
    if name in _NAMES or name.endswith(_ENDINGS) or f"{folder}/{name}" in _NAMES:
        return not (name.endswith(".env") and _TEMPLATE.search("." + name))
    return bool(_SECRET_NAME.fullmatch(name)) and not _TEMPLATE.search(name)
