"""`formgrove search`."""

from typing import get_args

import click

from formgrove.daemon.answers.search import SearchBy, SearchResults
from formgrove.daemon.answers.sources import NearSource
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import print_json, print_table, printable, where_it_belongs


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
    help="The most to show of each kind.",
)
@with_asker
def search(asker: Asker, words: tuple[str, ...], by: str, limit: int, as_json: bool) -> None:
    """Find sources, domains, sites, sections and pages by words or URL, or sources by meaning.

    Example: formgrove search departure date
    """
    query, how = (
        ("sources.search:search", {})
        if by == "words"
        else ("sources.nearest:search_by_meaning", {"by": by})
    )
    found = asker.ask("/v1/search", query, SearchResults, q=" ".join(words), limit=limit, **how)
    rows = [
        *([("page", found.page.url, found.page.state)] if found.page else []),
        *((f"domain {d.id}", d.label, f"{d.size:,} source(s)") for d in found.domains),
        *((f"topic {t.id}", t.label, f"{t.size:,} source(s)") for t in found.topics),
        *(("site", s.site, f"{s.pages:,} page(s)") for s in found.sites),
        *((f"source {s.id}", s.url, _about(s)) for s in found.sources),
        *((f"section {s.id}", s.label, s.site) for s in found.sections),
        *(("page", p.url, p.title) for p in found.pages),
    ]
    if as_json:
        print_json(found)
        return
    if missing := found.unstored:
        stored = f"has {missing.site_pages:,} stored page(s)"
        click.echo(printable(f"{missing.url} is not stored. Its site, {missing.site}, {stored}."))
    if rows:
        print_table(rows)
    elif not missing:
        click.echo("Nothing matches.")


def _about(source: NearSource) -> str:
    nearness = f"similarity {source.similarity:.2f}; " if source.similarity else ""
    return nearness + where_it_belongs(source)
