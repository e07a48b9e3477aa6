"""The few short texts from which a source's meaning is computed."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

from formgrove.models.pages.features import Location
from formgrove.models.pages.words import join_words
from formgrove.models.source import Source

Item = TypeVar("Item")

_WEIGHTS: dict[Location, float] = {
    "title": 3,
    "summary": 2,
    "heading": 2,
    "body": 1,
    "link": 1,
    "margin": 0.5,
}
_HEADING_WORDS = 10
_COMMONEST_WORDS = 24
_LINKS = 20
# A form with fewer fields is a site's search box, which names no topic.
_FEWEST_FIELDS = 3
_OPTION_WORDS = 2
# More than an encoder reads.
_LONGEST_PASSAGE = 600


def passages_of(source: Source) -> list[str]:
    """Return how a source's page introduces itself, its commonest words, its menu and its form.

    The menu says what the site is about, where the rest may be about one article.
    Those that a source lacks are left out.
    """
    has_form = len(source.field_labels) >= _FEWEST_FIELDS or not source.link_texts
    passages = (
        _introduction(source),
        ", ".join(_commonest_words(source)),
        ", ".join(_spread(source.link_texts, _LINKS)),
        ", ".join(_form_texts(source)) if has_form else "",
    )
    return [passage[:_LONGEST_PASSAGE] for passage in passages if passage]


def _introduction(source: Source) -> str:
    """Return a passage of the source's title, summary and headings.

    Words are stored in the order of their first use, so they still read much as they did.
    """
    summary = source.page.get("summary", {})
    headings = [word for word in source.page.get("heading", ()) if word not in summary]
    title = source.title or join_words(source.page.get("title", ()))
    return ". ".join(filter(None, [title, join_words([*summary, *headings[:_HEADING_WORDS]])]))


def _commonest_words(source: Source) -> list[str]:
    weights: dict[str, float] = {}
    for location, weight in _WEIGHTS.items():
        for word, count in source.page.get(location, {}).items():
            weights[word] = weights.get(word, 0) + weight * count
    return [word for word, _ in Counter(weights).most_common(_COMMONEST_WORDS)]


def _form_texts(source: Source) -> Iterable[str]:
    options = (word for words in source.option_lists for word in _spread([*words], _OPTION_WORDS))
    return dict.fromkeys([*(source.field_labels or source.form), *options])


def _spread(items: Sequence[Item], most: int) -> Sequence[Item]:
    """Return up to `most` items, from the middles of equal stretches."""
    if len(items) <= most:
        return items
    return [items[(2 * at + 1) * len(items) // (2 * most)] for at in range(most)]
