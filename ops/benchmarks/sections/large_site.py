"""Generated sites of any size, with planted sections that only links and words give away."""

import itertools
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from formgrove.models import Link, LinkGroup, PageFeatures

FEWEST_PAGES = 200
_LINKS_PER_PAGE = 50

_TOP_SECTIONS = 8
_LARGEST_LEAF = 120
_RELATED_LINKS = 6
_CROSS_LINK_SHARE = 0.25
_VOCABULARY = 50_000
_COMMON_WORDS_PER_PAGE = 160
_TOPIC_WORDS_PER_PAGE = 32
_STRAY_WORDS_PER_PAGE = 8
_WORDS_PER_TOPIC = 60
_FOOTER = ("About", "Contact", "Privacy")


@dataclass
class _Section:
    """A range of page numbers, of which the first is the front page."""

    pages: range
    topic: list[str]
    above: list["_Section"]
    parts: list["_Section"] = field(default_factory=list)


class LargeSite:
    """Eight uneven sections, each split in three to six until it has 120 pages or fewer.

    Every page has the same menu and footer, and with `breadcrumbs` it links to the front pages
    above it. A front page lists its children. Random links bring each page up to 50.
    """

    def __init__(self, pages: int, *, breadcrumbs: bool, seed: int = 0) -> None:
        self._breadcrumbs = breadcrumbs
        self._seed = seed
        chance = random.Random(seed)
        syllables = ["".join(pair) for pair in itertools.product("bdfgklmnprtvz", "aiou")]
        self._words = ["".join(chance.choices(syllables, k=4)) for _ in range(_VOCABULARY)]
        # Zipf's law, as a table, since a weighted draw for every word would be slow.
        weights = [1 / rank for rank in range(1, _VOCABULARY + 1)]
        self._running_text = chance.choices(self._words, weights, k=4 * _VOCABULARY)
        self._urls = [f"https://example.org/{chance.getrandbits(64):016x}" for _ in range(pages)]
        self._urls[0] = "https://example.org/"
        self._site = _Section(range(pages), self._topic(chance), [])
        self._section_of = [self._site] * pages
        self._divide(self._site, 1 + len(_FOOTER), _TOP_SECTIONS, chance)
        self._titles = [
            f"{chance.choice(section.topic)} {chance.choice(self._words)}".capitalize()
            for section in self._section_of
        ]
        self._titles[: 1 + len(_FOOTER)] = ["Home", *_FOOTER]
        self._order = sorted(range(pages), key=self._urls.__getitem__)

    def pages(self) -> Iterator[PageFeatures]:
        """Yield the pages in the order of their URLs, which says nothing about sections."""
        chance = random.Random(self._seed + 1)
        return (self._page(number, chance) for number in self._order)

    def true_paths(self) -> Iterator[list[int]]:
        """Yield each page's sections, outermost first, in the order of `pages`."""
        for number in self._order:
            section = self._section_of[number]
            yield [each.pages.start for each in [*section.above, section][1:]]

    def _topic(self, chance: random.Random) -> list[str]:
        return chance.sample(self._words, _WORDS_PER_TOPIC)

    def _divide(self, section: _Section, own: int, parts: int, chance: random.Random) -> None:
        """Keep the first `own` pages, and share out the rest."""
        rest = section.pages[own:]
        ends = list(itertools.accumulate(chance.uniform(1, 4) for _ in range(parts)))
        cuts = [0, *(round(len(rest) * end / ends[-1]) for end in ends)]
        for start, stop in itertools.pairwise(cuts):
            part = _Section(rest[start:stop], self._topic(chance), [*section.above, section])
            section.parts.append(part)
            self._section_of[part.pages.start : part.pages.stop] = [part] * len(part.pages)
            if len(part.pages) > _LARGEST_LEAF:
                self._divide(part, 1, chance.randint(3, 6), chance)

    def _page(self, number: int, chance: random.Random) -> PageFeatures:
        section = self._section_of[number]
        around = [*section.above[1:], section]
        targets: dict[int, int] = {}

        def group(pages: list[int], heading: str = "") -> LinkGroup:
            places = [targets.setdefault(page, len(targets)) for page in pages if page != number]
            return LinkGroup(list(dict.fromkeys(places)), heading)

        groups = [group([0, *(part.pages.start for part in self._site.parts)])]
        in_menu = len(targets)
        if self._breadcrumbs:
            groups.append(group([each.pages.start for each in around]))
        if number == section.pages.start:
            children = [part.pages.start for part in section.parts] or list(section.pages)
            groups.append(group(children, self._titles[number]))
        groups.append(group(self._draw(around, _RELATED_LINKS, chance), "Related"))
        while (missing := _LINKS_PER_PAGE - len(_FOOTER) - len(targets)) > 0:
            group(self._draw(around, missing, chance))
        footer = len(targets)
        groups.append(group(list(range(1, 1 + len(_FOOTER)))))
        return PageFeatures(
            url=self._urls[number],
            title=f"{self._titles[number]} | Example",
            language="en",
            words={
                "title": Counter([*self._titles[number].lower().split(), "example"]),
                "body": self._text(around, chance),
            },
            forms=[],
            links=[
                Link(self._urls[page], self._titles[page], not in_menu <= place < footer)
                for page, place in targets.items()
            ],
            link_groups=[each for each in groups if len(each.links) > 1],
        )

    def _draw(self, around: list[_Section], count: int, chance: random.Random) -> list[int]:
        """A quarter go anywhere, a quarter to any section around the page, and half to its own."""
        pools = [self._site.pages, around[-1].pages, *(section.pages for section in around)]
        weights = [_CROSS_LINK_SHARE, 0.5, *[(0.5 - _CROSS_LINK_SHARE) / len(around)] * len(around)]
        return [
            pool[int(chance.random() * len(pool))]
            for pool in chance.choices(pools, weights, k=count)
        ]

    def _text(self, around: list[_Section], chance: random.Random) -> Counter[str]:
        words = chance.choices(self._running_text, k=_COMMON_WORDS_PER_PAGE)
        for section in around:
            words += chance.choices(section.topic, k=_TOPIC_WORDS_PER_PAGE // len(around))
        words += chance.choices(chance.choice(self._section_of).topic, k=_STRAY_WORDS_PER_PAGE)
        # Of words used equally often the first are kept, so topics must not always come last.
        return Counter(itertools.chain.from_iterable(words[start::10] for start in range(10)))
