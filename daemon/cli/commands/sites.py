"""`formgrove sites`: list the sites, by name."""

import click

from formgrove.daemon.answers.sites import SiteList
from formgrove.daemon.cli import output
from formgrove.daemon.cli.asker import Asker, with_asker


@click.command()
@click.option("--crawl", metavar="NAME", help="Only those that this crawl has fetched from.")
@with_asker
def sites(asker: Asker, crawl: str | None, as_json: bool) -> None:
    """List the sites, by name.

    Example: formgrove sites
    """
    parts = asker.ask_in_parts("/v1/sites", "sites.listing:list_sites", SiteList, crawl=crawl)
    found = SiteList([site for part in parts for site in part.sites], None)
    if as_json:
        output.print_json(found)
    else:
        rows = (
            (s.pages, s.sources, s.sections, s.site + " (a trap)" * s.trap) for s in found.sites
        )
        output.print_table(rows, header=("pages", "sources", "sections", "site"))
