"""The commands that list a domain's attributes, and turn a query over them into requests."""

from collections.abc import Sequence

import click

from formgrove.daemon.answers.attributes import AttributeList, QueryRequests, SourceRequest
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import exit_if_json, print_table, printable, say
from formgrove.daemon.cli.values import ID
from formgrove.daemon.client.paging import in_parts, joined

_TEXTS_SHOWN = 3
_LONGEST_SHOWN = 30


@click.command()
@click.argument("domain_id", type=ID, required=False, metavar="DOMAIN")
@click.option("--domain", type=ID, metavar="ID", help="Another way to give DOMAIN.")
@with_asker
def fields(asker: Asker, domain_id: int | None, domain: int | None) -> None:
    """List a domain's attributes: what its sources' fields have in common.

    Example: formgrove fields 3
    """
    if len(given := {domain_id, domain} - {None}) != 1:
        raise click.UsageError("Give one domain's id; `formgrove domains` lists them.")
    query = "topics.attributes:domain_attributes"
    found = asker.ask("/v1/domains/{}/fields", query, AttributeList, given.pop())
    exit_if_json(found)
    print_table(
        ((a.id, a.sources, a.name, _some(a.labels), _some(a.values)) for a in found.attributes),
        header=("id", "sources", "attribute", "labels", "common values"),
        if_empty=f"Domain {found.domain} has no attributes yet. A rebuild looks for them.",
    )
    if found.attributes and found.estimated:
        click.echo("The counts are estimated from a sample of the domain's sources.")


def _some(texts: list[str]) -> str:
    cut = (t[:_LONGEST_SHOWN] + "…" * (len(t) > _LONGEST_SHOWN) for t in texts[:_TEXTS_SHOWN])
    return " | ".join(cut)


@click.command()
@click.argument("pairs", nargs=-1, required=True, metavar="KEY=VALUE...")
@click.option("--domain", type=ID, required=True, metavar="ID", help="The domain to ask.")
@with_asker
def query(asker: Asker, pairs: Sequence[str], domain: int) -> None:
    """Show each source's request for a query, or why it has none. Nothing is sent.

    A KEY is the id, name or a label of an attribute that `formgrove fields` lists. `keywords`
    reaches every source that has a box for words.

    Example: formgrove query --domain 3 author=Austen
    """
    path, values = f"/v1/domains/{domain}/queries", _values_of(pairs)

    def ask(**part: object) -> QueryRequests:
        if asker.data:
            requests = "topics.requests:domain_requests"
            return asker.ask(path, requests, QueryRequests, domain, values=values, **part)
        return asker.client.call("POST", path, QueryRequests, part, {"values": values})

    found = joined(in_parts(ask), "requests", "skipped")
    exit_if_json(found)
    for request in found.requests:
        click.echo("\n  ".join(map(printable, _lines_of(request))))
    for skipped in found.skipped:
        say(f"source {skipped.source} ({skipped.site}) can't: {skipped.reason}")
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
