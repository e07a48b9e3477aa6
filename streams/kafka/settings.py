"""Where the Kafka inlet reads from."""

import re
from dataclasses import dataclass
from pathlib import Path

from formgrove.streams.kafka.connection import KafkaConnection


@dataclass(frozen=True)
class KafkaSettings:
    """The topic that a `KafkaInlet` reads, and how.

    Raises ValueError for a value that could never work, which retries would only hide.
    """

    connection: KafkaConnection
    topic: str
    group: str
    """The consumer group, to which the offsets of stored messages are committed."""
    state_folder: Path
    """A folder for Faust's own use. Nothing in it needs to be kept."""
    stall_timeout: float = 60
    """Seconds that messages may wait with none taken, before the consumer is started again."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-zA-Z0-9._-]{1,249}", self.topic):
            raise ValueError(f"a Kafka topic has letters, digits and ._- only, not {self.topic!r}")
        if not self.group:
            raise ValueError("the Kafka consumer group needs a name")
