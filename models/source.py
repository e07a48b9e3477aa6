"""A source as the models take it: the words of one form, and of the pages that carry it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from typing import TypeAlias

import msgspec

from formgrove.models.forms.field import Field
from formgrove.models.forms.form import Form
from formgrove.models.html.words import Location, count_words, one_line
from formgrove.models.pages.features import Link, PageFeatures, PageText
from formgrove.models.pages.languages import language_of_page, stop_words_of
from formgrove.models.urls import site_of

Words: TypeAlias = dict[str, float]

# These bound a source's size, whatever its pages hold. The rarest words go first.
_MOST_WORDS = 400
_MOST_FIELDS = 30
_LONGEST_LABEL = 40
_MOST_LINKS = 40
_MOST_FOLDER_WORDS = 20
# A longer link is a headline, and not an item of a menu.
_LONGEST_LINK = 22
_FOLDER_NAME = re.compile("[A-Za-z][A-Za-z_-]{2,20}")
OTHER_PAGES = 8
"""How many of a site's pages, those with the shortest URLs, lend its sources their titles."""


class Source(msgspec.Struct, array_like=True):
    """The paper's form page: the words of a form and of the pages around it, unstemmed."""

    url: str
    language: str = "en"
    page: dict[Location, Words] = {}
    form: Words = {}
    option_lists: list[Words] = []
    field_labels: list[str] = []
    title: str = ""
    link_texts: list[str] = []
    """Of the first short links within the site, which are mostly its menu."""
    meaning: bytes = b""
    """What an `Encoder` made of the rest, if one has been asked."""
    folder_words: list[str] = []
    """The names of the top two levels of folders that those links lead to."""
    other_titles: list[str] = []
    """Of the site's other pages."""

    @classmethod
    def of(cls, form: Form, pages: Sequence[PageText]) -> "Source":
        """Take the mean text of the pages that carry `form`, in whatever order they come."""
        if not pages:
            raise ValueError("a source needs at least one page")
        pages = sorted(pages, key=lambda page: page.url)
        front = min(pages, key=lambda page: len(page.url))
        language = language_of_page(front) or "en"
        totals = _total_words(pages).items()
        asked = form.asked[:_MOST_FIELDS]
        labels = [field.label for field in asked if field.label]
        links = _links_within_site(front) if isinstance(front, PageFeatures) else []
        return cls(
            url=pages[0].url,
            language=language,
            page={at: _topic_words(words, language, len(pages)) for at, words in totals},
            # A label may come from an attribute, and so be missing from the visible text.
            form=_topic_words(count_words(" ".join(labels)) | form.words, language),
            option_lists=[words for field in asked if (words := _option_words(field, language))],
            field_labels=[one_line(label) for label in labels if len(label) <= _LONGEST_LABEL],
            title=front.title,
            link_texts=_link_texts(links),
            folder_words=_folder_words(links),
        )

    @classmethod
    def of_topic(cls, text: str, meaning: bytes = b"") -> "Source":
        """Make a source of a topic's name or description, so that others can be compared to it."""
        words = _topic_words(count_words(text), "en")
        return cls("", page={"title": words}, form=words, title=text, meaning=meaning)

    def with_titles(self, titles: Iterable[str]) -> "Source":
        """Return the source with the titles of its site's pages, less its own and repeats."""
        others = [title for title in dict.fromkeys(titles) if title not in ("", self.title)]
        return msgspec.structs.replace(self, other_titles=others)

    @property
    def host(self) -> str:
        return self.url.partition("//")[2].partition("/")[0]


def _links_within_site(page: PageFeatures) -> list[Link]:
    site = site_of(page.url)
    return [link for link in page.links if site_of(link.url) == site]


def _link_texts(links: list[Link]) -> list[str]:
    short = dict.fromkeys(k.anchor.lower() for k in links if len(k.anchor) <= _LONGEST_LINK)
    texts = [text for text in short if sum(map(str.isalpha, text)) > 2 - (not text.isascii())]
    return texts[:_MOST_LINKS]


def _folder_words(links: list[Link]) -> list[str]:
    names = (name for link in links for name in link.url.partition("?")[0].split("/", 5)[3:5])
    counts = Counter(name.lower() for name in names if _FOLDER_NAME.fullmatch(name))
    return [re.sub("[-_]+", " ", name) for name, _ in counts.most_common(_MOST_FOLDER_WORDS)]


def _total_words(pages: Sequence[PageText]) -> Mapping[Location, Mapping[str, int]]:
    if len(pages) == 1:
        return pages[0].words
    totals: dict[Location, Counter[str]] = defaultdict(Counter)
    for page in pages:
        for location, counts in page.words.items():
            totals[location].update(counts)
    return totals


def _option_words(field: Field, language: str) -> Words:
    if not field.options:
        return {}
    return _topic_words(count_words(" ".join(map(itemgetter(1), field.options))), language)


def _topic_words(counts: Mapping[str, int], language: str, n_pages: int = 1) -> Words:
    kept: Words = dict(counts)
    for stop_word in stop_words_of(language).intersection(kept):
        del kept[stop_word]
    if len(kept) > _MOST_WORDS:
        kept = dict(sorted(kept.items(), key=itemgetter(1), reverse=True)[:_MOST_WORDS])
    if n_pages == 1:
        return kept
    # Whole counts stay integers, which take one byte in MessagePack and not nine.
    return {word: n / n_pages if n % n_pages else n // n_pages for word, n in kept.items()}
