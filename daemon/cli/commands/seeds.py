"""`formgrove seeds`."""

import click

from formgrove.daemon.answers.domains import Seeds
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import print_json, printable


@click.command()
@click.option(
    "--domain", type=click.IntRange(1, 2**53), required=True, metavar="ID", help="The domain's id."
)
@click.option(
    "--hubs", type=click.IntRange(1, 1000), default=20, show_default=True, help="The most hubs."
)
@click.option(
    "--limit",
    type=click.IntRange(1, 100_000),
    default=1000,
    show_default=True,
    help="The most links.",
)
@click.option("--new-only", is_flag=True, help="Leave out the hubs that are crawled already.")
@with_asker
def seeds(asker: Asker, domain: int, hubs: int, limit: int, new_only: bool, as_json: bool) -> None:
    """Print where to crawl next: a domain's best hubs, then their links that are not yet crawled.

    Example: formgrove seeds --domain 3 > seeds.txt
    """
    path = "/v1/domains/{domain_id}/seeds"
    found = asker.ask(
        path, "topics.seeds:find_seeds", Seeds, domain_id=domain, hubs=hubs, limit=limit
    )
    click.echo(_explanation(found), err=True)
    if new_only:
        found.hubs = [hub for hub in found.hubs if not hub.crawled]
    if as_json:
        print_json(found)
        return
    for url in dict.fromkeys([*(h.url for h in found.hubs), *(s.url for s in found.links)]):
        click.echo(printable(url))


def _explanation(found: Seeds) -> str:
    if not found.hubs:
        return (
            f"Domain {found.domain} has no hubs: no known page links to its sources on two or more "
            "other sites. Crawl pages that list such sites, or send `backlinks` with the records."
        )
    crawled = sum(hub.crawled for hub in found.hubs)
    return (
        f"Domain {found.domain}: {len(found.hubs)} hub(s), of which {crawled} crawled already, "
        f"and {len(found.links):,} link(s) on those that are not yet crawled."
    )
