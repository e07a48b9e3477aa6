"""Commands that ask a running daemon, or read a store directly."""

import click

from formgrove.daemon.answers import (
    Assignment,
    DomainList,
    RebuildAnswer,
    SiteList,
    StoreStatus,
)
from formgrove.daemon.cli import options, output
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.client import Client
from formgrove.daemon.cli.progress import Activity
from formgrove.daemon.cli.trees import ask_section


@click.command()
@with_asker
def status(asker: Asker, as_json: bool) -> None:
    """Show what the store holds, and anything that is wrong.

    Example: formgrove status --json
    """
    answer = asker.ask("/v1/status", "status:store_status", StoreStatus)
    (output.print_json if as_json else output.print_status)(answer)


@click.command()
@with_asker
def domains(asker: Asker, as_json: bool) -> None:
    """List the domains, the largest first.

    Example: formgrove domains --data crawl-store
    """
    answer = asker.ask("/v1/domains", "domains:list_domains", DomainList)
    (output.print_json if as_json else output.print_domains)(answer)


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
        rows = ((site.pages, site.sources, site.sections, site.site) for site in found.sites)
        output.print_table(rows, header=("pages", "sources", "sections", "site"))


@click.command()
@click.argument("page", metavar="URL")
@with_asker
def lookup(asker: Asker, page: str, as_json: bool) -> None:
    """Show one page's domain and sections.

    Example: formgrove lookup https://example.org/search
    """
    answer = asker.ask("/v1/pages", "assignments:lookup", Assignment, url=page)
    if as_json:
        output.print_json(answer)
    else:
        path = ask_section(asker, answer.sections[-1], limit=1).path if answer.sections else []
        output.print_assignment(answer, [section.label for section in path])


@click.command()
@options.daemon
@options.as_json
def rebuild(client: Client, as_json: bool) -> None:
    """Have the daemon rebuild now, and wait until the result is serving.

    Example: formgrove rebuild
    """
    with Activity("Rebuilding"):
        answer = client.call("POST", "/v1/rebuild", RebuildAnswer, {"wait": "true"})
    if as_json:
        output.print_json(answer)
    else:
        click.echo(
            "\n".join(
                [
                    *map(output.printable, answer.notes),
                    f"Generation {answer.generation} is serving.",
                ]
            )
        )


COMMANDS = (status, domains, sites, lookup, rebuild)
