"""`formgrove feed`: send files, folders or standard input to a running daemon."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from formgrove.daemon.answers.assignments import Result
from formgrove.daemon.answers.operations import Health
from formgrove.daemon.cli import options, output
from formgrove.daemon.client.http import Client


@click.command()
@options.files
@options.fields
@options.crawl
@options.daemon
@options.as_json
def feed(
    files: Sequence[Path],
    fields: Mapping[str, str] | None,
    crawl: str | None,
    client: Client,
    as_json: bool,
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
    if as_json:
        output.print_json(load.counts)
    else:
        load.print_account()
    load.require_a_readable_record()
