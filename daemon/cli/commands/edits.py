"""`formgrove edits`: list the operator's edits."""

import click

from formgrove.daemon.answers.history import Declaration, Edits, Merge, Name, Pin
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import print_json, print_table


@click.command()
@with_asker
def edits(asker: Asker, as_json: bool) -> None:
    """List the names, pins, merges, declarations, rejections and blocks, and say which are dormant.

    Example: formgrove edits
    """
    found = asker.ask("/v1/edits", "topics.history:list_edits", Edits)
    rows = [
        *(("name", f"domain {e.domain} is {e.name}{_state(e)}") for e in found.names),
        *(("pin", f"source {e.source} to domain {e.domain}{_state(e)}") for e in found.pins),
        *(("merge", f"domain {e.domain} into {e.into}{_state(e)}") for e in found.merges),
        *(("declare", f"domain {e.domain} from {_declared_from(e)}") for e in found.declared),
        *(("reject", f"source {e.source} ({e.action or e.site})") for e in found.rejected),
        *(("block", e.site) for e in found.blocked),
    ]
    if as_json:
        print_json(found)
    elif rows:
        print_table(rows)
    else:
        click.echo("No edits.")


def _state(edit: Name | Pin | Merge) -> str:
    return " (dormant, until its sources are back or together again)" if edit.dormant else ""


def _declared_from(declared: Declaration) -> str:
    return " ".join([*([f'"{declared.topic}"'] if declared.topic else []), *declared.examples])
