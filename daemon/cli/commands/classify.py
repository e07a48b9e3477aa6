"""`formgrove classify`: show where the pages in some files would belong, and store nothing."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from formgrove.daemon.answers.assignments import Result
from formgrove.daemon.cli import options, output
from formgrove.daemon.cli.asker import Asker, with_asker

if TYPE_CHECKING:
    from formgrove.daemon.cli.load import Load
    from formgrove.streams import Record

_HEADER = ("page", "source", "where it belongs")


@click.command()
@options.files
@options.fields
@with_asker
def classify(
    asker: Asker, files: Sequence[Path], fields: Mapping[str, str] | None, as_json: bool
) -> None:
    """Show the sources and domains of the pages in files or standard input, and store nothing.

    Example: formgrove classify new-pages.warc.gz
    """
    from formgrove.daemon.cli.load import Load
    from formgrove.daemon.client.records import classify_records

    load = Load(files, fields)
    say = load.activity.say
    with ExitStack() as stack:
        if asker.data:
            from formgrove.daemon.cli.store_classifier import store_classifier

            parts = _results(load, stack.enter_context(store_classifier(asker.data, say)))
        else:
            parts = _results(load, lambda batch: list(classify_records(asker.client, batch, say)))
        if not sys.stdout.isatty():  # There, the results themselves show progress.
            stack.enter_context(load.activity)
        if as_json:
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


def _rows(page: Result) -> list[output.Row]:
    if not page.sources:
        return [(page.url, None, f"{page.status}: {page.reason}" if page.reason else page.state)]
    return [(page.url, str(s.id or "new"), output.where_it_belongs(s)) for s in page.sources]
