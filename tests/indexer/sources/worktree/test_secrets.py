import pytest

from indexer.sources.worktree.secrets import is_secret, may_hold_secret
from tests.support import write

SECRETS = """.env a/.ENV .env.local .env.production.local .env-prod prod.env app.env.local .envrc id_rsa
    .ssh/id_ed25519_work ssh_host_rsa_key tls/server.pem Server.KEY a.p12 .netrc .pypirc .npmrc
    .git-credentials .aws/credentials .kube/config .env~ .env.swp .env.bak #.env# .#.env .id_rsa.swp
    .npmrc.orig server.key.1 .prod.env.swp .aws/credentials.bak .aws/.credentials.swp id_rsa.~1~
    credentials.json gcp-credentials.json config/credentials.yml credentials.json.bak .credentials.json.swp
    application_default_credentials.json .cargo/credentials.toml .streamlit/secrets.toml service-account.json
    serviceAccountKey.json service_account_prod.json app-firebase-adminsdk-x1-2f.json sa-key.json
    client_secret_12.apps.googleusercontent.com.json secrets.tfvars secrets.auto.tfvars secrets.tfvars.json
    prod.secrets.yaml secrets-prod.yml k8s/db-secret.yaml secrets.txt secrets/db.json secrets/db_password
    deploy/Secrets/prod/api.token .secrets/token.txt secrets/users.csv credentials/prod.ini"""
ORDINARY = """.env.example .env.sample .ENV.template .env.local.example example.env .env.example~ id_rsa.pub
    id_rsa.pub.bak secrets.py env.py .environment .env/lib/site.py vite-env.d.ts process.env.js id_rsa.py
    credentials docs/credentials.md config keys.py monkey hotkey.c .npmrc.example a.bak grid_rsa
    secrets/router.go secrets/__init__.py pkg/secrets/store/api.ts secrets/README.md secrets/README
    secrets/main.tf secrets/package.json secrets/.gitignore secrets/db.json.example secrets/deploy.pub
    docs/secrets/intro.txt docs/secrets.txt credentials.py credentials.example.json credentials.schema.json
    service-account.yaml chart/templates/secret.yaml .github/workflows/rotate-secrets.yml
    locales/en/credentials.json secretary.json secret-scanning.yml variables.tfvars
    mysecrets/a.json accounts.json"""


@pytest.mark.parametrize("path", SECRETS.split())
def test_secret_is_known_by_its_name(path: str) -> None:
    assert is_secret(path)
    assert may_hold_secret(["a.py", *path.split("/")])


@pytest.mark.parametrize("path", ORDINARY.split())
def test_templates_public_keys_and_source_are_no_secrets(path: str) -> None:
    assert not is_secret(path)


@pytest.mark.parametrize("place", ["app", "secrets/app", "secrets"])
def test_credentials_are_hidden_wherever_the_root_lies(root, local, place) -> None:
    hidden = ["credentials.json", "service-account.json", "secrets.tfvars", "secrets/db.yml", "secrets/a/pw"]
    served = ["config.json", "data/pw", "secrets/README.md", "secrets/router.go"]
    write(root / place, dict.fromkeys(hidden + served, "needle\n"))
    tools = local(root / place)
    assert [file for file, _ in tools.grep("needle")] == served
    write(root / place, {"secrets/new.txt": "needle\n"})
    for path in [*hidden, "secrets/new.txt"]:
        assert "secret" in tools.error("read_file_snippet", path=path)["message"]
