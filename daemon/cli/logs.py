"""The log on standard error. No library's message can put a password or a control code in it."""

import logging

from formgrove.daemon.cli.output import printable
from formgrove.models.urls import without_credentials


class SafeFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        return printable(super().formatMessage(record))  # One line, so that none can be forged.

    def format(self, record: logging.LogRecord) -> str:
        lines = without_credentials(super().format(record)).split("\n")
        return "\n  ".join(map(printable, lines))


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(SafeFormatter("%(asctime)s %(levelname)s %(message)s", "%F %T"))
    logging.basicConfig(handlers=[handler])
    logging.getLogger("formgrove").setLevel(logging.INFO)
