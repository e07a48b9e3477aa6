"""What `formgrove demo` shows."""

import asyncio
import logging
from io import BytesIO

import click
import msgspec

from formgrove.daemon.cli import output
from formgrove.daemon.cli.tree_drawing import TreeDrawing
from formgrove.daemon.demo import SAMPLE_SITE, sample_crawl, sample_topics
from formgrove.daemon.errors import UserError
from formgrove.daemon.queries.domains import list_domains
from formgrove.daemon.queries.trees import site_tree
from formgrove.daemon.server import serving, stop_signal
from formgrove.daemon.settings import DEFAULT_PORT, Settings
from formgrove.streams import read_stream


async def give_tour(settings: Settings) -> None:
    logging.getLogger("formgrove").setLevel(logging.WARNING)
    stop = stop_signal()
    async with serving(settings) as (engine, url):
        records = list(read_stream(BytesIO(msgspec.json.encode(sample_crawl()))))
        click.echo(
            f"Streaming in a sample crawl of {len(records)} pages. "
            "Formgrove generated them, and none of the sites is real.\n"
        )
        await engine.pipeline.ingest(records, "file")
        notes = await asyncio.shield(await engine.rebuilder.rebuild())
        if notes.failures:
            raise UserError("; ".join(notes.failures))
        output.print_domains(await engine.store.read(list_domains))
        click.echo()
        TreeDrawing().print(await engine.store.read(site_tree, SAMPLE_SITE))
        elsewhere = f" --url {url}" if settings.port != DEFAULT_PORT else ""
        click.echo(
            f"\nServing at {url} until Ctrl-C. In another terminal, try:\n"
            f"  formgrove lookup {next(iter(sample_topics()))}{elsewhere}\n"
            f"  curl {url}/v1/domains"
        )
        await stop.wait()
