"""The sample's large site: a university with two levels of sections."""

import random
from collections.abc import Iterator
from importlib import resources
from typing import TypeAlias

import msgspec

from formgrove.daemon.demo import layout

SAMPLE_SITE = "grove-university.example"
_NAME = "Grove University"
_SENTENCES = (
    "About {} and {}.",
    "There is more here on {}, and on {}.",
    "All about {}, with more on {}.",
    "From {} to {}.",
)

_Links: TypeAlias = list[tuple[str, str]]


class _Part(msgspec.Struct):
    words: str
    pages: str = ""
    search: list[str] = []
    parts: dict[str, "_Part"] = {}

    def children(self) -> dict[str, "_Part"]:
        return self.parts or {name: _Part(name.lower()) for name in self.pages.split(", ") if name}


def university_records() -> Iterator[dict[str, object]]:
    text = resources.files("formgrove.daemon.demo").joinpath("university.toml").read_bytes()
    home = _Part("the university, teaching", parts=msgspec.toml.decode(text, type=dict[str, _Part]))
    menu = layout.link_list(_links_to_children("/", home))
    header = f"<nav>{menu}</nav>{layout.search_box('Search the university')}"
    for path, title, main in _pages(home, [("/", _NAME)], siblings=[], inherited=[]):
        html = layout.page(title if path == "/" else f"{title} | {_NAME}", main, header=header)
        yield {"url": f"https://{SAMPLE_SITE}{path}", "html": html}


def _pages(
    part: _Part, trail: _Links, siblings: _Links, inherited: list[str]
) -> Iterator[tuple[str, str, str]]:
    """Yield the path, title and content of the page that ends `trail`, and of all below it."""
    path, title = trail[-1]
    words = inherited + part.words.split(", ")
    children = _links_to_children(path, part)
    crumbs = " › ".join(f'<a href="{href}">{name}</a>' for href, name in trail[:-1])
    main = f'<nav aria-label="Breadcrumb">{crumbs}</nav><h1>{title}</h1>{_prose(path, words)}'
    if part.search:
        main += layout.structured_form(f"{path}search", part.search, "Search")
    if children:
        main += layout.link_list(children)
    else:
        main += f"<aside><h2>{trail[-2][1]}</h2>{layout.link_list(siblings)}</aside>"
    yield path, title, main
    for link, child in zip(children, part.children().values(), strict=True):
        yield from _pages(child, [*trail, link], children, words if path != "/" else [])


def _links_to_children(path: str, part: _Part) -> _Links:
    return [(f"{path}{layout.slug(name)}/", name) for name in part.children()]


def _prose(seed: str, words: list[str]) -> str:
    chance = random.Random(seed)
    sentences = (chance.choice(_SENTENCES).format(*chance.sample(words, 2)) for _ in range(8))
    return f"<p>{' '.join(sentences)}</p>"
