"""`formgrove status`: show what the store holds, and anything that is wrong."""

import click

from formgrove.daemon.answers.operations import StoreStatus
from formgrove.daemon.cli import output
from formgrove.daemon.cli.asker import Asker, with_asker


@click.command()
@with_asker
def status(asker: Asker, as_json: bool) -> None:
    """Show what the store holds, and anything that is wrong.

    Example: formgrove status --json
    """
    answer = asker.ask("/v1/status", "status:store_status", StoreStatus)
    if asker.data:
        from formgrove.daemon.store.file.damage import QUICK_LOOK_SECONDS, look_for_damage

        answer.problems += filter(None, [look_for_damage(asker.data, QUICK_LOOK_SECONDS)])
    (output.print_json if as_json else output.print_status)(answer)
