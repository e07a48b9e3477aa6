"""Commands that steer the domains of a running daemon."""

from collections.abc import Sequence

import click

from formgrove.daemon.answers import Assignment, DomainDetail, Edits
from formgrove.daemon.cli import options, output
from formgrove.daemon.cli.client import Client
from formgrove.daemon.cli.progress import Activity
from formgrove.daemon.errors import UserError

_ID = click.IntRange(min=1)
_undo = click.option("--undo", is_flag=True, help="Take the edit back.")


@click.command()
@click.argument("domain", type=_ID, metavar="DOMAIN")
@click.argument("text", required=False, metavar="NAME")
@_undo
@options.daemon
def name(client: Client, domain: int, text: str | None, undo: bool) -> None:
    """Name a domain.

    Example: formgrove name 3 "Used cars"
    """
    path = f"/v1/domains/{domain}/name"
    if _is_undone(client, path, undo, text, "NAME"):
        click.echo(f"Domain {domain} has its own label again.")
    else:
        _describe(client.call("PUT", path, DomainDetail, body={"name": text}))


@click.command()
@click.argument("source")
@click.argument("domain", type=_ID, required=False, metavar="DOMAIN")
@_undo
@options.daemon
def pin(client: Client, source: str, domain: int | None, undo: bool) -> None:
    """Hold a source, given by its id or a page's URL, in a domain.

    Example: formgrove pin https://example.org/search 3
    """
    if not source.isdecimal():
        page = client.call("GET", "/v1/pages", Assignment, {"url": source})
        if page.source is None:
            raise UserError(f"{source} has no searchable form")
        source = str(page.source)
    path = f"/v1/sources/{source}/pin"
    if _is_undone(client, path, undo, domain, "DOMAIN"):
        click.echo(f"Source {source} is no longer pinned.")
    else:
        client.call("PUT", path, Edits, body={"domain": domain})
        click.echo(f"Source {source} is pinned to domain {domain}.")


@click.command()
@click.argument("domain", type=_ID, metavar="DOMAIN")
@click.argument("into", type=_ID, required=False, metavar="INTO")
@_undo
@options.daemon
def merge(client: Client, domain: int, into: int | None, undo: bool) -> None:
    """Merge one domain into another, which keeps its id.

    Example: formgrove merge 7 3
    """
    path = f"/v1/domains/{domain}/merge"
    if _is_undone(client, path, undo, into, "INTO"):
        click.echo(f"Domain {domain} stands on its own again.")
    else:
        _describe(client.call("PUT", path, DomainDetail, body={"into": into}))


@click.command()
@click.argument("examples", nargs=-1, metavar="[URL]...")
@click.option("--name", "text", metavar="NAME", help="The new domain's name.")
@click.option("--description", default="", metavar="TEXT", help="More words for the same topic.")
@_undo
@options.daemon
def declare(
    client: Client, examples: Sequence[str], text: str | None, description: str, undo: bool
) -> None:
    """Declare a domain by its name or from stored example pages, and rebuild. To undo, give its id.

    Example: formgrove declare --name "Cooking recipes"
    """
    if undo and (len(examples) != 1 or not examples[0].isdecimal()):
        raise click.UsageError("With --undo, give the declared domain's id alone.")
    if not examples and text is None:
        raise click.UsageError("Give --name, or the URLs of example pages.")
    with Activity("Rebuilding"):
        if undo:
            client.call("DELETE", f"/v1/domains/{examples[0]}", Edits, {"wait": "true"})
        else:
            body = {"examples": examples, "name": text, "description": description}
            declared = client.call("POST", "/v1/domains", DomainDetail, {"wait": "true"}, body)
    if undo:
        click.echo(f"Domain {examples[0]} has ended.")
    else:
        _describe(declared)


def _is_undone(client: Client, path: str, undo: bool, value: object, missing: str) -> bool:
    if undo:
        client.call("DELETE", path, Edits)
    elif value is None:
        raise click.UsageError(f"Give {missing}, or --undo.")
    return undo


def _describe(domain: DomainDetail) -> None:
    click.echo(
        output.printable(f"Domain {domain.id}, {domain.label}, has {domain.size:,} sources.")
    )


COMMANDS = (name, pin, merge, declare)
