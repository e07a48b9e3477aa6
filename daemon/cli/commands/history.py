"""`formgrove history`."""

import click

from formgrove.daemon.answers.history import DomainHistory, SourceHistory
from formgrove.daemon.cli import options
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import print_json, print_table


@click.command()
@click.option("--domain", type=options.ID, metavar="ID", help="Only this domain's.")
@click.option(
    "--source", type=options.ID, metavar="ID", help="The domains that this source has been in."
)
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
        answer = asker.ask(path, "topics.history:source_history", SourceHistory, source_id=source)
        header = ("time", "generation", "cause", "state", "domain")
        rows = [(e.at, e.generation, e.cause, e.state, e.domain) for e in answer.events]
    else:
        answer = DomainHistory([], "")
        while answer.next_cursor is not None:
            query = {"domain": domain, "cursor": answer.next_cursor}
            part = asker.ask("/v1/history", "topics.history:domain_history", DomainHistory, **query)
            answer = DomainHistory(answer.events + part.events, part.next_cursor)
        header = ("time", "generation", "cause", "change", "label")
        rows = [(e.at, e.generation, e.cause, e.in_words, e.label) for e in answer.events]
    if as_json:
        print_json(answer)
    else:
        print_table(rows, header)
