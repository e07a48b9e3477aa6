"""Write a small store with a released Formgrove, and record what that release answers.

    RELEASE/bin/python tests/released/make_store.py tests/released/format_N

The pages are the demo's generated ones. The store has a name, a pin, a merge, a declared domain,
a tree, a deleted page, a dead letter and a source that came after the rebuild.
"""

import gzip
import json
import lzma
import sys
import tempfile
from itertools import islice
from pathlib import Path

from formgrove.daemon.demo import SAMPLE_SITE, later_arrivals, sample_crawl, sample_topics

sys.path.insert(0, str(Path(__file__).parents[2]))
from tests.daemon_process import Daemon

ROUTES = (
    *("/v1/status", "/v1/domains", "/v1/domains/map", "/v1/domains/1", "/v1/edits", "/v1/history"),
    *("/v1/sources?limit=1000", "/v1/sources/1", "/v1/sources/1/history", "/v1/sites"),
    *(f"/v1/sites/{SAMPLE_SITE}/tree", "/v1/search?q=flights", "/v1/dead-letters", "/v1/changes"),
)


WITH_CREDENTIALS = {"link": 7, "headers": {"Cookie": "id=sesame-opens"}}


def main(prefix):
    with tempfile.TemporaryDirectory() as folder:
        with Daemon(Path(folder, "store"), "--no-auto-rebuild", "--no-keep-html") as daemon:
            daemon.post([*sample_crawl(), {"url": "no address", "html": "<p>"}, WITH_CREDENTIALS])
            daemon.rebuild()
            first = [daemon.get("/v1/pages", url=url) for url in sample_topics()]
            domains = list(dict.fromkeys(page["domain"] for page in first))
            examples = [page["url"] for page in first if page["domain"] == domains[-1]][:3]
            daemon.call("POST", "/v1/domains", {"examples": examples, "name": "Ours"}, wait="true")
            daemon.call("PUT", f"/v1/domains/{domains[0]}/name", {"name": "Flying"})
            daemon.call("PUT", f"/v1/sources/{first[0]['source']}/pin", {"domain": domains[1]})
            daemon.call("PUT", f"/v1/domains/{domains[2]}/merge", {"into": domains[1]})
            daemon.call("DELETE", "/v1/pages", url=first[1]["url"])
            daemon.post(list(islice(later_arrivals(), 3)))
            while daemon.get("/v1/changes")["more"]:
                pass
            answers = {route: daemon.get(route) for route in ROUTES}
        store = Path(folder, "store", "formgrove.db").read_bytes()
    Path(f"{prefix}.db.xz").write_bytes(lzma.compress(store))
    Path(f"{prefix}.json.gz").write_bytes(gzip.compress(json.dumps(answers).encode(), mtime=0))


if __name__ == "__main__":
    main(sys.argv[1])
