"""`formgrove check`: verify a store."""

from itertools import islice
from pathlib import Path

import click

from formgrove.daemon.cli import options, output
from formgrove.daemon.cli.progress import Activity
from formgrove.daemon.errors import UserError

_MOST_FAULTS = 100


@click.command()
@options.data(required=True)
@options.as_json
def check(data: Path, as_json: bool) -> None:
    """Verify a store's file, records and counts, even while it is served. Exits with 1 on damage.

    Example: formgrove check --data crawl-store
    """
    from formgrove.daemon.upkeep.checking import check_store

    with Activity("Checking"):
        faults = list(islice(check_store(data), _MOST_FAULTS))
    if as_json:
        output.print_json({"ok": not faults, "problems": faults})
    else:
        click.echo("\n".join(map(output.printable, faults or [f"The store in {data} is sound."])))
    if faults:
        raise UserError("the store is damaged; stop its daemon, and run `formgrove recover`")
