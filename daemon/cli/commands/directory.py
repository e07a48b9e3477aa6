"""`formgrove directory`: write the sources as a static web site."""

from pathlib import Path
from typing import Any

import click

from formgrove.daemon.answers.domains import TopicList
from formgrove.daemon.cli import options
from formgrove.daemon.cli.asker import Asker
from formgrove.daemon.cli.commands.sources import ask_sources
from formgrove.daemon.cli.config import outranks
from formgrove.daemon.cli.filters import filters
from formgrove.daemon.client.http import Client


@click.command()
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--title", default="Directory of databases", show_default=True, help="Its heading.")
@options.daemon
@options.data(help="Read this store, with no daemon.")
@filters
def directory(client: Client, data: Path | None, out: Path, title: str, **wanted: Any) -> None:
    """Write the tree of topics, with an entry for each source, as a site that needs no server.

    Example: formgrove directory site/ --seen-since 2025-01-01
    """
    from formgrove.daemon.directory.writing import entry_of, write_directory

    asker = Asker(client, data if outranks("data", "url") else None)
    topics = asker.ask("/v1/topics", "topics.domains:list_topics", TopicList).topics
    parts = ask_sources(asker, fields=True, **wanted)
    entries = [entry_of(source) for part in parts for source in part.sources]
    write_directory(out, title, topics, entries)
    click.echo(f"Wrote {len(entries):,} entries. Open {out / 'index.html'}.")
