"""The commands that delete from a store, and that copy, verify and recover one."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from urllib.parse import quote

import click

from formgrove.daemon.answers.operations import Deletion
from formgrove.daemon.cli import options
from formgrove.daemon.cli.output import exit_if_json, print_json, say, wants_json
from formgrove.daemon.cli.progress import Activity
from formgrove.daemon.client.http import Client
from formgrove.daemon.errors import UserError

_MOST_FAULTS = 100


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
        say(f"Deleted {url}")
    for kind, site in (*(("sites", s) for s in sites), *(("crawls", c) for c in crawls)):
        path = f"/v1/{kind}/{quote(site, safe='', errors='surrogateescape')}"
        with Activity("Deleting"):
            deleted = client.call("DELETE", path, Deletion).deleted
        say(f"Deleted {deleted:,} page(s) of {site}")


@click.command()
@click.argument("target", type=click.Path(path_type=Path), metavar="NEW_DIR")
@options.data
def backup(target: Path, data: Path) -> None:
    """Copy a store, even while it is served, to a new folder that --data can open.

    Example: formgrove backup backups/monday --data crawl-store
    """
    from formgrove.daemon.upkeep.backup import back_up

    with Activity("Copying"):
        size = back_up(data, target)
    say(f"Copied the store to {target} ({size / 1e6:,.1f} MB).")


@click.command()
@options.data
@options.as_json
def check(data: Path) -> None:
    """Verify a store's file, records and counts, even while it is served. Exits with 1 on damage.

    Example: formgrove check --data crawl-store
    """
    from formgrove.daemon.upkeep.checking import check_store

    with Activity("Checking"):
        faults = list(islice(check_store(data), _MOST_FAULTS))
    if wants_json():
        print_json({"ok": not faults, "problems": faults})
    else:
        say(*faults or [f"The store in {data} is sound."])
    if faults:
        raise UserError("the store is damaged; stop its daemon, and run `formgrove recover`")


@click.command()
@click.argument("target", type=click.Path(path_type=Path), metavar="NEW_DIR")
@options.data
@options.as_json
def recover(target: Path, data: Path) -> None:
    """Copy all that can be read of a damaged store to a new folder, and list what can't.

    Example: formgrove recover recovered-store --data crawl-store
    """
    from formgrove.daemon.upkeep.recovery import recover_store

    with Activity("Copying"):
        found = recover_store(data, target)
    exit_if_json(found)
    lines = [f"lost page: {url}" for url in found.lost_pages]
    if found.unnamed_pages:
        lines.append(f"lost pages whose URLs are gone too: {found.unnamed_pages:,}")
    for table, contents in found.damaged_tables.items():
        loss = f"lost some of {contents}" if contents else "is made again"
        lines.append(f"damaged table: {table}, which {loss}")
    lines = lines or ["Nothing was lost."]
    lines.append(f"Copied {found.pages:,} pages and {found.sources:,} sources to {target}.")
    if found.lost_pages or "pages" in found.damaged_tables:
        lines.append("Serve it, and feed the crawl again. With Kafka, give a new --group.")
    say(*lines)
