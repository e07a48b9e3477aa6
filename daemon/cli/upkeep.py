"""Commands that look after a store: deleting, dead letters and backups."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

import click

from formgrove.daemon.answers import DeadLetterDetail, DeadLetterList, Deletion, Replay
from formgrove.daemon.cli import options, output
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.client import Client
from formgrove.daemon.cli.progress import Activity

_LETTERS = "/v1/dead-letters"
_letter = click.argument("letter", type=click.IntRange(1, 2**53), required=False, metavar="[ID]")


@click.command()
@click.argument("pages", nargs=-1, metavar="[URL]...")
@click.option("--site", "sites", multiple=True, metavar="SITE", help="Delete all of its pages.")
@options.daemon
def delete(client: Client, pages: Sequence[str], sites: Sequence[str]) -> None:
    """Delete pages or whole sites. Only a newer fetch brings a page back.

    Example: formgrove delete --site spam.example
    """
    if not pages and not sites:
        raise click.UsageError("Give a page's URL, or --site.")
    for url in pages:
        client.call("DELETE", "/v1/pages", Deletion, {"url": url})
        click.echo(output.printable(f"Deleted {url}"))
    for site in sites:
        path = f"/v1/sites/{quote(site, safe='', errors='surrogateescape')}"
        with Activity("Deleting"):
            deleted = client.call("DELETE", path, Deletion).deleted
        click.echo(output.printable(f"Deleted {deleted:,} page(s) of {site}"))


@click.command("dead-letters")
@_letter
@with_asker
def dead_letters(asker: Asker, letter: int | None, as_json: bool) -> None:
    """List the rejected records with their causes, or show one.

    Example: formgrove dead-letters 12
    """
    if letter:
        query = "dead_letters:dead_letter_detail"
        detail = asker.ask(_LETTERS + "/{id}", query, DeadLetterDetail, id=letter)
        (output.print_json if as_json else _print_letter)(detail)
        return
    query = "dead_letters:list_dead_letters"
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


@click.command()
@click.argument("target", type=click.Path(path_type=Path), metavar="NEW_DIR")
@options.data(required=True)
def backup(target: Path, data: Path) -> None:
    """Copy a store, even while it is served, to a new folder that --data can open.

    Example: formgrove backup backups/monday --data crawl-store
    """
    from formgrove.daemon.store.backup import back_up

    with Activity("Copying"):
        size = back_up(data, target)
    click.echo(output.printable(f"Copied the store to {target} ({size / 1e6:,.1f} MB)."))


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


COMMANDS = (delete, dead_letters, replay, clear, backup)
