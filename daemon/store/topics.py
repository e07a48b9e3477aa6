"""Reading and encoding the topics that the operator has declared by name."""

import json
from typing import NamedTuple

from sqlite_utils import Database

LONGEST_NAME = 100
LONGEST_DESCRIPTION = 1000
MOST_TOPICS = 1000


class Topic(NamedTuple):
    name: str
    description: str = ""
    examples: tuple[str, ...] = ()
    """URLs of pages on the topic. They need not be stored yet."""

    @property
    def text(self) -> str:
        """What the encoder reads."""
        return f"{self.name}: {self.description}" if self.description else self.name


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
