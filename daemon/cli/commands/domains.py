"""The commands that show domains, and their history."""

import click

from formgrove.daemon.answers.domains import DomainDetail, DomainList, TopicList
from formgrove.daemon.answers.history import DomainHistory, SourceHistory
from formgrove.daemon.cli import output
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import exit_if_json, print_table
from formgrove.daemon.cli.values import ID
from formgrove.daemon.client.paging import joined


@click.command()
@click.option("--tree", is_flag=True, help="Draw every topic, above and below the domains too.")
@with_asker
def domains(asker: Asker, tree: bool) -> None:
    """List the domains, the largest first.

    Example: formgrove domains --tree --data crawl-store
    """
    if tree:
        topics = asker.ask("/v1/topics", "topics.domains:list_topics", TopicList)
        exit_if_json(topics)
        output.print_topics(topics)
    else:
        answer = asker.ask("/v1/domains", "topics.domains:list_domains", DomainList)
        exit_if_json(answer)
        output.print_domains(answer)


@click.command()
@click.argument("domain_id", type=ID, metavar="ID")
@with_asker
def domain(asker: Asker, domain_id: int) -> None:
    """Show a domain's or other topic's terms, common fields and typical sources.

    Example: formgrove domain 3
    """
    found = asker.ask("/v1/domains/{}", "topics.domains:domain_detail", DomainDetail, domain_id)
    exit_if_json(found)
    facts = [
        ("domain", f"{found.id}" + f" (successor of {domain_id})" * (found.id != domain_id)),
        ("label", found.label),
        ("within", found.parent),
        ("holds", ", ".join(map(str, found.children)) or None),
        ("sources", f"{found.size:,}"),
        ("languages", ", ".join(f"{code} {n:,}" for code, n in found.languages.items()) or None),
        ("terms", ", ".join(found.terms)),
        ("fields", ", ".join(found.field_labels)),
        *(("typical", f"{source.url} (source {source.id})") for source in found.typical_sources),
    ]
    print_table(facts)


@click.command()
@click.option("--domain", type=ID, metavar="ID", help="Only this domain's.")
@click.option("--source", type=ID, metavar="ID", help="The domains that this source has been in.")
@with_asker
def history(asker: Asker, domain: int | None, source: int | None) -> None:
    """List the births, ends, splits and merges of domains, or one source's moves.

    Example: formgrove history --source 41
    """
    if domain and source:
        raise click.UsageError("Give --domain or --source, not both.")
    if source:
        query = "topics.history:source_history"
        moves = asker.ask("/v1/sources/{}/history", query, SourceHistory, source)
        exit_if_json(moves)
        header = ("time", "generation", "cause", "state", "domain")
        print_table(
            ((e.at, e.generation, e.cause, e.state, e.domain) for e in moves.events), header
        )
    else:
        query = "topics.history:domain_history"
        found = joined(
            asker.ask_in_parts("/v1/history", query, DomainHistory, domain=domain), "events"
        )
        exit_if_json(found)
        header = ("time", "generation", "cause", "change", "label")
        print_table(
            ((e.at, e.generation, e.cause, e.in_words, e.label) for e in found.events), header
        )
