"""What the commands that make edits share."""

import click

from formgrove.daemon.answers.assignments import Assignment
from formgrove.daemon.answers.domains import DomainDetail
from formgrove.daemon.answers.history import Edits
from formgrove.daemon.cli import output
from formgrove.daemon.client.http import Client
from formgrove.daemon.errors import UserError

undo = click.option("--undo", is_flag=True, help="Take the edit back.")


def is_undone(client: Client, path: str, undo: bool, value: object, missing: str) -> bool:
    if undo:
        client.call("DELETE", path, Edits)
    elif value is None:
        raise click.UsageError(f"Give {missing}, or --undo.")
    return undo


def source_id_of(client: Client, id_or_url: str) -> str:
    """Return an id as it is, and for a page's URL the id of its main source."""
    if id_or_url.isdecimal():
        return id_or_url
    if (source := client.call("GET", "/v1/pages", Assignment, {"url": id_or_url}).source) is None:
        raise UserError(f"{id_or_url} has no searchable form")
    return str(source)


def describe(domain: DomainDetail) -> None:
    click.echo(
        output.printable(f"Domain {domain.id}, {domain.label}, has {domain.size:,} sources.")
    )
