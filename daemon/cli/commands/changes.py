"""`formgrove changes`: print new, changed and removed assignments, as JSON lines."""

import sys

import click

from formgrove.daemon.answers.changes import ChangeList
from formgrove.daemon.cli import options
from formgrove.daemon.cli.output import printable_json
from formgrove.daemon.client.http import Client

_WAIT_SECONDS = 30


@click.command()
@click.option("--cursor", help="Start after the change that has this `cursor`, or at `now`.")
@click.option("--follow", is_flag=True, help="Keep printing changes as they happen.")
@options.daemon
def changes(client: Client, cursor: str | None, follow: bool) -> None:
    """Print new, changed and removed assignments, as JSON lines.

    Example: formgrove changes --cursor now --follow
    """
    more = True
    while more or follow:
        query = {"cursor": cursor, "wait": _WAIT_SECONDS * follow}
        found = client.call("GET", "/v1/changes", ChangeList, query)
        sys.stdout.buffer.writelines(printable_json(change) + b"\n" for change in found.changes)
        sys.stdout.flush()
        cursor, more = found.next_cursor, found.more
