"""The sample's small sites, one database each, and the directories that list them."""

import random
from collections.abc import Iterator
from importlib import resources

import msgspec

from formgrove.daemon.demo import layout

_SITES_PER_DIRECTORY = 9


class Topic(msgspec.Struct):
    sites: str
    titles: list[str]
    prompts: list[str]
    fields: list[str]
    sentences: list[str]

    def search_pages(self) -> dict[str, str]:
        """Return each site's name by its search page's URL. For half, that is the home page."""
        return {
            f"https://{name}.example/{'find' if at % 2 else ''}": name.replace("-", " ").title()
            for at, name in enumerate(self.sites.split())
        }


def sample_topics() -> dict[str, str]:
    """Return the topic of each small site, by the URL of the page that has its search form."""
    return {url: name for name, topic in read_topics().items() for url in topic.search_pages()}


def small_site_records() -> Iterator[dict[str, object]]:
    for name, topic in read_topics().items():
        sites = list(topic.search_pages().items())
        directories = {
            f"https://web-directory.example/{name}": sites[:_SITES_PER_DIRECTORY],
            f"https://best-of-{name}.example/": sites[-_SITES_PER_DIRECTORY:],
        }
        for url, listed in directories.items():
            main = f"<h1>Where to look for {name}</h1>{layout.link_list(listed)}"
            yield {"url": url, "html": layout.page(f"Directory of {name}", main)}
        for at, (url, brand) in enumerate(sites):
            cited_by = [hub for hub, listed in directories.items() if (url, brand) in listed]
            for record in site_records(topic, url, brand, one_box=at % 3 == 2):
                reports_backlinks = record["url"] == url and at % 4 == 0
                yield record | {"backlinks": cited_by} if reports_backlinks else record


def site_records(
    topic: Topic, url: str, brand: str, *, one_box: bool
) -> Iterator[dict[str, object]]:
    chance = random.Random(url)
    home = url.removesuffix("find")
    menu = layout.link_list([(home, brand), (url, "Search"), ("/help", "Help")])

    def page(form: str) -> str:
        title, text = chance.choice(topic.titles), " ".join(chance.sample(topic.sentences, 5))
        return layout.page(
            f"{title} | {brand}",
            f"<h1>{title}</h1><p>{text}</p>{form}",
            header=f"<nav>{menu}</nav>{chance.choice(['', '', layout.LOGIN_FORM])}",
            footer=chance.choice(["", "", layout.NEWSLETTER_FORM]),
        )

    yield {"url": url, "html": page(_search_form(topic, chance, one_box=one_box))}
    if home != url:
        yield {"url": home, "html": page(chance.choice(["", layout.CONTACT_FORM]))}


def _search_form(topic: Topic, chance: random.Random, *, one_box: bool) -> str:
    if one_box:
        return layout.search_box(chance.choice(topic.prompts), chance.choice(["q", "query", "s"]))
    fields = []
    for field in topic.fields[:2] + chance.sample(topic.fields[2:], chance.randint(2, 4)):
        wordings, colon, options = field.partition(": ")
        fields.append(chance.choice(wordings.split("|")) + colon + options)
    action = chance.choice(["/search", "/search/results", "/cgi-bin/search.pl"])
    button = chance.choice(["Search", topic.prompts[0]])
    return layout.structured_form(action, fields, button, table=chance.random() < 0.4)


def read_topics(file: str = "topics.toml") -> dict[str, Topic]:
    text = resources.files("formgrove.daemon.demo").joinpath(file).read_bytes()
    return msgspec.toml.decode(text, type=dict[str, Topic])
