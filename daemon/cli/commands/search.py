"""The command that finds anything in a store."""

from typing import get_args

import click

from formgrove.daemon.answers.search import SearchBy, SearchResults
from formgrove.daemon.answers.sources import NearSource
from formgrove.daemon.cli import options
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import exit_if_json, print_table, say, where_it_belongs
from formgrove.daemon.cli.values import one_of


@click.command()
@click.argument("words", nargs=-1, required=True)
@click.option(
    "--by",
    type=one_of(*get_args(SearchBy)),
    default="words",
    show_default=True,
    help="Match every word, or find the sources nearest in meaning, in any language.",
)
@options.most("--limit", "The most to show of each kind.", default=20)
@with_asker
def search(asker: Asker, words: tuple[str, ...], by: str, limit: int) -> None:
    """Find sources, domains, sites, sections and pages by words or URL, or sources by meaning.

    Example: formgrove search departure date
    """
    query = "sources.search:search" if by == "words" else "sources.nearest:search_by_meaning"
    how = {} if by == "words" else {"by": by}
    found = asker.ask("/v1/search", query, SearchResults, q=" ".join(words), limit=limit, **how)
    exit_if_json(found)
    rows = [
        *([("page", found.page.url, found.page.state)] if found.page else []),
        *((f"domain {d.id}", d.label, f"{d.size:,} source(s)") for d in found.domains),
        *((f"topic {t.id}", t.label, f"{t.size:,} source(s)") for t in found.topics),
        *(("site", s.site, f"{s.pages:,} page(s)") for s in found.sites),
        *((f"source {s.id}", s.url, _about(s)) for s in found.sources),
        *((f"section {s.id}", s.label, s.site) for s in found.sections),
        *(("page", p.url, p.title) for p in found.pages),
    ]
    if missing := found.unstored:
        stored = f"has {missing.site_pages:,} stored page(s)"
        say(f"{missing.url} is not stored. Its site, {missing.site}, {stored}.")
    print_table(rows, if_empty="" if missing else "Nothing matches.")


def _about(source: NearSource) -> str:
    nearness = f"similarity {source.similarity:.2f}; " if source.similarity else ""
    return nearness + where_it_belongs(source)
