"""`formgrove query`: turn one query into a request for each of a domain's sources."""

from collections.abc import Sequence
from pathlib import Path

import click

from formgrove.daemon.answers.attributes import QueryRequests, SourceRequest
from formgrove.daemon.cli import options
from formgrove.daemon.cli.asker import Asker
from formgrove.daemon.cli.config import outranks
from formgrove.daemon.cli.output import print_json, printable
from formgrove.daemon.client.http import Client

_SOURCES_AT_ONCE = 500


@click.command()
@click.argument("pairs", nargs=-1, required=True, metavar="KEY=VALUE...")
@click.option("--domain", type=options.ID, required=True, metavar="ID", help="The domain to ask.")
@options.daemon
@options.data(help="Read this store, with no daemon.")
@options.as_json
def query(
    client: Client, data: Path | None, pairs: Sequence[str], domain: int, as_json: bool
) -> None:
    """Show each source's request for a query, or why it has none. Nothing is sent.

    A KEY is the id, name or a label of an attribute that `formgrove fields` lists. `keywords`
    reaches every source that has a box for words.

    Example: formgrove query --domain 3 author=Austen
    """
    path, values = f"/v1/domains/{domain}/queries", _values_of(pairs)

    def ask(cursor: str | None) -> QueryRequests:
        part = {"cursor": cursor, "limit": _SOURCES_AT_ONCE}
        if data and outranks("data", "url"):
            asked = {"domain_id": domain, "values": values, **part}
            return Asker(client, data).ask(
                path, "topics.requests:domain_requests", QueryRequests, **asked
            )
        return client.call("POST", path, QueryRequests, part, {"values": values})

    found = ask(None)
    while found.next_cursor:
        more = ask(found.next_cursor)
        found.requests += more.requests
        found.skipped += more.skipped
        found.next_cursor = more.next_cursor
    if as_json:
        print_json(found)
        return
    for request in found.requests:
        click.echo("\n  ".join(map(printable, _lines_of(request))))
    for skipped in found.skipped:
        click.echo(printable(f"source {skipped.source} ({skipped.site}) can't: {skipped.reason}"))
    total = len(found.requests) + len(found.skipped)
    click.echo(f"{len(found.requests):,} of {total:,} source(s) can take the query.")


def _values_of(pairs: Sequence[str]) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not (key and equals):
            raise click.UsageError(f"{pair!a} is not KEY=VALUE; quote a value that has spaces.")
        if any("\ud800" <= character <= "\udfff" for character in pair):
            raise click.UsageError(f"{pair!a} is not UTF-8.")
        values.setdefault(key, []).append(value)
    return values


def _lines_of(request: SourceRequest) -> list[str]:
    lines = [f"source {request.source} ({request.site}){', loosely' * (not request.exact)}"]
    if request.access == "session":
        taken = f", and take {', '.join(request.refresh)} from it" * bool(request.refresh)
        lines.append(f"first load {request.page}{taken}")
    lines.append(f"{request.method} {request.url}")
    if request.method == "POST":
        lines.append(request.curl)
    return lines + [f"note: {note}" for note in request.notes]
