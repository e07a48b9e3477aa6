"""`formgrove merge`: merge one domain into another, which keeps its id."""

import click

from formgrove.daemon.answers.domains import DomainDetail
from formgrove.daemon.cli import editing, options
from formgrove.daemon.client.http import Client


@click.command()
@click.argument("domain", type=options.ID, metavar="DOMAIN")
@click.argument("into", type=options.ID, required=False, metavar="INTO")
@editing.undo
@options.daemon
def merge(client: Client, domain: int, into: int | None, undo: bool) -> None:
    """Merge one domain into another, which keeps its id.

    Example: formgrove merge 7 3
    """
    path = f"/v1/domains/{domain}/merge"
    if editing.is_undone(client, path, undo, into, "INTO"):
        click.echo(f"Domain {domain} stands on its own again.")
    else:
        editing.describe(client.call("PUT", path, DomainDetail, body={"into": into}))
