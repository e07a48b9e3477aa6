"""`formgrove rebuild`: have the daemon rebuild now, and wait until the result is serving."""

import threading
import time
from contextlib import suppress

import click

from formgrove.daemon.answers.operations import RebuildAnswer, StoreStatus
from formgrove.daemon.cli import options, output
from formgrove.daemon.cli.progress import RebuildProgress
from formgrove.daemon.client.http import Client, ClientError


@click.command()
@click.option("--afresh", is_flag=True, hidden=True, expose_value=False)
@options.daemon
@options.as_json
def rebuild(client: Client, as_json: bool) -> None:
    """Have the daemon rebuild now, and wait until the result is serving.

    Example: formgrove rebuild
    """
    with RebuildProgress() as progress:
        threading.Thread(target=_follow, args=(client, progress), daemon=True).start()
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


def _follow(client: Client, progress: RebuildProgress) -> None:
    with suppress(ClientError):  # The request for the rebuild says what is wrong.
        while True:
            time.sleep(1)
            progress.show(client.call("GET", "/v1/status", StoreStatus))
