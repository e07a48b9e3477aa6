"""The commands that list, replay and delete rejected records."""

import click

from formgrove.daemon.answers.operations import DeadLetterDetail, DeadLetterList, Deletion, Replay
from formgrove.daemon.cli import options
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import exit_if_json, print_table
from formgrove.daemon.cli.progress import Activity
from formgrove.daemon.cli.values import ID
from formgrove.daemon.client.http import Client
from formgrove.daemon.client.paging import joined

_LETTERS = "/v1/dead-letters"
_letter = click.argument("letter", type=ID, required=False, metavar="[ID]")


@click.command("dead-letters")
@_letter
@with_asker
def dead_letters(asker: Asker, letter: int | None) -> None:
    """List the rejected records with their causes, or show one.

    Example: formgrove dead-letters 12
    """
    if letter:
        query = "pages.dead_letters:dead_letter_detail"
        _print_letter(asker.ask(_LETTERS + "/{}", query, DeadLetterDetail, letter))
        return
    query = "pages.dead_letters:list_dead_letters"
    found = joined(asker.ask_in_parts(_LETTERS, query, DeadLetterList), "dead_letters")
    exit_if_json(found)
    print_table(
        ((d.id, d.received_at, d.inlet, d.position, d.reason) for d in found.dead_letters),
        header=("id", "received", "inlet", "position", "cause"),
        if_empty="No dead letters.",
    )
    if found.dropped:
        click.echo(f"{found.dropped:,} older one(s) were dropped to make room.")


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


def _print_letter(letter: DeadLetterDetail) -> None:
    exit_if_json(letter)
    facts = [
        ("received", letter.received_at),
        ("inlet", letter.inlet),
        ("position", letter.position),
        ("url", letter.url),
        ("cause", letter.reason),
        ("record", letter.record if letter.replayable else "not kept"),
    ]
    print_table(facts)
