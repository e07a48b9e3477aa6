"""`formgrove edits`: list the names, pins, merges and declared domains that are in force."""

import click

from formgrove.daemon.answers.history import Declaration, Edits
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import print_json, print_table


@click.command()
@with_asker
def edits(asker: Asker, as_json: bool) -> None:
    """List the names, pins, merges and declared domains that are in force.

    Example: formgrove edits
    """
    found = asker.ask("/v1/edits", "history:list_edits", Edits)
    rows = [
        *(("name", f"domain {e.domain} is {e.name}") for e in found.names),
        *(("pin", f"source {e.source} to domain {e.domain}") for e in found.pins),
        *(("merge", f"domain {e.domain} into {e.into}") for e in found.merges),
        *(("declare", f"domain {e.domain} from {_declared_from(e)}") for e in found.declared),
    ]
    if as_json:
        print_json(found)
    elif rows:
        print_table(rows)
    else:
        click.echo("No edits.")


def _declared_from(declared: Declaration) -> str:
    return " ".join([*([f'"{declared.topic}"'] if declared.topic else []), *declared.examples])
