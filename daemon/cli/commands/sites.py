"""`formgrove sites`: list the sites, by name."""

import click

from formgrove.daemon.answers.sites import SiteList
from formgrove.daemon.cli import output
from formgrove.daemon.cli.asker import Asker, with_asker


@click.command()
@with_asker
def sites(asker: Asker, as_json: bool) -> None:
    """List the sites, by name.

    Example: formgrove sites
    """
    found = SiteList([], "")
    while found.next_cursor is not None:
        part = asker.ask("/v1/sites", "sites:list_sites", SiteList, cursor=found.next_cursor)
        found.sites += part.sites
        found.next_cursor = part.next_cursor
    if as_json:
        output.print_json(found)
    else:
        rows = (
            (s.pages, s.sources, s.sections, s.site + " (a trap)" * s.trap) for s in found.sites
        )
        output.print_table(rows, header=("pages", "sources", "sections", "site"))
