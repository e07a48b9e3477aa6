"""`formgrove delete`: delete pages or whole sites."""

from collections.abc import Sequence
from urllib.parse import quote

import click

from formgrove.daemon.answers.operations import Deletion
from formgrove.daemon.cli import options, output
from formgrove.daemon.cli.progress import Activity
from formgrove.daemon.client.http import Client


@click.command()
@click.argument("pages", nargs=-1, metavar="[URL]...")
@click.option("--site", "sites", multiple=True, metavar="SITE", help="Delete all of its pages.")
@options.daemon
def delete(client: Client, pages: Sequence[str], sites: Sequence[str]) -> None:
    """Delete pages or whole sites. Only a newer fetch brings a page back.

    Example: formgrove delete --site spam.example
    """
    if not pages and not sites:
        raise click.UsageError("Give a page's URL, or --site.")
    for url in pages:
        client.call("DELETE", "/v1/pages", Deletion, {"url": url})
        click.echo(output.printable(f"Deleted {url}"))
    for site in sites:
        path = f"/v1/sites/{quote(site, safe='', errors='surrogateescape')}"
        with Activity("Deleting"):
            deleted = client.call("DELETE", path, Deletion).deleted
        click.echo(output.printable(f"Deleted {deleted:,} page(s) of {site}"))
