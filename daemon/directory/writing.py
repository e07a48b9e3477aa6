"""Writing the directory's files. Pages are built as trees, so crawled text can only be text."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

import webencodings
from lxml import html
from lxml.html.builder import E

from formgrove.daemon.answers.domains import DomainSummary
from formgrove.daemon.answers.sources import ListedSource
from formgrove.daemon.errors import UserError
from formgrove.models.urls import readable_site

_ENTRIES_ON_A_PAGE = 200
_TERMS = "{searchTerms}"
_ASSETS = "directory.css", "directory.js"
_UNSORTED = 0
_NOT_IN_HTML = re.compile("[\0-\b\v\f\x0e-\x1f\x7f\ud800-\udfff\u202a-\u202e\ufffe\uffff]")


class Entry(NamedTuple):
    id: int
    topics: list[int]
    name: str
    site: str
    description: str
    markup: bytes


def entry_of(source: ListedSource) -> Entry:
    """Return what the directory keeps of a source, which has been read with its fields."""
    texts = source.name, readable_site(source.site), source.description
    name, site, description = map(_clean, texts)
    facts = site, source.language, source.provider and f"searched by {source.provider}"
    copies = [
        E.a(copy.language or readable_site(copy.site), href=_clean(copy.action), rel="nofollow")
        for copy in source.variants
    ]
    article = E.article(
        E.h3(E.a(name, href=_clean(source.url), rel="nofollow", dir="auto")),
        E.small(_clean(" · ".join(filter(None, facts)))),
        E.p(description, dir="auto"),
        *_search_box(source, name),
        *([E.small("Also: ", *copies)] if copies else []),
        id=f"source-{source.id}",
    )
    assert source.id
    return Entry(source.id, source.topics, name, site, description, html.tostring(article))


def write_directory(
    folder: Path, title: str, topics: Sequence[DomainSummary], entries: Sequence[Entry]
) -> None:
    """Write the site, in place of any that an earlier call left in the folder."""
    if (folder / "index.html").exists() and not (folder / _ASSETS[0]).exists():
        raise UserError(f"{folder} has an index.html that is not a directory's; choose another")
    folder.mkdir(parents=True, exist_ok=True)
    site = _Site(_clean(title), topics, entries)
    written = set()
    for name, page in site.pages():
        (folder / name).write_bytes(html.tostring(page, doctype="<!doctype html>"))
        written.add(name)
    for old in folder.glob("topic-*.html"):
        if old.name not in written and re.fullmatch(r"topic-\d+(-\d+)?", old.stem):
            old.unlink()
    index = json.dumps(site.index).replace("<", r"\u003c")
    (folder / "entries.js").write_text(f"const ENTRIES = {index};\n")
    for name in _ASSETS:
        (folder / name).write_bytes(resources.files(__package__).joinpath(name).read_bytes())


class _Site:
    def __init__(self, title: str, topics: Sequence[DomainSummary], entries: Sequence[Entry]):
        self.index: list[tuple[str, ...]] = []
        """For the search: each entry's address, name, site, description and topic."""
        self._title = title
        self._labels = {topic.id: _clean(topic.label) for topic in topics} | {_UNSORTED: "Other"}
        self._parents = {topic.id: topic.parent for topic in topics} | {_UNSORTED: None}
        self._own: dict[int, list[Entry]] = defaultdict(list)
        self._sizes: dict[int, int] = defaultdict(int)
        for entry in sorted(entries, key=lambda entry: entry.name.casefold()):
            topic = next((t for t in reversed(entry.topics) if t in self._labels), _UNSORTED)
            self._own[topic].append(entry)
            for above in self._path_to(topic):
                self._sizes[above] += 1

    def pages(self) -> Iterator[tuple[str, Any]]:
        count = sum(map(len, self._own.values()))
        yield (
            "index.html",
            self._page(self._title, [], E.p(f"{count:,} databases"), self._tree(None)),
        )
        for topic in self._sizes:
            own, label = self._own[topic], self._labels[topic]
            starts = range(0, len(own) or 1, _ENTRIES_ON_A_PAGE)
            names = [f"topic-{topic}{f'-{at + 1}' * (at > 0)}.html" for at in range(len(starts))]
            for at, (name, start) in enumerate(zip(names, starts, strict=True)):
                shown = own[start : start + _ENTRIES_ON_A_PAGE]
                self.index += [(f"{name}#source-{e.id}", *e[2:5], label) for e in shown]
                cards = E.div({"class": "entries"}, *(html.fromstring(e.markup) for e in shown))
                further = [E.a("Next page", href=link) for link in names[at + 1 : at + 2]]
                trail = [*map(self._link, self._path_to(topic)[:-1])]
                yield name, self._page(label, trail, self._tree(topic), cards, E.p(*further))

    def _path_to(self, topic: int | None) -> list[int]:
        return [] if topic is None else [*self._path_to(self._parents[topic]), topic]

    def _link(self, topic: int) -> Any:
        return E.a(self._labels[topic], href=f"topic-{topic}.html", dir="auto")

    def _tree(self, parent: int | None) -> Any:
        within = [topic for topic in self._sizes if self._parents[topic] == parent]
        within.sort(key=lambda topic: (topic == _UNSORTED, -self._sizes[topic]))
        items = (
            E.li(self._link(t), E.small(f" {self._sizes[t]:,}"), self._tree(t)) for t in within
        )
        return E.ul({"class": "topics"}, *items)

    def _page(self, heading: str, trail: list[Any], *content: Any) -> Any:
        head = E.head(
            E.meta(charset="utf-8"),
            E.meta(name="viewport", content="width=device-width, initial-scale=1"),
            E.title(heading),
            E.link(rel="stylesheet", href=_ASSETS[0]),
            E.script(src=_ASSETS[1], defer=""),
        )
        finder = E.input({"aria-label": "Find a database"}, type="search", id="find")
        finder.set("placeholder", "Find a database")
        header = E.header(E.nav(E.a(self._title, href="index.html"), *trail), finder)
        found = E.div({"aria-live": "polite"}, id="found")
        return E.html(head, E.body(header, found, E.main(E.h1(heading), *content)), lang="en")


def _search_box(source: ListedSource, name: str) -> list[Any]:
    """Return a form that asks the source, if a GET will do. Only words in a path need a script."""
    template = _clean(source.url_template or "")
    if _TERMS not in template:
        return []
    action, _, query = template.partition("?")
    charset = webencodings.lookup(source.charset or "utf-8") or webencodings.UTF8
    pairs = parse_qsl(query, keep_blank_values=True, encoding=charset.codec_info.name)
    boxes = [_clean(key) for key, value in pairs if value == _TERMS]
    box = E.input({"aria-label": f"Search {name}"}, type="search", required="")
    if len(boxes) != 1 or template.count(_TERMS) > 1:
        return [E.form({"data-template": template}, box, E.button("Search"))]
    box.set("name", boxes[0])
    fields = [
        box if value == _TERMS else E.input(type="hidden", name=_clean(key), value=_clean(value))
        for key, value in pairs
    ]
    return [E.form({"accept-charset": charset.name}, *fields, E.button("Search"), action=action)]


def _clean(text: str) -> str:
    return _NOT_IN_HTML.sub("", text)
