"""`formgrove name`: name a domain."""

import click

from formgrove.daemon.answers.domains import DomainDetail
from formgrove.daemon.cli import editing, options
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
        editing.describe(client.call("PUT", path, DomainDetail, body={"name": text}))
