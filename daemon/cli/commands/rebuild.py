"""`formgrove rebuild`: have the daemon rebuild now, and wait until the result is serving."""

import click

from formgrove.daemon.answers.operations import RebuildAnswer
from formgrove.daemon.cli import options, output
from formgrove.daemon.cli.progress import Activity
from formgrove.daemon.client.http import Client


@click.command()
@options.daemon
@options.as_json
def rebuild(client: Client, as_json: bool) -> None:
    """Have the daemon rebuild now, and wait until the result is serving.

    Example: formgrove rebuild
    """
    with Activity("Rebuilding"):
        answer = client.call("POST", "/v1/rebuild", RebuildAnswer, {"wait": "true"})
    if as_json:
        output.print_json(answer)
    else:
        click.echo(
            "\n".join(
                [
                    *map(output.printable, answer.notes),
                    f"Generation {answer.generation} is serving.",
                ]
            )
        )
