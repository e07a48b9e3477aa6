"""Commands that take crawl files."""

import logging
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from formgrove.daemon.answers import DomainList, Health, Result
from formgrove.daemon.cli import options, output
from formgrove.daemon.cli.client import Client
from formgrove.daemon.cli.progress import Activity
from formgrove.daemon.errors import UserError
from formgrove.daemon.settings import Settings

if TYPE_CHECKING:
    from formgrove.daemon.cli.load import Load
    from formgrove.daemon.engine import Engine
    from formgrove.streams import Record

_files = click.argument(
    "files", nargs=-1, metavar="FILE...", type=click.Path(allow_dash=True, path_type=Path)
)


@click.command()
@_files
@options.fields
@options.daemon
@options.as_json
def feed(
    files: Sequence[Path], fields: Mapping[str, str] | None, client: Client, as_json: bool
) -> None:
    """Send files, folders or standard input to a running daemon.

    Example: formgrove feed crawl.warc.gz more-pages.jsonl
    """
    from formgrove.daemon.cli.load import Load
    from formgrove.daemon.cli.sending import send_overlapped

    load = Load(files, fields)
    client.call("GET", "/healthz", Health)
    with load.activity:
        for batch, results in send_overlapped(load.batches(), partial(_send, client, load)):
            load.note(batch, results)
    if as_json:
        output.print_json(load.counts)
    else:
        load.print_account()
    load.require_a_readable_record()


@click.command()
@_files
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


def _send(client: Client, load: "Load", batch: Sequence["Record"]) -> list[Result]:
    from formgrove.streams import CrawlRecord, to_native

    body = b"".join(to_native(record) for record in batch if isinstance(record, CrawlRecord))
    answers = iter(client.post_pages(body, load.activity.say) if body else [])
    return [
        next(answers)
        if isinstance(record, CrawlRecord)
        else Result(url=record.url, status="rejected", reason=record.reason)
        for record in batch
    ]


async def _cluster(settings: Settings, load: "Load", quiet: bool) -> DomainList:
    import asyncio

    from formgrove.daemon.engine import running_engine
    from formgrove.daemon.queries.domains import list_domains

    async with running_engine(settings) as engine:
        with load.activity:
            batches = load.batches()
            while batch := await asyncio.to_thread(lambda: next(batches, None)):
                load.note(batch, await engine.pipeline.ingest(batch, "file"))
        if not quiet:
            load.print_account()
        load.require_a_readable_record()
        if engine.encoder.model:
            await _wait_for_meanings(engine)
        with Activity("Rebuilding") as activity:
            notes = await (await engine.rebuilder.rebuild())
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


COMMANDS = (feed, cluster)
