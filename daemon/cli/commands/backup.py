"""`formgrove backup`."""

from pathlib import Path

import click

from formgrove.daemon.cli import options, output
from formgrove.daemon.cli.progress import Activity


@click.command()
@click.argument("target", type=click.Path(path_type=Path), metavar="NEW_DIR")
@options.data(required=True)
def backup(target: Path, data: Path) -> None:
    """Copy a store, even while it is served, to a new folder that --data can open.

    Example: formgrove backup backups/monday --data crawl-store
    """
    from formgrove.daemon.upkeep.backup import back_up

    with Activity("Copying"):
        size = back_up(data, target)
    click.echo(output.printable(f"Copied the store to {target} ({size / 1e6:,.1f} MB)."))
