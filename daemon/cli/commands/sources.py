"""`formgrove sources`: list the sources that pass some filters, by id."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import click

from formgrove.daemon.answers.sources import ListedSource, SourceList
from formgrove.daemon.cli import output
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.filters import filters

_HEADER = ("id", "domain", "kind", "access", "language", "site", "template, or else page")


@click.command()
@filters
@with_asker
def sources(asker: Asker, as_json: bool, **wanted: Any) -> None:
    """List the sources that pass every filter, by id.

    Example: formgrove sources --domain 3 --kind structured --access url
    """
    parts = ask_sources(asker, **wanted)
    first = next(parts)
    parts = chain([first], parts)
    if as_json:
        found = chain.from_iterable(part.sources for part in parts)
        output.print_json_list("sources", found, next_cursor=None, generation=first.generation)
    elif first.sources:
        output.print_long_table((map(_row, part.sources) for part in parts), _HEADER)
    else:
        is_filtered = any(value is not None for value in wanted.values())
        click.echo("No source matches." if is_filtered else "No sources yet.")


def ask_sources(asker: Asker, **arguments: Any) -> Iterator[SourceList]:
    return asker.ask_in_parts(
        "/v1/sources", "sources.source_lists:list_sources", SourceList, **arguments
    )


def _row(s: ListedSource) -> output.Row:
    return s.id, str(s.domain or "-"), s.kind, s.access, s.language, s.site, s.url_template or s.url
