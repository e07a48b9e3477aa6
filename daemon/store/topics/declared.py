"""Reading and encoding the topics that the operator has declared by name."""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from sqlite_utils import Database

LONGEST_NAME = 100
LONGEST_DESCRIPTION = 1000
MOST_TOPICS = 1000
NESTING = " > "


class Topic(NamedTuple):
    name: str
    description: str = ""
    examples: tuple[str, ...] = ()
    """URLs of pages on the topic. They need not be stored yet."""

    @property
    def own_name(self) -> str:
        """The last part of a nested name, such as `Food > Desserts`."""
        return self.name.rpartition(NESTING)[2]

    @property
    def parent_name(self) -> str:
        return self.name.rpartition(NESTING)[0]

    @property
    def text(self) -> str:
        """What the encoder reads."""
        return f"{self.own_name}: {self.description}" if self.description else self.own_name


def tidy_name(name: str) -> str:
    """Return a topic's name with single spaces, and one on each side of a `>` or `›`."""
    parts = (" ".join(part.split()) for part in re.split("[>›]", name))
    return NESTING.join(filter(None, parts))


def parents_of(topics: Mapping[int, Topic]) -> dict[int, int]:
    """Return the id of the topic that each nested one lies in."""
    ids = {topic.name.casefold(): id_ for id_, topic in topics.items()}
    named = {id_: topic.parent_name.casefold() for id_, topic in topics.items()}
    return {id_: ids[parent] for id_, parent in named.items() if parent in ids}


def read_topics(db: Database, where: str = "TRUE") -> dict[int, Topic]:
    """Return topics by their domains' ids. `where` may use the columns of the table `topics`."""
    rows = db.execute(
        f"""SELECT domain_id, name, description, examples
        FROM topics JOIN declared_domains USING (domain_id) WHERE {where} ORDER BY domain_id"""
    )
    return {id_: Topic(name, text, tuple(json.loads(urls))) for id_, name, text, urls in rows}


def store_topic_meaning(db: Database, domain_id: int, topic: Topic, meaning: bytes) -> None:
    """Do nothing if the topic has been edited since it was read."""
    db.execute(
        "UPDATE topics SET meaning = ? WHERE domain_id = ? AND name = ? AND description = ?",
        [meaning, domain_id, topic.name, topic.description],
    )
