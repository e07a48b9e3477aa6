"""What `formgrove demo` shows."""

import asyncio
import logging
from collections.abc import Iterable
from dataclasses import replace
from io import BytesIO
from itertools import islice

import click
import msgspec

from formgrove.daemon.cli import output
from formgrove.daemon.cli.tree_drawing import TreeDrawing
from formgrove.daemon.demo import SAMPLE_SITE, later_arrivals, sample_crawl, sample_topics
from formgrove.daemon.engine import Engine, in_background
from formgrove.daemon.errors import UserError
from formgrove.daemon.queries.domains import list_domains
from formgrove.daemon.queries.trees import site_tree
from formgrove.daemon.server import serving, stop_signal
from formgrove.daemon.settings import DEFAULT_PORT, Settings
from formgrove.streams import read_stream

_ARRIVED_AT_ONCE = 130
_SECONDS_BETWEEN_ARRIVALS = 4


async def give_tour(settings: Settings) -> None:
    logging.getLogger("formgrove").setLevel(logging.WARNING)
    stop = stop_signal()
    # A rebuild would take the new topic in before anyone saw it as drift.
    async with serving(replace(settings, auto_rebuild=False)) as (engine, url):
        records, later = sample_crawl(), later_arrivals()
        click.echo(
            f"Streaming in a sample crawl of {len(records)} pages. "
            "Formgrove generated them, and none of the sites is real.\n"
        )
        await _ingest(engine, records)
        notes = await asyncio.shield(await engine.rebuilder.rebuild())
        if notes.failures:
            raise UserError("; ".join(notes.failures))
        await _ingest(engine, islice(later, _ARRIVED_AT_ONCE))
        output.print_domains(await engine.store.read(list_domains))
        click.echo()
        TreeDrawing().print(await engine.store.read(site_tree, SAMPLE_SITE))
        elsewhere = f" --url {url}" if settings.port != DEFAULT_PORT else ""
        click.echo(
            f"\nServing at {url} until Ctrl-C. Open that address in a browser to explore.\n"
            f"The tree above is at {url}/#/sites/{SAMPLE_SITE}\n"
            "More sites keep arriving, some on a new topic. In another terminal, try:\n"
            f"  formgrove lookup {next(iter(sample_topics()))}{elsewhere}\n"
            f"  formgrove drift{elsewhere}\n"
            f"  formgrove rebuild{elsewhere}\n"
            f"  curl {url}/v1/domains"
        )

        async def keep_arriving() -> None:
            for record in later:
                await asyncio.sleep(_SECONDS_BETWEEN_ARRIVALS)
                await _ingest(engine, [record])

        async with in_background(keep_arriving):
            await stop.wait()


async def _ingest(engine: Engine, records: Iterable[dict[str, object]]) -> None:
    stream = BytesIO(msgspec.json.encode(list(records)))
    await engine.pipeline.ingest(list(read_stream(stream)), "file")
