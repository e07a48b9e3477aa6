"""What the commands that edit domains share."""

import click

from formgrove.daemon.answers.domains import DomainDetail
from formgrove.daemon.answers.history import Edits
from formgrove.daemon.cli import output
from formgrove.daemon.client.http import Client

undo = click.option("--undo", is_flag=True, help="Take the edit back.")


def is_undone(client: Client, path: str, undo: bool, value: object, missing: str) -> bool:
    if undo:
        client.call("DELETE", path, Edits)
    elif value is None:
        raise click.UsageError(f"Give {missing}, or --undo.")
    return undo


def describe(domain: DomainDetail) -> None:
    click.echo(
        output.printable(f"Domain {domain.id}, {domain.label}, has {domain.size:,} sources.")
    )
