"""Classifying records against a store, with no daemon and without writing to it."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from formgrove.daemon.answers.assignments import Result
from formgrove.daemon.assign.live import LiveAssigner
from formgrove.daemon.client.http import Say
from formgrove.daemon.ingest.parser_pool import ParserPool
from formgrove.daemon.ingest.triage import triage
from formgrove.daemon.ingest.writing import classify_arrivals
from formgrove.daemon.metrics.registry import Metrics
from formgrove.daemon.queries.pages.classification import passages_to_encode
from formgrove.daemon.settings import Settings
from formgrove.daemon.store.file.opening import open_snapshot, require_store
from formgrove.daemon.store.sources.meanings import digest_of_passages
from formgrove.daemon.store.state import read_state
from formgrove.models import Encoder
from formgrove.streams import Record


@contextmanager
def store_classifier(data: Path, say: Say) -> Iterator[Callable[[Sequence[Record]], list[Result]]]:
    """Give a function that answers as `POST /v1/classify` does.

    Pages are parsed in a child process, so that they meet the daemon's limits. The store's model is
    loaded when a source first needs it, and no snapshot is open meanwhile.
    """
    require_store(data)
    parsers, live = ParserPool(1, Settings.page_timeout, Metrics()), LiveAssigner()

    @cache
    def load_encoder(name: str, encoder_id: str) -> Encoder | None:
        try:
            encoder = Encoder(name)
            if encoder.id != encoder_id:
                raise ValueError(f"{name} is no longer the model that encoded this store")
        except ValueError as error:
            say(f"working by words alone: {error}")
            return None
        return encoder

    def classify(records: Sequence[Record]) -> list[Result]:
        arrivals = [triage(record, 0) for record in records]
        runner.run(parsers.parse_arrivals(arrivals, keep_html=False))
        pages = [arrival.fetch.page for arrival in arrivals if arrival.fetch and arrival.fetch.page]
        with open_snapshot(data) as db:
            state = read_state(db)
            wanted = {
                digest_of_passages(p): p for page in pages for p in passages_to_encode(db, page)
            }
        encoder = load_encoder(state.encoder_name, state.encoder_id) if wanted else None
        meanings = {digest: encoder.encode(p) for digest, p in wanted.items()} if encoder else {}
        with open_snapshot(data) as db:
            return classify_arrivals(db, live, arrivals, meanings)

    # Closing the runner cancels the task, which ends the child process.
    with asyncio.Runner() as runner:
        parsing = runner.get_loop().create_task(parsers.run())
        yield classify
        parsing.cancel()
