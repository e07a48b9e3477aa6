"""Where the Kafka inlet reads from."""

import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class KafkaSettings:
    """Raises ValueError for a value that could never work, which retries would only hide."""

    brokers: str
    """`host:port`, or several with commas between. The port is 9092 by default."""
    topic: str
    group: str
    """The consumer group, under which Kafka remembers how far the topic has been read."""
    state_folder: Path
    """A folder for Faust's own use. Nothing in it needs to be kept."""

    def __post_init__(self) -> None:
        for server in self.servers:
            address = re.fullmatch(r"(?:[\w.-]+|\[[\da-fA-F:.]+\])(?::(\d+))?", server)
            if not address or int(address[1] or 0) > 65535:
                raise ValueError(f"a Kafka broker is written as host:port, not {server!r}")
        if not re.fullmatch(r"[a-zA-Z0-9._-]{1,249}", self.topic):
            raise ValueError(f"a Kafka topic has letters, digits and ._- only, not {self.topic!r}")
        if not self.group:
            raise ValueError("the Kafka consumer group needs a name")

    @property
    def servers(self) -> list[str]:
        return [server.strip().removeprefix("kafka://") for server in self.brokers.split(",")]
