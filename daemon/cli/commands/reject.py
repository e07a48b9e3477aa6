"""`formgrove reject` and `formgrove block`: take a source, or a site's, off every list."""

from urllib.parse import quote

import click

from formgrove.daemon.answers.history import Edits
from formgrove.daemon.cli import editing, options
from formgrove.daemon.cli.output import printable
from formgrove.daemon.client.http import Client


@click.command()
@click.argument("source")
@editing.undo
@options.daemon
def reject(client: Client, source: str, undo: bool) -> None:
    """Take a source that is no database off every list, whatever is crawled later.

    Give its id or a page's URL. To undo, give the id that `formgrove edits` shows.

    Example: formgrove reject 12
    """
    source = editing.source_id_of(client, source)
    client.call("DELETE" if undo else "PUT", f"/v1/sources/{source}/rejection", Edits)
    click.echo(f"Source {source} is {'no longer ' * undo}rejected.")


@click.command()
@click.argument("site")
@editing.undo
@options.daemon
def block(client: Client, site: str, undo: bool) -> None:
    """List no source of a site, whatever is crawled later. Its pages are still stored.

    Example: formgrove block spam.example
    """
    if not (host := site.rpartition("://")[2].partition("/")[0].strip()):
        raise click.UsageError("The site's name is empty.")
    client.call("DELETE" if undo else "PUT", f"/v1/sites/{quote(host, safe='')}/block", Edits)
    click.echo(printable(f"The site {host} is {'no longer ' * undo}blocked."))
