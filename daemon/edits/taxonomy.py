"""Keeping the store's declared topics in step with a taxonomy file."""

import asyncio
import logging
from collections.abc import Callable
from difflib import SequenceMatcher
from pathlib import Path

from sqlite_utils import Database

from formgrove.daemon.edits.domains import declare_topic, undeclare_domain
from formgrove.daemon.edits.taxonomy_file import read_taxonomy
from formgrove.daemon.errors import UserError
from formgrove.daemon.store.file.access import Store
from formgrove.daemon.store.topics.declared import Topic, read_topics

logger = logging.getLogger(__name__)

_RESPELT = 0.85


class TaxonomyWatcher:
    """Applies a taxonomy file to the store whenever the file changes.

    While the file can't be used, the topics stay as they were and `problem` says why.
    """

    def __init__(self, store: Store, path: Path) -> None:
        self.problem: str | None = None
        self._store = store
        self._path = path
        self._applied: list[Topic] = []
        self._last_read: list[Topic] = []

    async def apply(self) -> None:
        await self._apply(await asyncio.to_thread(read_taxonomy, self._path))

    async def follow(self, _: object) -> None:
        """Apply an edit once two readings agree, since half a saved file would end topics."""
        try:
            topics = await asyncio.to_thread(read_taxonomy, self._path)
            if topics == self._last_read != self._applied:
                await self._apply(topics)
                logger.info("the taxonomy has changed, and now has %d topic(s)", len(topics))
            self._last_read, self.problem = topics, None
        except UserError as error:
            if self.problem != str(error):
                logger.warning("%s", error)
            self.problem = str(error)

    async def _apply(self, topics: list[Topic]) -> None:
        await self._store.write(apply_taxonomy, topics)
        self._applied = topics


def apply_taxonomy(db: Database, topics: list[Topic]) -> None:
    """Declare the new topics, update the edited ones, and end those that the file has lost.

    A domain that the operator has already given a topic's name becomes that topic.
    """
    stored = read_topics(db, "from_file")
    ids = _carried_ids(stored, topics)
    for domain_id in stored.keys() - ids.values():
        undeclare_domain(db, domain_id)
    edited = [topic for topic in topics if topic != stored.get(ids.get(topic, 0))]
    for topic in edited:  # One topic may be taking the name that another gives up.
        db.execute("DELETE FROM domain_names WHERE domain_id = ?", [ids.get(topic)])
    shown = db.execute("SELECT * FROM domain_names")
    named = {name.casefold(): id_ for id_, name in shown if id_ not in ids.values()}
    for topic in edited:
        carried = ids.get(topic) or named.get(topic.name.casefold())
        declare_topic(db, topic, from_file=True, domain_id=carried)


def _carried_ids(stored: dict[int, Topic], topics: list[Topic]) -> dict[Topic, int]:
    """Pair each topic with the stored one that it is an edit of, the surest signs first."""
    signs: tuple[Callable[[Topic, Topic], bool], ...] = (
        lambda old, new: old.name.casefold() == new.name.casefold(),
        lambda old, new: old.description == new.description != "",
        lambda old, new: not set(old.examples).isdisjoint(new.examples),
        lambda old, new: _is_reworded(old.own_name.casefold(), new.own_name.casefold()),
    )
    ids: dict[Topic, int] = {}
    free = dict(stored)
    for is_same in signs:
        for topic in (topic for topic in topics if topic not in ids):
            if domain_id := next((id_ for id_, old in free.items() if is_same(old, topic)), None):
                ids[topic] = domain_id
                del free[domain_id]
    return ids


def _is_reworded(old: str, new: str) -> bool:
    """Whether a name has only gained words, lost words, or had its spelling mended."""
    fewer, more = sorted((set(old.split()), set(new.split())), key=len)
    matcher = SequenceMatcher(None, old, new)
    return fewer <= more or (matcher.quick_ratio() >= _RESPELT and matcher.ratio() >= _RESPELT)
