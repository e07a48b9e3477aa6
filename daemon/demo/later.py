"""What the sample's crawler meets after the first rebuild: more of the same, then a new topic."""

import itertools
import random
from collections.abc import Iterator

from formgrove.daemon.demo import layout
from formgrove.daemon.demo.small_sites import read_topics, site_records
from formgrove.daemon.demo.translated_sites import read_translations, translated_site

_PLACES = (
    "ashby brookfield calder dunmore elmwood fairlea glenrock hartwell ivybridge juniper kestrel "
    "larkhill millbrook northgate oakhaven pinecrest quarrytown redcliff stonebay thornton"
)
_STEADY_SITES = 90
_TRANSLATED_ONE_IN = 4
_POPULARITY = 8, 3, 5, 2, 1, 1
_ODDITIES = {
    "tide-tables": ("Tide tables", ["Harbour", "Tide: Ebb, Flood, Neap"]),
    "moth-atlas": ("Moth atlas", ["Genus", "Larval foodplant"]),
    "chess-archive": ("Chess archive", ["Grandmaster", "Gambit"]),
}


def later_arrivals(*, translated: bool = False) -> Iterator[dict[str, object]]:
    """Yield one search page a site, without end. After 90, over a third are of the new topic.

    If `translated`, every fourth site is in another language than English.
    """
    translations = itertools.cycle(read_translations().items())
    chance, old, new = random.Random(0), read_topics(), read_topics("later_topics.toml")
    places, used = _PLACES.split(), set[str]()
    for at in itertools.count():
        if at % 20 == 10 and at // 20 < len(_ODDITIES):
            yield _oddity(list(_ODDITIES)[at // 20])
        topics = new if at >= _STEADY_SITES and chance.random() < 0.4 else old
        [(topic_name, topic)] = chance.choices(list(topics.items()), _POPULARITY[: len(topics)])
        if translated and at % _TRANSLATED_ONE_IN == 0:
            language, by_name = next(translations)
            topic = by_name[topic_name]
            yield translated_site(topic, f"{chance.choice(topic.sites.split())}-{at}", language)
            continue
        name = f"{chance.choice(places)}-{chance.choice(topic.sites.split())}"
        name += f"-{at}" if name in used else ""
        used.add(name)
        brand = name.replace("-", " ").title()
        yield from site_records(topic, f"https://{name}.example/", brand, one_box=at % 3 == 2)


def _oddity(name: str) -> dict[str, object]:
    title, fields = _ODDITIES[name]
    main = f"<h1>{title}</h1>{layout.structured_form('/search', fields, 'Search')}"
    return {"url": f"https://{name}.example/", "html": layout.page(title, main)}
