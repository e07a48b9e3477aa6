"""What `formgrove demo` shows."""

import asyncio
import logging
from collections.abc import Iterable
from dataclasses import replace
from io import BytesIO
from itertools import islice

import click
import msgspec

from formgrove.daemon.answers.domains import DomainList
from formgrove.daemon.cli import output
from formgrove.daemon.cli.tree_drawing import TreeDrawing
from formgrove.daemon.demo import (
    SAMPLE_SITE,
    later_arrivals,
    sample_crawl,
    sample_topics,
    translated_crawl,
)
from formgrove.daemon.engine import Engine
from formgrove.daemon.errors import UserError
from formgrove.daemon.meaning.encoder_process import EncoderProcess
from formgrove.daemon.processes.loops import in_background, stop_signal
from formgrove.daemon.queries.sites.trees import site_tree
from formgrove.daemon.queries.topics.domains import list_domains
from formgrove.daemon.server import serving
from formgrove.daemon.settings import DEFAULT_PORT, Settings
from formgrove.daemon.store.pages.crawls import set_target
from formgrove.streams import read_stream

_CRAWL, _TARGET = "sample", "books"
_ARRIVED_AT_ONCE = 130
_SECONDS_BETWEEN_ARRIVALS = 4
_POLL_SECONDS = 0.1


async def give_tour(settings: Settings) -> None:
    logging.getLogger("formgrove").setLevel(logging.WARNING)
    stop = stop_signal()
    # A rebuild would take the new topic in before anyone saw it as drift.
    async with serving(replace(settings, auto_rebuild=False)) as (engine, url):
        # Ctrl-C ends it at any point, even while the model is being fetched.
        tasks = [asyncio.create_task(_tour(engine, url)), asyncio.create_task(stop.wait())]
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        for task in done:
            task.result()


async def _tour(engine: Engine, url: str) -> None:
    click.echo(
        "Streaming in a sample crawl. Formgrove generated it, and none of the sites is real."
    )
    await _ingest(engine, sample_crawl())
    if by_meaning := await _wait_for_model(engine.encoder):
        click.echo(
            "Grouping its sites by meaning. They are in English, German, Spanish and French.\n"
        )
        await _ingest(engine, translated_crawl())
    else:
        cause = "No model could be had" if engine.encoder.model else "There is no model"
        click.echo(f"{cause}, so sites are grouped by words, and only the English ones are used.\n")
    notes = await asyncio.shield(await engine.rebuilder.rebuild())
    if notes.failures:
        raise UserError("; ".join(notes.failures))
    _print_domains(await engine.store.read(list_domains))
    click.echo()
    TreeDrawing().print(await engine.store.read(site_tree, SAMPLE_SITE))

    await engine.store.write(set_target, _CRAWL, _TARGET)
    later = (record | {"crawl": _CRAWL} for record in later_arrivals(translated=by_meaning))
    await _ingest(engine, islice(later, _ARRIVED_AT_ONCE))
    elsewhere = f" --url {url}" if engine.settings.port != DEFAULT_PORT else ""
    click.echo(
        f"\nServing at {url} until Ctrl-C. Open that address in a browser to explore.\n"
        f"The tree above is at {url}/#/sites/{SAMPLE_SITE}\n"
        f"The crawl {_CRAWL} seeks {_TARGET}. It goes on, and strays into a new topic.\n"
        "In another terminal, try:\n"
        f"  formgrove lookup {next(iter(sample_topics()))}{elsewhere}\n"
        f"  formgrove crawls{elsewhere}\n"
        f"  formgrove drift{elsewhere}\n"
        f"  formgrove rebuild{elsewhere}\n"
        f"  curl {url}/v1/domains"
    )

    async def keep_arriving() -> None:
        for record in later:
            await asyncio.sleep(_SECONDS_BETWEEN_ARRIVALS)
            await _ingest(engine, [record])

    async with in_background(keep_arriving):
        await asyncio.Event().wait()


async def _wait_for_model(encoder: EncoderProcess) -> bool:
    """Say what is being waited for, and return whether the model is ready."""
    waits = {
        "starting": f"Waiting for the model {encoder.model} to load.",
        "fetching": f"Fetching and preparing the model {encoder.model}. This is done once, and "
        "can take minutes. `formgrove demo --model none` does without it.",
    }
    while (state := encoder.state) in waits:
        click.echo(waits[state])
        while encoder.state == state:
            await asyncio.sleep(_POLL_SECONDS)
    return state == "ready"


def _print_domains(answer: DomainList) -> None:
    output.print_table(
        (
            (d.id, d.size, d.label, ", ".join(f"{code} {n}" for code, n in d.languages.items()))
            for d in answer.domains
        ),
        header=("id", "sources", "label", "languages"),
    )
    if answer.unassigned:
        click.echo(f"{answer.unassigned:,} source(s) fit no domain.")


async def _ingest(engine: Engine, records: Iterable[dict[str, object]]) -> None:
    stream = BytesIO(msgspec.json.encode(list(records)))
    await engine.pipeline.ingest(list(read_stream(stream)), "file")
