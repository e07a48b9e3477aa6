"""`formgrove feed`: send files, folders or standard input to a running daemon."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from formgrove.daemon.answers.assignments import Result
from formgrove.daemon.answers.operations import Health
from formgrove.daemon.cli import options, output
from formgrove.daemon.client.http import Client

if TYPE_CHECKING:
    from formgrove.daemon.cli.load import Load
    from formgrove.streams import Record


@click.command()
@options.files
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
