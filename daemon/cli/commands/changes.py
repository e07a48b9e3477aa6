"""`formgrove changes`: print new, changed and removed pages or sources, as JSON lines."""

import click

from formgrove.daemon.answers.changes import ChangeList, SourceChangeList
from formgrove.daemon.cli import options
from formgrove.daemon.cli.output import print_json_lines
from formgrove.daemon.client.http import Client
from formgrove.daemon.client.paging import changes_in_parts


@click.command()
@click.option("--sources", is_flag=True, help="Follow sources in place of pages.")
@click.option("--cursor", help="Start after the change that has this `cursor`, or at `now`.")
@click.option("--follow", is_flag=True, help="Keep printing changes as they happen.")
@options.daemon
def changes(client: Client, sources: bool, cursor: str | None, follow: bool) -> None:
    """Print new, changed and removed assignments of pages, or sources, as JSON lines.

    Example: formgrove changes --sources --cursor now --follow
    """
    for part in (
        changes_in_parts(client, SourceChangeList, cursor, follow)
        if sources
        else changes_in_parts(client, ChangeList, cursor, follow)
    ):
        print_json_lines(part.changes)
