"""The real `formgrove worker`, with its health checks on a free loopback port."""

import re

from tests.daemon_process import Daemon


class Worker(Daemon):
    """Its log is NAME.log, beside the path that it is given."""

    _announcement = r"health checks at (http://\S+)"

    def _arguments(self):
        return ["worker", "--health-port", "0", "--workers", "1"]

    def published(self):
        counts = re.findall(r"^formgrove_published\S+ (\S+)$", self.get("/metrics"), re.MULTILINE)
        return sum(map(float, counts))
