import pytest

from indexer.sources.worktree.secrets import is_secret, may_hold_secret

SECRETS = """.env a/.ENV .env.local .env.production.local .env-prod prod.env app.env.local .envrc id_rsa
    .ssh/id_ed25519_work ssh_host_rsa_key tls/server.pem Server.KEY a.p12 .netrc .pypirc .npmrc
    .git-credentials .aws/credentials .kube/config .env~ .env.swp .env.bak #.env# .#.env .id_rsa.swp
    .npmrc.orig server.key.1 .prod.env.swp .aws/credentials.bak .aws/.credentials.swp id_rsa.~1~"""
ORDINARY = """.env.example .env.sample .ENV.template .env.local.example example.env .env.example~ id_rsa.pub
    id_rsa.pub.bak secrets.py env.py .environment .env/lib/site.py vite-env.d.ts process.env.js id_rsa.py
    credentials docs/credentials.md config keys.py monkey hotkey.c .npmrc.example a.bak grid_rsa"""


@pytest.mark.parametrize("path", SECRETS.split())
def test_secret_is_known_by_its_name(path: str) -> None:
    assert is_secret(path)
    assert may_hold_secret(["a.py", path.rpartition("/")[2]])


@pytest.mark.parametrize("path", ORDINARY.split())
def test_templates_public_keys_and_source_are_no_secrets(path: str) -> None:
    assert not is_secret(path)
