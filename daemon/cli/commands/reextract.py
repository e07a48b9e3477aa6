"""`formgrove reextract`."""

import time

import click

from formgrove.daemon.answers.operations import Reextraction, StoreStatus
from formgrove.daemon.cli import options, output
from formgrove.daemon.cli.progress import Activity
from formgrove.daemon.client.http import Client

_ASK_EVERY_SECONDS = 0.3


@click.command()
@click.option("--site", help="Only this site's pages.")
@options.daemon
@options.as_json
def reextract(client: Client, site: str | None, as_json: bool) -> None:
    """Have the daemon extract its stored HTML again, and wait. It goes on if you interrupt this.

    Example: formgrove reextract --site books.example
    """
    due = client.call("POST", "/v1/reextract", Reextraction, {"site": site})
    with Activity("Extracting") as activity:
        while due.queued:
            activity.report(f"{due.queued:,} pages to go")
            time.sleep(_ASK_EVERY_SECONDS)
            due = client.call("GET", "/v1/status", StoreStatus).reextraction
    if as_json:
        output.print_json(due)
        return
    click.echo("Every page that has its HTML is up to date.")
    if due.awaiting_fetch:
        click.echo(f"{due.awaiting_fetch:,} page(s) await their next fetch.")
