"""`formgrove cluster`: take in files and rebuild once, with no daemon."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from formgrove.daemon.answers.domains import TopicList
from formgrove.daemon.cli import options, output
from formgrove.daemon.cli.progress import Activity, RebuildProgress
from formgrove.daemon.errors import UserError
from formgrove.daemon.settings import Settings

if TYPE_CHECKING:
    from formgrove.daemon.cli.load import Load


@click.command()
@options.files
@options.fields
@options.crawl
@options.data(required=True)
@options.engine
@options.as_json
def cluster(files: Sequence[Path], as_json: bool, **given: Any) -> None:
    """Take in files and rebuild once, with no daemon, and draw the tree of topics.

    Example: formgrove cluster crawl.jsonl.gz --data crawl-store --domains 8
    """
    import asyncio

    from formgrove.daemon.cli.load import Load

    logging.getLogger("formgrove").setLevel(logging.CRITICAL)
    load = Load(files, given["fields"])
    found = asyncio.run(_cluster(Settings(**given, auto_rebuild=False), load, quiet=as_json))
    if as_json:
        domains = sorted(
            (topic for topic in found.topics if topic.level == "domain"),
            key=lambda domain: (-domain.size, domain.id),
        )
        tree = {"domains": domains, "topics": found.topics, "generation": found.generation}
        output.print_json(load.counts | tree)
    elif found.topics:
        output.print_topics(found)


async def _cluster(settings: Settings, load: "Load", quiet: bool) -> TopicList:
    import asyncio

    from formgrove.daemon.engine import running_engine
    from formgrove.daemon.queries.topics.domains import list_topics

    async with running_engine(settings) as engine:
        with load.activity:
            batches = load.batches()
            while batch := await asyncio.to_thread(lambda: next(batches, None)):
                load.note(batch, await engine.pipeline.ingest(batch, "cluster"))
        if not quiet:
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
