"""`formgrove review`: list the sources that most need a person's pick."""

import click

from formgrove.daemon.answers.sources import ReviewQueue
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import nearness, print_json, printable, where_it_belongs


@click.command()
@click.option(
    "--limit", type=click.IntRange(1, 1000), default=20, show_default=True, help="The most to show."
)
@with_asker
def review(asker: Asker, limit: int, as_json: bool) -> None:
    """List the unassigned and the least certain sources, each with its three nearest domains.

    Example: formgrove review --limit 5
    """
    queue = asker.ask("/v1/review", "sources.review:review_queue", ReviewQueue, limit=limit)
    if as_json:
        print_json(queue)
        return
    for source in queue.sources:
        lines = [f"source {source.id}: {source.title} {source.url}", where_it_belongs(source)]
        lines += (f"near {nearness(domain)}" for domain in source.nearest_domains)
        click.echo("\n  ".join(map(printable, lines)))
    click.echo(
        f"{queue.unassigned:,} unassigned, and {queue.close_calls:,} close call(s)."
        + " Pick with `formgrove pin SOURCE DOMAIN`." * bool(queue.sources)
    )
