"""The options that say how to reach Kafka, and what to read and write there."""

from collections.abc import Callable
from pathlib import Path

import click

from formgrove.daemon.cli.config import F, options, setting
from formgrove.daemon.cli.values import one_of
from formgrove.daemon.settings import Settings


def _file(flag: str, meaning: str) -> Callable[[F], F]:
    # No shell expands a `~` that comes from a file.
    return setting(
        flag,
        meaning,
        metavar="FILE",
        callback=lambda _context, _option, name: Path(name).expanduser() if name else None,
    )


connection = options(
    setting("--kafka", "Kafka brokers, as host:port with commas between.", metavar="BROKERS"),
    setting(
        "--kafka-tls/--no-kafka-tls",
        "Reach Kafka over TLS. A CA or a client certificate also turns it on.",
    ),
    _file("--kafka-ca", "Trust these PEM certificates for Kafka, in place of the system's."),
    _file("--kafka-cert", "A PEM client certificate to show Kafka."),
    _file("--kafka-key", "That certificate's key, if it is in a file of its own."),
    setting(
        "--kafka-sasl",
        "Log in to Kafka by this SASL mechanism.",
        type=one_of("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"),
    ),
    setting("--kafka-user", "The user to log in to Kafka as.", metavar="NAME"),
    setting(
        "--kafka-password",
        "That user's password. Prefer the variable or a file: other users can see a flag.",
        show_default=False,
    ),
    _file("--kafka-password-file", "A file that holds that password."),
)
_topic = setting("--topic", "The Kafka topic that the crawler writes.")
_features_topic = setting(
    "--features-topic", "The Kafka topic that workers write parsed pages to.", metavar="TOPIC"
)
_stall_timeout = setting(
    "--kafka-stall-timeout",
    "Start the Kafka consumer again when messages wait this long and none is taken.",
    type=click.IntRange(min=1),
    metavar="SECONDS",
)
kafka = options(
    connection,
    _topic,
    _features_topic,
    setting("--changes-topic", "Send the change feed to this Kafka topic.", metavar="TOPIC"),
    setting("--group", "The Kafka consumer group."),
    _stall_timeout,
)
worker = options(
    connection,
    _topic,
    _features_topic,
    # Not --group: a file that both read would make workers share the daemon's partitions unasked.
    setting(
        "--worker-group",
        "The Kafka consumer group in which workers share the crawl topic.",
        default=f"{Settings.group}-workers",
        metavar="GROUP",
    ),
    _stall_timeout,
)
