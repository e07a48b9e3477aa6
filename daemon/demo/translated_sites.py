"""The sample's sites in other languages than English. No directory lists them."""

import random
from importlib import resources

import msgspec

from formgrove.daemon.demo import layout
from formgrove.daemon.demo.small_sites import Topic, read_topics


def translated_crawl() -> list[dict[str, object]]:
    """Return a search page for each such site. They are on the topics of `sample_crawl`."""
    known = read_topics()
    return [
        translated_site(topic, site, language)
        for language, topics in read_translations().items()
        for name, topic in topics.items()
        if name in known
        for site in topic.sites.split()
    ]


def translated_site(topic: Topic, site: str, language: str) -> dict[str, object]:
    chance = random.Random(site)
    title, text = chance.choice(topic.titles), " ".join(chance.sample(topic.sentences, 4))
    fields = topic.fields[:2] + chance.sample(topic.fields[2:], 2)
    form = layout.structured_form("/search", fields, topic.prompts[0])
    main = f"<h1>{title}</h1><p>{text}</p>{form}"
    html = layout.page(f"{title} | {site.replace('-', ' ').title()}", main, language=language)
    return {"url": f"https://{site}.example/", "html": html}


def read_translations() -> dict[str, dict[str, Topic]]:
    """Return each topic by its language, and then by its English name."""
    text = resources.files("formgrove.daemon.demo").joinpath("translations.toml").read_bytes()
    return msgspec.toml.decode(text, type=dict[str, dict[str, Topic]])
