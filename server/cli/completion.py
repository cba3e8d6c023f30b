"""`kartoteka completion`."""

import click
from click.shell_completion import get_completion_class


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that makes a shell complete commands and options.

    \b
    Put the line for your shell into its start-up file:
      eval "$(kartoteka completion bash)"
      eval "$(kartoteka completion zsh)"
      kartoteka completion fish | source
    """
    script = get_completion_class(shell)
    assert script
    click.echo(script(context.find_root().command, {}, "kartoteka", "_KARTOTEKA_COMPLETE").source())
