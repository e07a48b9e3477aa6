"""Sending dead letters through the pipeline again."""

import asyncio
from collections.abc import Sequence
from io import BytesIO
from itertools import islice

from msgspec.structs import replace

from formgrove.daemon.answers.operations import Replay
from formgrove.daemon.ingest.pipeline import REPLAY, Pipeline
from formgrove.daemon.store.file.access import Store
from formgrove.daemon.store.pages.dead_letters import Letter, id_range, read_letters, settle_letters
from formgrove.streams import FieldMapping, Record, read_stream


async def replay_letters(
    store: Store, pipeline: Pipeline, fields: FieldMapping | None, letter_id: int | None
) -> Replay:
    """Ingest one dead letter again, or all of them.

    A letter is deleted only after its record is on disk, so a crash in between loses nothing.
    """
    account = Replay()
    ids = await store.read(id_range, letter_id)
    while letters := await store.read(read_letters, ids):
        ids = range(letters[-1].id + 1, ids.stop)
        readable = await asyncio.to_thread(_decode, letters, fields)
        results = await pipeline.ingest(list(readable.values()), REPLAY)
        failed = {
            id_: str(result.reason)
            for id_, result in zip(readable, results, strict=True)
            if result.status == "rejected"
        }
        replayed = [id_ for id_ in readable if id_ not in failed]
        await store.write(settle_letters, replayed, failed)
        account.accepted += len(replayed)
        account.rejected += len(letters) - len(replayed)
    return account


def _decode(letters: Sequence[Letter], fields: FieldMapping | None) -> dict[int, Record]:
    """Return the letters' records, by id.

    Leave out a letter that doesn't read as one record, so that it keeps its first cause.
    """
    readable = {}
    for letter in letters:
        stream = read_stream(BytesIO(letter.record), fields=None if letter.is_native else fields)
        match list(islice(stream, 2)):
            case [record]:
                date = letter.date if record.fetched_at is None else record.fetched_at
                readable[letter.id] = replace(record, position=letter.position, fetched_at=date)
    return readable
