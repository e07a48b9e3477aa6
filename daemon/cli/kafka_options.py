"""The options that say how to reach Kafka, and what to read there."""

from formgrove.daemon.cli.config import options, setting
from formgrove.daemon.settings import Settings

kafka = options(
    setting("--kafka", metavar="BROKERS", help="Kafka brokers, as host:port with commas between."),
    setting("--topic", help="The Kafka topic that the crawler writes."),
    setting("--group", default=Settings.group, help="The Kafka consumer group."),
)
