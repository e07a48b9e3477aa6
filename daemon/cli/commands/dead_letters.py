"""`formgrove dead-letters`: list the rejected records with their causes, or show one."""

import click

from formgrove.daemon.answers.operations import DeadLetterDetail, DeadLetterList, Deletion, Replay
from formgrove.daemon.cli import options, output
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.progress import Activity
from formgrove.daemon.client.http import Client

_LETTERS = "/v1/dead-letters"
_letter = click.argument("letter", type=click.IntRange(1, 2**53), required=False, metavar="[ID]")


@click.command("dead-letters")
@_letter
@with_asker
def dead_letters(asker: Asker, letter: int | None, as_json: bool) -> None:
    """List the rejected records with their causes, or show one.

    Example: formgrove dead-letters 12
    """
    if letter:
        query = "pages.dead_letters:dead_letter_detail"
        detail = asker.ask(_LETTERS + "/{id}", query, DeadLetterDetail, id=letter)
        (output.print_json if as_json else _print_letter)(detail)
        return
    query = "pages.dead_letters:list_dead_letters"
    found = asker.ask(_LETTERS, query, DeadLetterList, limit=1000)
    while found.next_cursor:
        more = asker.ask(_LETTERS, query, DeadLetterList, cursor=found.next_cursor, limit=1000)
        found.dead_letters += more.dead_letters
        found.next_cursor = more.next_cursor
    (output.print_json if as_json else _print_letters)(found)


@click.command("replay-dead-letters")
@_letter
@options.daemon
def replay(client: Client, letter: int | None) -> None:
    """Take one dead letter in again, or all. Those that are rejected again stay.

    Example: formgrove replay-dead-letters 12
    """
    with Activity("Replaying"):
        account = client.call("POST", f"{_path_of(letter)}/replay", Replay)
    click.echo(f"{account.accepted:,} accepted, {account.rejected:,} still rejected")


@click.command("clear-dead-letters")
@_letter
@options.daemon
def clear(client: Client, letter: int | None) -> None:
    """Delete one dead letter, or all.

    Example: formgrove clear-dead-letters 12
    """
    cleared = client.call("DELETE", _path_of(letter), Deletion).deleted
    click.echo(f"Cleared {cleared:,} dead letter(s).")


def _path_of(letter: int | None) -> str:
    return f"{_LETTERS}/{letter}" if letter else _LETTERS


def _print_letters(found: DeadLetterList) -> None:
    if found.dead_letters:
        output.print_table(
            ((d.id, d.received_at, d.inlet, d.position, d.reason) for d in found.dead_letters),
            header=("id", "received", "inlet", "position", "cause"),
        )
    else:
        click.echo("No dead letters.")
    if found.dropped:
        click.echo(f"{found.dropped:,} older one(s) were dropped to make room.")


def _print_letter(letter: DeadLetterDetail) -> None:
    output.print_table(
        [
            ("received", letter.received_at),
            ("inlet", letter.inlet),
            ("position", letter.position),
            ("url", letter.url),
            ("cause", letter.reason),
            ("record", letter.record if letter.replayable else "not kept"),
        ]
    )
