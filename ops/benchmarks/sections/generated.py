"""A generated shop or newspaper, as HTML, with planted sections and what hides them in a crawl."""

import itertools
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from formgrove.models.pages.extraction import extract
from ops.benchmarks.sections.crawls import Crawl

DEPARTMENTS = {
    "Garden": ("Seeds", "Mowers", "Sheds"),
    "Kitchen": ("Kettles", "Knives", "Ovens"),
    "Music": ("Guitars", "Pianos", "Drums"),
    "Sport": ("Tennis", "Cycling", "Rowing"),
    "Travel": ("Luggage", "Tents", "Maps"),
}
ROOT = "https://example.org"
_PER_PAGE = 8
_TAGS = 12
_MONTHS = 60
_SERVICE_PAGES = 25
_SYLLABLES = ["".join(pair) for pair in itertools.product("bdfgklmnprtvz", "aiou")]

_Entries = list[tuple[str, str]]
"""Pairs of path and anchor."""


@dataclass(frozen=True)
class Design:
    urls: Literal["folders", "flat", "dated"] = "folders"
    """Items lie at /garden/seeds/NAME, at /item/NAME, or at /2024/03/NAME."""
    menu: Literal["departments", "categories"] = "departments"
    """With "categories", the menu on every page holds every department and category."""
    breadcrumbs: bool = True
    items: int = 30
    """In an average category."""


def generate(design: Design, seed: int = 0) -> Crawl:
    """Departments, their categories and the calendar are the planted sections."""
    return _Site(design, random.Random(seed)).crawl.in_url_order()


def partly_fetched(crawl: Crawl, share: float, seed: int = 0) -> Crawl:
    """Crawl from the home page, taking the frontier in random order, and stop at `share`."""
    draw = random.Random(seed)
    unseen = {page.url: at for at, page in enumerate(crawl.pages)}
    frontier, fetched = [unseen.pop(ROOT + "/")], []
    while frontier and len(fetched) < share * len(crawl.pages):
        fetched.append(frontier.pop(draw.randrange(len(frontier))))
        links = crawl.pages[fetched[-1]].links
        frontier += [unseen.pop(link.url) for link in links if link.url in unseen]
    return crawl.take(sorted(fetched))


CASES: dict[str, Callable[[], Crawl]] = {
    "shop, folders": lambda: generate(Design()),
    "shop, flat": lambda: generate(Design("flat")),
    "shop, flat, every category in the menu": lambda: generate(Design("flat", "categories")),
    "newspaper, dated, no breadcrumbs": lambda: generate(Design("dated", breadcrumbs=False)),
    "shop, flat, ¼ fetched": lambda: partly_fetched(generate(Design("flat", items=100)), 0.25),
    "newspaper, every category in the menu, ¼ fetched": lambda: partly_fetched(
        generate(Design("dated", "categories", items=100)), 0.25
    ),
}


class _Site:
    def __init__(self, design: Design, draw: random.Random) -> None:
        self._design, self._draw = design, draw
        self.crawl = Crawl([], [])
        self._common_words = self._vocabulary(400)
        self._service = [(f"/{word}", word.title()) for word in self._vocabulary(_SERVICE_PAGES)]
        self._tags = [(f"/tag/{word}", word) for word in self._vocabulary(_TAGS)]
        self._tagged: dict[tuple[str, str], _Entries] = {tag: [] for tag in self._tags}
        self._items = {
            (department, category): self._name_items(department, category)
            for department, categories in DEPARTMENTS.items()
            for category in categories
        }
        self._all_items = [*itertools.chain(*self._items.values())]
        self._menu = [("/", "Home")]
        for department, categories in DEPARTMENTS.items():
            self._menu.append(_front(department))
            if design.menu == "categories":
                self._menu += [_front(department, category) for category in categories]
        self._menu.append(("/calendar?month=0", "Calendar"))
        self._add_home()
        for department in DEPARTMENTS:
            self._add_department(department)
        for (path, name), items in self._tagged.items():
            self._add_listing(path, f"Tagged {name}", [], items, [])
        self._add_calendar()
        for path, name in self._service:
            self._add(path, name, [], self._prose([]))

    def _add_home(self) -> None:
        """`ref` is a tracking parameter that no normaliser knows, so its pages are duplicates."""
        self._featured = self._draw.sample(self._all_items, 12)
        links = [(f"{path}?ref=home", name) for path, name in self._featured]
        self._add("/", "Welcome", [], _list("Featured", links) + _list("Tags", self._tags))

    def _add_department(self, department: str) -> None:
        words, categories = [department, *self._vocabulary(30)], DEPARTMENTS[department]
        fronts = [_front(department, category) for category in categories]
        latest = [self._items[department, category][at] for category in categories for at in (0, 1)]
        body = self._prose(words) + _list("Browse", fronts) + _list("Latest", latest)
        self._add(_front(department)[0], department, [department], body)
        for category in categories:
            sections = [department, category]
            own_words = [*words, category, *self._vocabulary(30)]
            items = self._items[department, category]
            self._add_listing(*_front(*sections), sections, items, own_words)
            for item in items:
                self._add_item(item, sections, own_words)

    def _add_item(self, item: tuple[str, str], sections: list[str], words: list[str]) -> None:
        tags = self._draw.sample(self._tags, 2)
        for tag in tags:
            self._tagged[tag].insert(self._draw.randint(0, len(self._tagged[tag])), item)
        related = self._draw.sample(self._items[sections[0], sections[1]], 2)
        related += self._draw.sample(self._all_items, 2)
        related = [(f"{path}?utm_source=related", name) for path, name in related]
        body = self._prose(words) + _list("Tags", tags) + _list("See also", related)
        self._add(*item, sections, body)
        if item in self._featured:
            self._add(f"{item[0]}?ref=home", item[1], sections, body)

    def _add_listing(
        self, path: str, title: str, sections: list[str], items: _Entries, words: list[str]
    ) -> None:
        count = -(-len(items) // _PER_PAGE)
        pages = [(f"{path}?page={n + 1}" if n else path, str(n + 1)) for n in range(count)]
        for n, (address, _) in enumerate(pages):
            body = self._prose(words, 15) + _list("", items[n * _PER_PAGE : (n + 1) * _PER_PAGE])
            pager = _list("", [pages[0], *pages[max(n - 2, 1) : n + 3]])
            self._add(address, f"{title}, page {n + 1}" if n else title, sections, body + pager)

    def _add_calendar(self) -> None:
        """Each month leads to the next and to its days, without end. The crawl stopped here."""
        for month in range(_MONTHS):
            days = [(f"/calendar?month={month}&day={day}", str(day)) for day in range(1, 29)]
            steps = [(f"/calendar?month={month + step}", "More") for step in (-1, 1)]
            body = "<p>No events are planned for this month.</p>" + _list("", steps + days)
            title = f"Calendar {2024 + month // 12}-{month % 12 + 1:02}"
            self._add(f"/calendar?month={month}", title, ["Calendar"], body)

    def _add(self, path: str, title: str, sections: list[str], body: str) -> None:
        crumbs = [_front(*sections[: depth + 1]) for depth in range(len(sections))]
        if not self._design.breadcrumbs or sections == ["Calendar"]:
            crumbs = []
        html = (
            f"<title>{title} | Acme</title><nav>{_list('', self._menu)}</nav>"
            f"<div>{_list('', [('/', 'Home'), *crumbs])}</div><h1>{title}</h1>{body}"
            f"<footer>{_list('', self._service)}</footer>"
        )
        self.crawl.pages.append(extract(ROOT + path, html))
        self.crawl.paths.append(sections)

    def _name_items(self, department: str, category: str) -> _Entries:
        items = []
        for _ in range(round(self._design.items * self._draw.uniform(0.5, 1.5))):
            words = self._vocabulary(2)
            folder = {
                "folders": _front(department, category)[0],
                "flat": "/item",
                "dated": f"/{self._draw.randint(2022, 2024)}/{self._draw.randint(1, 12):02}",
            }[self._design.urls]
            items.append((f"{folder}/{'-'.join(words)}", " ".join(words).title()))
        return items

    def _vocabulary(self, count: int) -> list[str]:
        return ["".join(self._draw.choices(_SYLLABLES, k=4)) for _ in range(count)]

    def _prose(self, topical: list[str], length: int = 60) -> str:
        """A quarter of the words are the section's own."""
        words = self._draw.choices(topical or self._common_words, k=length // 4)
        words += self._draw.choices(self._common_words, k=length - len(words))
        return f"<p>{' '.join(words)}</p>"


def _front(*sections: str) -> tuple[str, str]:
    return "/" + "/".join(sections).lower(), sections[-1]


def _list(heading: str, entries: _Entries) -> str:
    items = "".join(f'<li><a href="{path}">{anchor}</a></li>' for path, anchor in entries)
    return f"{heading and f'<h2>{heading}</h2>'}<ul>{items}</ul>"
