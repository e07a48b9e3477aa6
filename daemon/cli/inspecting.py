"""Commands that look closely at one domain or source, and at how it came to be."""

import click

from formgrove.daemon.answers import (
    Declaration,
    DomainDetail,
    DomainHistory,
    Edits,
    SourceDetail,
    SourceHistory,
)
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import print_json, print_table, where_it_belongs

_ID = click.IntRange(1, 2**53)
_OPTIONS_SHOWN = 5


@click.command()
@click.argument("domain_id", type=_ID, metavar="ID")
@with_asker
def domain(asker: Asker, domain_id: int, as_json: bool) -> None:
    """Show a domain's terms, common fields and typical sources.

    Example: formgrove domain 3
    """
    found = asker.ask(
        "/v1/domains/{domain_id}", "domains:domain_detail", DomainDetail, domain_id=domain_id
    )
    if as_json:
        print_json(found)
        return
    print_table(
        [
            ("domain", f"{found.id}" + f" (successor of {domain_id})" * (found.id != domain_id)),
            ("label", found.label),
            ("sources", f"{found.size:,}"),
            (
                "languages",
                ", ".join(f"{code} {n:,}" for code, n in found.languages.items()) or None,
            ),
            ("terms", ", ".join(found.terms)),
            ("fields", ", ".join(found.field_labels)),
            *(
                ("typical", f"{source.url} (source {source.id})")
                for source in found.typical_sources
            ),
        ]
    )


@click.command()
@click.argument("source_id", type=_ID, metavar="ID")
@with_asker
def source(asker: Asker, source_id: int, as_json: bool) -> None:
    """Show a source's domain, and the form by which to query it.

    Example: formgrove source 41
    """
    found = asker.ask(
        "/v1/sources/{source_id}", "sources:source_detail", SourceDetail, source_id=source_id
    )
    if as_json:
        print_json(found)
        return
    print_table(
        [
            (f"source {found.id}", where_it_belongs(found)),
            ("page", found.url + f", one of {found.page_count:,}" * (found.page_count > 1)),
            ("language", found.language),
            *(("most like", f"source {member}") for member in found.nearest_members),
            ("form", f"{found.method.upper()} {found.action}"),
        ]
    )
    click.echo()
    rows = (
        (f.name, f.type, f.label, ", ".join(o.text for o in f.options[:_OPTIONS_SHOWN]) or f.value)
        for f in found.fields
    )
    print_table(rows, header=("field", "type", "label", "first options, or value"))


@click.command()
@click.option("--domain", type=_ID, metavar="ID", help="Only this domain's.")
@click.option("--source", type=_ID, metavar="ID", help="The domains that this source has been in.")
@with_asker
def history(asker: Asker, domain: int | None, source: int | None, as_json: bool) -> None:
    """List the births, ends, splits and merges of domains, or one source's moves.

    Example: formgrove history --source 41
    """
    if domain and source:
        raise click.UsageError("Give --domain or --source, not both.")
    answer: SourceHistory | DomainHistory
    rows: list[tuple[object, ...]]
    if source:
        path = "/v1/sources/{source_id}/history"
        answer = asker.ask(path, "history:source_history", SourceHistory, source_id=source)
        header = ("time", "generation", "cause", "state", "domain")
        rows = [(e.at, e.generation, e.cause, e.state, e.domain) for e in answer.events]
    else:
        answer = DomainHistory([], "")
        while answer.next_cursor is not None:
            query = {"domain": domain, "cursor": answer.next_cursor}
            part = asker.ask("/v1/history", "history:domain_history", DomainHistory, **query)
            answer = DomainHistory(answer.events + part.events, part.next_cursor)
        header = ("time", "generation", "cause", "change", "label")
        rows = [(e.at, e.generation, e.cause, e.in_words, e.label) for e in answer.events]
    if as_json:
        print_json(answer)
    else:
        print_table(rows, header)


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


COMMANDS = (domain, source, history, edits)
