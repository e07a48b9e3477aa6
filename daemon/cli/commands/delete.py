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
@click.option(
    "--crawl",
    "crawls",
    multiple=True,
    metavar="NAME",
    help="Delete it, and the pages that only it fetched.",
)
@options.daemon
def delete(
    client: Client, pages: Sequence[str], sites: Sequence[str], crawls: Sequence[str]
) -> None:
    """Delete pages, or whole sites or crawls. Only a newer fetch brings a page back.

    Example: formgrove delete --site spam.example
    """
    if not (pages or sites or crawls):
        raise click.UsageError("Give a page's URL, --site or --crawl.")
    for url in pages:
        client.call("DELETE", "/v1/pages", Deletion, {"url": url})
        click.echo(output.printable(f"Deleted {url}"))
    for kind, site in (*(("sites", s) for s in sites), *(("crawls", c) for c in crawls)):
        path = f"/v1/{kind}/{quote(site, safe='', errors='surrogateescape')}"
        with Activity("Deleting"):
            deleted = client.call("DELETE", path, Deletion).deleted
        click.echo(output.printable(f"Deleted {deleted:,} page(s) of {site}"))
