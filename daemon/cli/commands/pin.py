"""`formgrove pin`: hold a source, given by its id or a page's URL, in a domain."""

import re

import click

from formgrove.daemon.answers.domains import DomainDetail
from formgrove.daemon.answers.history import Edits
from formgrove.daemon.cli import editing, options
from formgrove.daemon.client.http import Client


@click.command()
@click.argument("source")
@click.argument("domain", type=options.ID, required=False, metavar="DOMAIN")
@editing.undo
@options.daemon
def pin(client: Client, source: str, domain: int | None, undo: bool) -> None:
    """Hold a source, given by its id or a page's URL, in a domain.

    Give several ids with commas between.

    Example: formgrove pin https://example.org/search 3
    """
    if re.fullmatch(r"\d+(,\d+)+", source, re.ASCII):
        _pin_several(client, [*map(int, source.split(","))], domain, undo)
        return
    source = editing.source_id_of(client, source)
    path = f"/v1/sources/{source}/pin"
    if editing.is_undone(client, path, undo, domain, "DOMAIN"):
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
