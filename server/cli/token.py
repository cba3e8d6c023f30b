"""`kartoteka token`: who may use the HTTP server."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from indexer.api import KartotekaError
from server.cli.options import as_text


def _with_file(command: Callable[..., None]) -> Callable[..., None]:
    command = click.option("--env-file", metavar="FILE", help="A file that sets KARTOTEKA_TOKENS.")(command)
    return click.option("--tokens", metavar="FILE", help="The tokens file. Default: KARTOTEKA_TOKENS.")(
        command
    )


def _file(flags: dict[str, Any]) -> Path:
    from server.settings import Sources

    if path := Sources(flags).path("tokens"):
        return path
    raise KartotekaError(
        "invalid_argument", "No tokens file is named. Add --tokens FILE, or set KARTOTEKA_TOKENS."
    )


@click.group()
def token() -> None:
    """Add, list and revoke the tokens of the HTTP server. A running server follows at once.

    \b
    Examples:
      kartoteka token add ann --role reader --tokens tokens.json
      kartoteka token add bob --role reader --roots 'shop/*' --expires 90 --tokens tokens.json
      kartoteka token list --tokens tokens.json
      kartoteka token revoke ann --tokens tokens.json
    """


@token.command()
@click.argument("name")
@click.option("--role", metavar="reader|editor", required=True, help="Only an editor sees private documents.")
@click.option(
    "--toolsets",
    metavar="LIST",
    multiple=True,
    help="Any of code, docs, memory and ops, or all. Default: code,docs.",
)
@click.option(
    "--roots",
    type=as_text,
    metavar="GLOB",
    multiple=True,
    help="Only the roots of these names, such as org/*. Default: all.",
)
@click.option("--expires", type=float, metavar="DAYS", help="It stops working then. Default: never.")
@_with_file
def add(
    name: str,
    role: str,
    toolsets: tuple[str, ...],
    roots: tuple[str, ...],
    expires: float | None,
    **flags: Any,
) -> None:
    """Print a new token. Only its hash is kept, so it is shown this once."""
    from server.settings import DEFAULT_TOOLSETS, parse_role, parse_toolsets
    from server.tokens.editing import add_token

    granted = parse_role(role)
    chosen = parse_toolsets(",".join(toolsets) if toolsets else DEFAULT_TOOLSETS, granted)
    if roots and "ops" not in ",".join(toolsets).lower():
        chosen -= {"ops"}  # `all` means all that it may have
    click.echo(add_token(_file(flags), name, granted, chosen, roots, expires))


@token.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@_with_file
def list_tokens(as_json: bool, **flags: Any) -> None:
    """Print each token's name, role, toolsets, time of creation and limits."""
    from server.tokens.file import read_tokens

    tokens = read_tokens(_file(flags))
    if as_json:
        click.echo(json.dumps([each.described() for each in tokens], ensure_ascii=False))
        return
    if not tokens:
        click.echo("There are no tokens. Add one with `kartoteka token add`.", err=True)
    width = max((len(each.name) for each in tokens), default=0)
    for each in tokens:
        toolsets = ",".join(sorted(each.toolsets))
        limits = [f"roots {','.join(each.roots)}"] if each.roots else []
        if each.expires:
            limits.append(f"{'expired' if each.has_expired else 'expires'} {each.described()['expires']}")
        click.echo(
            "  ".join([f"{each.name:{width}}", each.role, f"{toolsets:20}", each.created, *limits]).rstrip()
        )


@token.command()
@click.argument("name")
@_with_file
def revoke(name: str, **flags: Any) -> None:
    """Remove a token. Its next request is refused."""
    from server.tokens.editing import revoke_token

    revoke_token(_file(flags), name)
    click.echo(f"Revoked {name}.", err=True)
