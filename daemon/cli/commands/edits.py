"""The commands that make, undo and list the operator's edits."""

import re
from collections.abc import Sequence
from urllib.parse import quote

import click

from formgrove.daemon.answers.assignments import Assignment
from formgrove.daemon.answers.domains import DomainDetail
from formgrove.daemon.answers.history import Declaration, Edits, Merge, Name, Pin
from formgrove.daemon.cli import options
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import exit_if_json, print_table, say
from formgrove.daemon.cli.progress import Activity
from formgrove.daemon.cli.values import ID
from formgrove.daemon.client.http import Client
from formgrove.daemon.errors import UserError

_undo = click.option("--undo", is_flag=True, help="Take the edit back.")


@click.command()
@with_asker
def edits(asker: Asker) -> None:
    """List the names, pins, merges, declarations, rejections and blocks, and say which are dormant.

    Example: formgrove edits
    """
    found = asker.ask("/v1/edits", "topics.history:list_edits", Edits)
    exit_if_json(found)
    rows = [
        *(("name", f"domain {e.domain} is {e.name}{_state(e)}") for e in found.names),
        *(("pin", f"source {e.source} to domain {e.domain}{_state(e)}") for e in found.pins),
        *(("merge", f"domain {e.domain} into {e.into}{_state(e)}") for e in found.merges),
        *(("declare", f"domain {e.domain} from {_declared_from(e)}") for e in found.declared),
        *(("reject", f"source {e.source} ({e.action or e.site})") for e in found.rejected),
        *(("block", e.site) for e in found.blocked),
    ]
    print_table(rows, if_empty="No edits.")


def _state(edit: Name | Pin | Merge) -> str:
    return " (dormant, until its sources are back or together again)" if edit.dormant else ""


def _declared_from(declared: Declaration) -> str:
    return " ".join([*([f'"{declared.topic}"'] if declared.topic else []), *declared.examples])


@click.command()
@click.argument("domain", type=ID, metavar="DOMAIN")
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
        was = client.call("GET", f"/v1/domains/{domain}", DomainDetail).name
        named = client.call("PUT", path, DomainDetail, body={"name": text, "was": was})
        _describe(named)
        if was not in (None, named.name):
            say(f"It was named {was}.", err=True)


@click.command()
@click.argument("source")
@click.argument("domain", type=ID, required=False, metavar="DOMAIN")
@_undo
@options.daemon
def pin(client: Client, source: str, domain: int | None, undo: bool) -> None:
    """Hold a source, given by its id or a page's URL, in a domain.

    Give several ids with commas between.

    Example: formgrove pin https://example.org/search 3
    """
    if re.fullmatch(r"\d+(,\d+)+", source, re.ASCII):
        _pin_several(client, [*map(int, source.split(","))], domain, undo)
        return
    source = _source_id_of(client, source)
    path = f"/v1/sources/{source}/pin"
    if _is_undone(client, path, undo, domain, "DOMAIN"):
        click.echo(f"Source {source} is no longer pinned.")
    else:
        client.call("PUT", path, Edits, body={"domain": domain})
        click.echo(f"Source {source} is {_pinned_to(client, domain)}.")


def _pin_several(client: Client, sources: list[int], domain: int | None, undo: bool) -> None:
    if domain is None and not undo:
        raise click.UsageError("Give DOMAIN, or --undo.")
    pins = [{"source": source, "domain": None if undo else domain} for source in sources]
    client.call("POST", "/v1/pins", Edits, body={"pins": pins})
    outcome = "no longer pinned" if undo else _pinned_to(client, domain)
    click.echo(f"{len(set(sources)):,} sources are {outcome}.")


def _pinned_to(client: Client, domain: int | None) -> str:
    successor = client.call("GET", f"/v1/domains/{domain}", DomainDetail).id
    return f"pinned to domain {successor}" + f", which {domain} has joined" * (successor != domain)


@click.command()
@click.argument("domain", type=ID, metavar="DOMAIN")
@click.argument("into", type=ID, required=False, metavar="INTO")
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
    if undo:
        with Activity("Rebuilding"):
            client.call("DELETE", f"/v1/domains/{examples[0]}", Edits, {"wait": "true"})
        click.echo(f"Domain {examples[0]} has ended.")
    else:
        body = {"examples": examples, "name": text, "description": description}
        with Activity("Rebuilding"):
            declared = client.call("POST", "/v1/domains", DomainDetail, {"wait": "true"}, body)
        _describe(declared)


@click.command()
@click.argument("source")
@_undo
@options.daemon
def reject(client: Client, source: str, undo: bool) -> None:
    """Take a source that is no database off every list, whatever is crawled later.

    Give its id or a page's URL. To undo, give the id that `formgrove edits` shows.

    Example: formgrove reject 12
    """
    source = _source_id_of(client, source)
    client.call("DELETE" if undo else "PUT", f"/v1/sources/{source}/rejection", Edits)
    click.echo(f"Source {source} is {'no longer ' * undo}rejected.")


@click.command()
@click.argument("site")
@_undo
@options.daemon
def block(client: Client, site: str, undo: bool) -> None:
    """List no source of a site, whatever is crawled later. Its pages are still stored.

    Example: formgrove block spam.example
    """
    if not (host := site.rpartition("://")[2].partition("/")[0].strip()):
        raise click.UsageError("The site's name is empty.")
    client.call("DELETE" if undo else "PUT", f"/v1/sites/{quote(host, safe='')}/block", Edits)
    say(f"The site {host} is {'no longer ' * undo}blocked.")


def _is_undone(client: Client, path: str, undo: bool, value: object, missing: str) -> bool:
    if undo:
        client.call("DELETE", path, Edits)
    elif value is None:
        raise click.UsageError(f"Give {missing}, or --undo.")
    return undo


def _source_id_of(client: Client, id_or_url: str) -> str:
    """Return an id as it is, and for a page's URL the id of its main source."""
    if id_or_url.isdecimal():
        return id_or_url
    if (source := client.call("GET", "/v1/pages", Assignment, {"url": id_or_url}).source) is None:
        raise UserError(f"{id_or_url} has no searchable form")
    return str(source)


def _describe(domain: DomainDetail) -> None:
    say(f"Domain {domain.id}, {domain.label}, has {domain.size:,} sources.")
