"""The commands that read crawl records from files or standard input."""

import logging
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from formgrove.daemon.answers.assignments import Result
from formgrove.daemon.answers.domains import TopicList
from formgrove.daemon.answers.operations import Health
from formgrove.daemon.cli import options, output
from formgrove.daemon.cli.asker import Asker, with_asker
from formgrove.daemon.cli.output import Row, print_json, wants_json
from formgrove.daemon.cli.progress import Activity, RebuildProgress
from formgrove.daemon.client.http import Client
from formgrove.daemon.errors import UserError
from formgrove.daemon.settings import Settings

if TYPE_CHECKING:
    from formgrove.daemon.cli.load import Load
    from formgrove.streams import Record

_HEADER = ("page", "source", "where it belongs")


@click.command()
@options.files
@options.fields
@options.crawl
@options.daemon
@options.as_json
def feed(
    files: Sequence[Path], fields: Mapping[str, str] | None, crawl: str | None, client: Client
) -> None:
    """Send files, folders or standard input to a running daemon.

    Example: formgrove feed crawl.warc.gz more-pages.jsonl
    """
    from formgrove.daemon.cli.load import Load
    from formgrove.daemon.cli.sending import Batch, send_overlapped
    from formgrove.daemon.client.records import store_records
    from formgrove.streams.records import in_crawl

    load = Load(files, fields)
    client.call("GET", "/healthz", Health)

    def send(batch: Batch) -> list[Result]:
        named = (in_crawl(record, crawl) for record in batch)
        return list(store_records(client, named, load.activity.say))

    with load.activity:
        for batch, results in send_overlapped(load.batches(), send):
            load.note(batch, results)
    if wants_json():
        print_json(load.counts)
    else:
        load.print_account()
    load.require_a_readable_record()


@click.command()
@options.files
@options.fields
@options.crawl
@options.data
@options.engine
@options.as_json
def cluster(files: Sequence[Path], **given: Any) -> None:
    """Take in files and rebuild once, with no daemon, and draw the tree of topics.

    Example: formgrove cluster crawl.jsonl.gz --data crawl-store --domains 8
    """
    import asyncio

    from formgrove.daemon.cli.load import Load

    logging.getLogger("formgrove").setLevel(logging.CRITICAL)
    load = Load(files, given["fields"])
    found = asyncio.run(_cluster(Settings(**given, auto_rebuild=False), load))
    if wants_json():
        domains = sorted(
            (topic for topic in found.topics if topic.level == "domain"),
            key=lambda domain: (-domain.size, domain.id),
        )
        tree = {"domains": domains, "topics": found.topics, "generation": found.generation}
        print_json(load.counts | tree)
    elif found.topics:
        output.print_topics(found)


async def _cluster(settings: Settings, load: "Load") -> TopicList:
    import asyncio

    from formgrove.daemon.engine import running_engine
    from formgrove.daemon.queries.topics.domains import list_topics

    async with running_engine(settings) as engine:
        with load.activity:
            batches = load.batches()
            while batch := await asyncio.to_thread(lambda: next(batches, None)):
                load.note(batch, await engine.pipeline.ingest(batch, "cluster"))
        if not wants_json():
            load.print_account()
        load.require_a_readable_record()
        with Activity("Extracting stored pages again"):
            await engine.jobs.finish("extract")
        with RebuildProgress() as progress:
            rebuild = await engine.rebuilder.rebuild()
            while not (await asyncio.wait([rebuild], timeout=0.5))[0]:
                progress.show(await engine.status())
            notes = rebuild.result()
            for remark in notes.remarks:
                progress.say(remark)
        if notes.failures:
            raise UserError("; ".join(notes.failures))
        return await engine.store.read(list_topics)


@click.command()
@options.files
@options.fields
@with_asker
def classify(asker: Asker, files: Sequence[Path], fields: Mapping[str, str] | None) -> None:
    """Show the sources and domains of the pages in files or standard input, and store nothing.

    Example: formgrove classify new-pages.warc.gz
    """
    from formgrove.daemon.cli.load import Load
    from formgrove.daemon.client.records import classify_records

    load = Load(files, fields)
    warn = load.activity.say
    with ExitStack() as stack:
        if asker.data:
            from formgrove.daemon.cli.store_classifier import store_classifier

            parts = _results(load, stack.enter_context(store_classifier(asker.data, warn)))
        else:
            parts = _results(load, lambda batch: list(classify_records(asker.client, batch, warn)))
        if not sys.stdout.isatty():  # There, the results themselves show progress.
            stack.enter_context(load.activity)
        if wants_json():
            output.print_json_list("results", chain.from_iterable(parts))
        else:
            output.print_long_table((chain.from_iterable(map(_rows, p)) for p in parts), _HEADER)
    load.require_a_readable_record()


def _results(
    load: "Load", classify_batch: Callable[[Sequence["Record"]], list[Result]]
) -> Iterator[list[Result]]:
    for batch in load.batches():
        results = classify_batch(batch)
        load.note(batch, results)
        for record, result in zip(batch, results, strict=True):
            if result.reason:  # The daemon knows only its place in a request.
                result.position = record.position
        yield results


def _rows(page: Result) -> list[Row]:
    if not page.sources:
        return [(page.url, None, f"{page.status}: {page.reason}" if page.reason else page.state)]
    return [(page.url, str(s.id or "new"), output.where_it_belongs(s)) for s in page.sources]
