"""`formgrove similar`: list the sources of other sites that are nearest to one in meaning."""

import click

from formgrove.daemon.answers.sources import SimilarSources
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import print_json, print_table


@click.command()
@click.argument("source_id", type=click.IntRange(1, 2**53), metavar="ID")
@click.option(
    "--limit", type=click.IntRange(1, 1000), default=10, show_default=True, help="The most to show."
)
@with_asker
def similar(asker: Asker, source_id: int, limit: int, as_json: bool) -> None:
    """List the sources of other sites that are nearest to one in meaning.

    Example: formgrove similar 41
    """
    path, query = "/v1/sources/{source_id}/similar", "sources.nearest:similar_sources"
    found = asker.ask(path, query, SimilarSources, source_id=source_id, limit=limit)
    if as_json:
        print_json(found)
    elif found.sources:
        rows = ((s.id, f"{s.similarity:.2f}", s.language, s.url) for s in found.sources)
        print_table(rows, header=("source", "similarity", "language", "page"))
    else:
        click.echo("None yet: this source, or every other site's, has no meaning so far.")
