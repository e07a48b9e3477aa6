"""`formgrove search`."""

from typing import get_args

import click

from formgrove.daemon.answers.search import SearchBy, SearchResults
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import print_json, print_table, where_it_belongs


@click.command()
@click.argument("words", nargs=-1, required=True)
@click.option(
    "--by",
    type=click.Choice(get_args(SearchBy), case_sensitive=False),
    default="words",
    show_default=True,
    help="Match every word, or find the sources nearest in meaning, in any language.",
)
@click.option(
    "--limit",
    type=click.IntRange(1, 1000),
    default=20,
    show_default=True,
    help="The most domains, sites and sources to show, of each.",
)
@with_asker
def search(asker: Asker, words: tuple[str, ...], by: str, limit: int, as_json: bool) -> None:
    """Find sources, domains and sites by words or by meaning, or a page by its URL.

    Example: formgrove search departure date
    """
    query, how = (
        ("search:search", {}) if by == "words" else ("nearest:search_by_meaning", {"by": by})
    )
    found = asker.ask("/v1/search", query, SearchResults, q=" ".join(words), limit=limit, **how)
    rows = [
        *([("page", found.page.url, found.page.state)] if found.page else []),
        *((f"domain {d.id}", d.label, f"{d.size:,} source(s)") for d in found.domains),
        *(("site", s.site, f"{s.pages:,} page(s)") for s in found.sites),
        *((f"source {s.id}", s.url, where_it_belongs(s)) for s in found.sources),
    ]
    if as_json:
        print_json(found)
    elif rows:
        print_table(rows)
    else:
        click.echo("Nothing matches.")
