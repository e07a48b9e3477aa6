"""`formgrove cluster`: take in files and rebuild once, with no daemon."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from formgrove.daemon.answers.domains import DomainList
from formgrove.daemon.cli import options, output
from formgrove.daemon.cli.progress import Activity
from formgrove.daemon.errors import UserError
from formgrove.daemon.settings import Settings

if TYPE_CHECKING:
    from formgrove.daemon.cli.load import Load
    from formgrove.daemon.engine import Engine


@click.command()
@options.files
@options.fields
@options.data(required=True)
@options.engine
@options.as_json
def cluster(files: Sequence[Path], as_json: bool, **given: Any) -> None:
    """Take in files and rebuild once, with no daemon.

    Example: formgrove cluster crawl.jsonl.gz --data crawl-store --domains 8
    """
    import asyncio

    from formgrove.daemon.cli.load import Load

    logging.getLogger("formgrove").setLevel(logging.CRITICAL)
    load = Load(files, given["fields"])
    found = asyncio.run(_cluster(Settings(**given, auto_rebuild=False), load, quiet=as_json))
    if as_json:
        output.print_json(load.counts | {"domains": found.domains, "generation": found.generation})
    elif found.domains:
        output.print_domains(found)


async def _cluster(settings: Settings, load: "Load", quiet: bool) -> DomainList:
    import asyncio

    from formgrove.daemon.engine import running_engine
    from formgrove.daemon.queries.domains import list_domains

    async with running_engine(settings) as engine:
        with load.activity:
            batches = load.batches()
            while batch := await asyncio.to_thread(lambda: next(batches, None)):
                load.note(batch, await engine.pipeline.ingest(batch, "cluster"))
        if not quiet:
            load.print_account()
        load.require_a_readable_record()
        with Activity("Extracting stored pages again"):
            await engine.reextractor.catch_up()
        if engine.encoder.model:
            await _wait_for_meanings(engine)
        with Activity("Rebuilding") as activity:
            notes = await (await engine.rebuilder.rebuild(afresh=True))
            for remark in notes.remarks:
                activity.say(remark)
        if notes.failures:
            raise UserError("; ".join(notes.failures))
        return await engine.store.read(list_domains)


async def _wait_for_meanings(engine: "Engine") -> None:
    import asyncio

    from formgrove.daemon.store.state import read_state

    waiting = asyncio.create_task(engine.backlog.wait_until_encoded())
    with Activity("Encoding") as activity:
        while not (await asyncio.wait([waiting], timeout=0.2))[0]:
            if engine.encoder.state == "fetching":
                activity.detail = f"(fetching and preparing the model {engine.encoder.model})"
            else:
                left = (await engine.store.read(read_state)).meaning_backlog
                activity.detail = f"({left:,} sources to go)"
    await waiting
