"""`formgrove name`: name a domain."""

import click

from formgrove.daemon.answers.domains import DomainDetail
from formgrove.daemon.cli import editing, options
from formgrove.daemon.cli.output import printable
from formgrove.daemon.client.http import Client


@click.command()
@click.argument("domain", type=options.ID, metavar="DOMAIN")
@click.argument("text", required=False, metavar="NAME")
@editing.undo
@options.daemon
def name(client: Client, domain: int, text: str | None, undo: bool) -> None:
    """Name a domain.

    Example: formgrove name 3 "Used cars"
    """
    path = f"/v1/domains/{domain}/name"
    if editing.is_undone(client, path, undo, text, "NAME"):
        click.echo(f"Domain {domain} has its own label again.")
    else:
        was = client.call("GET", f"/v1/domains/{domain}", DomainDetail).name
        named = client.call("PUT", path, DomainDetail, body={"name": text, "was": was})
        editing.describe(named)
        if was not in (None, named.name):
            click.echo(printable(f"It was named {was}."), err=True)
