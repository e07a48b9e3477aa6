"""Making a crawl's target from its words or topic, and measuring its harvest."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from sqlite_utils import Database

from formgrove.daemon.errors import NotFound, UserError
from formgrove.daemon.meaning.encoder_process import EncoderProcess
from formgrove.daemon.queries.sources.meaning_index import MeaningIndex
from formgrove.daemon.queries.topics.domains import domain_detail, successor_of
from formgrove.daemon.store.file.access import Store
from formgrove.daemon.store.pages import crawls
from formgrove.daemon.store.pages.features import read_source
from formgrove.daemon.store.state import read_state
from formgrove.daemon.store.topics.drift_arrivals import meanings_of
from formgrove.daemon.store.topics.steering import topics_under
from formgrove.models.meaning.subjects import read_subjects
from formgrove.models.source import Source
from formgrove.models.steering.targets import SOURCES_ADDED, Evidence, Target

_RENEWED_AFTER_SECONDS = 2
_MOST_KEPT = 200
_IN_TOPIC = f"""SELECT source_id FROM assignments
    WHERE domain_set = (SELECT domain_set FROM state) AND topic_id IN ({topics_under(":topic")})"""


class _Made(NamedTuple):
    target: Target
    at: float
    version: tuple[object, ...]
    meanings: int


class Targets:
    """Keeps each target that was lately asked for, and makes it again as sources and edits come."""

    def __init__(self, store: Store, encoder: EncoderProcess, index: MeaningIndex) -> None:
        self._store = store
        self._encoder = encoder
        self._index = index
        self._made: dict[str | int, _Made] = {}
        self._subjects: dict[str | None, list[bytes]] = {}

    async def encode(self, passages: list[list[str]]) -> list[bytes]:
        """Return a meaning for each list, or empty ones if there is no model."""
        with suppress(UserError):
            return await self._encoder.encode_each(passages) if passages else []
        return [b""] * len(passages)

    async def of(self, wanted: str | int) -> Target:
        state, made = await self._store.read(read_state), self._made.get(wanted)
        version = self._encoder.state, state.generation, state.guidance
        is_recent = made and time.monotonic() - made.at < _RENEWED_AFTER_SECONDS
        is_fresh = made and (is_recent or made.meanings == state.meanings)
        if not (made and made.version == version and is_fresh):
            made = _Made(await self._make(wanted), time.monotonic(), version, state.meanings)
            self._made = dict([*self._made.items()][-_MOST_KEPT:]) | {wanted: made}
        return made.target

    async def make_judge(self) -> Callable[[Database, int], bool]:
        """Return a test of whether a source is on the target of a crawl that fetched it."""
        targets = {}
        for name, wanted in await self._store.read(_crawls_with_targets):
            with suppress(NotFound):  # Its topic has ended.
                targets[name] = await self.of(wanted)
        return partial(_is_sought, targets)

    async def measure_harvests(self, _: object = None) -> None:
        unmeasured = await self._store.read(lambda db: db.execute(crawls.UNMEASURED).fetchall())
        for crawl_id, name in unmeasured:
            wanted, target = await self._store.read(crawls.target_of, name), None
            with suppress(NotFound):
                target = await self.of(wanted) if wanted else None
            fetches, harvest, is_awaited = await self._store.read(
                _harvest, crawl_id, wanted, target
            )
            is_final = not (is_awaited and self._encoder.is_working)
            await self._store.write(crawls.record_harvest, crawl_id, fetches, harvest, is_final)

    async def _make(self, wanted: str | int) -> Target:
        words, members = (
            await self._store.read(_topic, wanted) if isinstance(wanted, int) else (wanted, [])
        )
        [meaning] = await self.encode([[words]])
        if meaning and not all(self._subjects.get(self._encoder.id, [b""])):
            passages = [subject.passages for subject in read_subjects().values()]
            self._subjects = {self._encoder.id: await self.encode(passages)}
        if not (meaning and all(subjects := self._subjects[self._encoder.id])):
            return Target(words)
        target = Target(words, members or [meaning], subjects)
        target.sharpen(members or await self._store.read(self._nearest, meaning))
        return target

    def _nearest(self, db: Database, meaning: bytes) -> list[bytes]:
        return [*meanings_of(db, [*self._index.nearest(db, meaning, 3 * SOURCES_ADDED)]).values()]


def is_on_target(db: Database, source_id: int, wanted: str | int | None, target: Target) -> bool:
    """A topic takes the sources that are assigned or pinned to it, and words those near enough."""
    if isinstance(wanted, int):
        given = {"topic": successor_of(db, wanted), "source": source_id}
        return bool(db.execute(f"{_IN_TOPIC} AND source_id = :source", given).fetchone())
    meaning = meanings_of(db, [source_id]).get(source_id, b"") if target.has_meaning else b""
    text = "" if meaning else telling_words(read_source(db, source_id))
    return target.relevance(Evidence(text, meaning)) >= 0.5


def _is_sought(targets: dict[str, Target], db: Database, source_id: int) -> bool:
    names = crawls.crawls_of_source(db, source_id) & targets.keys() if targets else ()
    return any(is_on_target(db, source_id, crawls.target_of(db, n), targets[n]) for n in names)


def telling_words(source: Source) -> str:
    """Return the words by which a page is judged when there is no encoder."""
    words = (word for at in ("title", "summary", "heading") for word in source.page.get(at, {}))
    return " ".join([*words, *source.form, *source.link_texts])


def _harvest(
    db: Database, crawl_id: int, wanted: str | int | None, target: Target | None
) -> tuple[int, float | None, bool]:
    fetches, finds = crawls.recent_finds(db, crawl_id)
    found = [*filter(None, finds)]
    hits = sum(is_on_target(db, source_id, wanted, target) for source_id in found) if target else 0
    is_awaited = len(meanings_of(db, found)) < len(found)
    return fetches, hits / len(finds) if finds and target else None, is_awaited


def _topic(db: Database, topic_id: int) -> tuple[str, list[bytes]]:
    """Return a topic's words, and the meanings of its pinned and newest sources."""
    topic = domain_detail(db, topic_id)
    rows = db.execute(
        f"{_IN_TOPIC} ORDER BY pinned DESC, source_id DESC LIMIT 200", {"topic": topic.id}
    )
    members = meanings_of(db, [source_id for (source_id,) in rows])
    return " ".join([topic.label, *topic.terms]), [*members.values()]


def _crawls_with_targets(db: Database) -> list[tuple[str, str | int]]:
    return db.execute(
        """SELECT name, coalesce(target_words, target_topic) AS target FROM crawls
        WHERE target IS NOT NULL ORDER BY active_at DESC LIMIT 100"""
    ).fetchall()
