"""`formgrove rebuild`: have the daemon rebuild now, and wait until the result is serving."""

import click

from formgrove.daemon.answers.operations import RebuildAnswer
from formgrove.daemon.cli import options, output
from formgrove.daemon.cli.progress import Activity
from formgrove.daemon.client.http import Client


@click.command()
@click.option("--afresh", is_flag=True, help="Cluster all sources, however few are new.")
@options.daemon
@options.as_json
def rebuild(client: Client, afresh: bool, as_json: bool) -> None:
    """Have the daemon rebuild now, and wait until the result is serving.

    Example: formgrove rebuild
    """
    with Activity("Rebuilding"):
        query = {"wait": "true"} | ({"afresh": "true"} if afresh else {})
        answer = client.call("POST", "/v1/rebuild", RebuildAnswer, query)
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
