"""Made-up pages of which the first release made too many sources, or too few.

    RELEASE/bin/python -m tests.released.duplicates tests/released/duplicates_1.sqlite.xz

writes that release's store of them, with their HTML, domains and a pin.
"""

import lzma
import sys
import tempfile
from pathlib import Path

from tests.daemon_process import Daemon

SEARCH = "<button>Search</button></form>"
TRAPS = "kqvxa", "website", "ztmjw"


def page(url, html):
    return {"url": url, "html": f"<title>Harbour Books</title><p>Novels and atlases{html}"}


def hinted(number):
    box = f"<input name=q placeholder='Search, as in {['Dune', 'Emma', 'Ivanhoe', 'Kim'][number]}'>"
    return page(f"https://hints.example/{number}", f"<form action=/find>{box}{SEARCH}")


def trapped(number):
    boxes = f"Search <input name=q><input name={TRAPS[number]} style=display:none>"
    return page(f"https://traps.example/{number}", f"<form action=/find>{boxes}{SEARCH}")


def routed(route):
    form = f"<form method=post action=/index.php?page={route}>Search <input name=q>{SEARCH}"
    return page(f"https://routes.example/{route}", form)


GENRES = "<select name=genre><option>Art<option selected>Law</select>"
PAGES = [
    *map(hinted, range(3)),
    *map(trapped, range(2)),
    *map(routed, ("catalogue", "archive")),
    page(
        "https://disabled.example/",
        f"<form action=/>Search <input name=q>{GENRES}<input name=isbn disabled>{SEARCH}",
    ),
]
PINNED = PAGES[2]["url"]


def main(path):
    with tempfile.TemporaryDirectory() as folder:
        with Daemon(Path(folder, "store"), "--no-auto-rebuild", "--domains", 2) as daemon:
            daemon.post(PAGES)
            daemon.rebuild()
            first, pinned = (daemon.get("/v1/pages", url=url) for url in (PAGES[0]["url"], PINNED))
            daemon.call(
                "PUT", f"/v1/sources/{pinned['source']}/pin", {"domain": 3 - first["domain"]}
            )
        Path(path).write_bytes(lzma.compress(Path(folder, "store", "formgrove.db").read_bytes()))


if __name__ == "__main__":
    main(sys.argv[1])
