"""The options that say how to reach Kafka, and what to read and write there."""

from collections.abc import Callable
from pathlib import Path

import click

from formgrove.daemon.cli.config import F, options, setting
from formgrove.daemon.errors import UserError
from formgrove.daemon.settings import Settings


def _file(flag: str, meaning: str) -> Callable[[F], F]:
    # No shell expands a `~` that comes from a file.
    return setting(
        flag,
        callback=lambda _context, _option, name: Path(name).expanduser() if name else None,
        metavar="FILE",
        help=meaning,
    )


connection = options(
    setting("--kafka", metavar="BROKERS", help="Kafka brokers, as host:port with commas between."),
    setting(
        "--kafka-tls/--no-kafka-tls",
        default=Settings.kafka_tls,
        help="Reach Kafka over TLS. A CA or a client certificate also turns it on.",
    ),
    _file("--kafka-ca", "Trust these PEM certificates for Kafka, in place of the system's."),
    _file("--kafka-cert", "A PEM client certificate to show Kafka."),
    _file("--kafka-key", "That certificate's key, if it is in a file of its own."),
    setting(
        "--kafka-sasl",
        type=click.Choice(["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"], case_sensitive=False),
        help="Log in to Kafka by this SASL mechanism.",
    ),
    setting("--kafka-user", metavar="NAME", help="The user to log in to Kafka as."),
    setting(
        "--kafka-password",
        show_default=False,
        help="That user's password. Prefer the variable or a file: other users can see a flag.",
    ),
    _file("--kafka-password-file", "A file that holds that password."),
)
_topic = setting("--topic", help="The Kafka topic that the crawler writes.")
_features_topic = setting(
    "--features-topic", metavar="TOPIC", help="The Kafka topic that workers write parsed pages to."
)
_stall_timeout = setting(
    "--kafka-stall-timeout",
    type=click.IntRange(min=1),
    default=Settings.kafka_stall_timeout,
    metavar="SECONDS",
    help="Start the Kafka consumer again when messages wait this long and none is taken.",
)
kafka = options(
    connection,
    _topic,
    _features_topic,
    setting("--changes-topic", metavar="TOPIC", help="Send the change feed to this Kafka topic."),
    setting("--group", default=Settings.group, help="The Kafka consumer group."),
    _stall_timeout,
)
worker = options(
    connection,
    _topic,
    _features_topic,
    # Not --group: a file that both read would make workers share the daemon's partitions unasked.
    setting(
        "--worker-group",
        default=f"{Settings.group}-workers",
        metavar="GROUP",
        help="The Kafka consumer group in which workers share the crawl topic.",
    ),
    _stall_timeout,
)


def check_topics_differ(settings: Settings) -> None:
    if settings.topic and settings.topic == settings.features_topic:
        raise UserError("--features-topic must differ from --topic, which the crawler writes")
