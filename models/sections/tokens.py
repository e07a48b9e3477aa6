"""A page's links and words as 64-bit numbers, so that no vocabulary has to be kept."""

import functools
import hashlib
import math
from collections.abc import Iterator

from formgrove.models.pages.features import PageFeatures
from formgrove.models.pages.languages import stemmer_of, stop_words_of
from formgrove.models.sections import tuning
from formgrove.models.urls import match_key


def token_of(text: str) -> int:
    """Hash a match key, a folder or a term. Saved models depend on the result."""
    digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


@functools.lru_cache(maxsize=1 << 16)
def url_token(url: str) -> int:
    """Return the token that a page shares with the links to it."""
    return token_of(match_key(url))


def placed_link_token(target: int, place: int) -> int:
    """Return a token for a link to `target` that stands at this place among a page's links."""
    return target ^ place


def repeated_link_token(target: int, position: int) -> int:
    """Return a token for a repeated link to `target`. `position` counts repeats too."""
    return target ^ ~position


def stated_token(head: int) -> int:
    """Return a token for markup that puts a page under `head`. No repeated link is the first."""
    return repeated_link_token(head, 0)


def list_token(by: str) -> int:
    """Return a token for the page's being a list by tag, author or date."""
    return token_of(f" list {by}")


def listed_token(page: int) -> int:
    """Return a token for the page's being an entry in another's list."""
    return placed_link_token(page, 1 << 32)


def repeated_links(page: PageFeatures) -> Iterator[tuple[int, int]]:
    """Yield each further link to a URL: its index in `page.links`, and its position in the page."""
    distinct = 0
    for position, link in enumerate(page.link_order):
        if link == distinct:
            distinct += 1
        elif link is not None:
            yield link, position


def term_weights(page: PageFeatures) -> dict[int, float]:
    """Return the page's most used stems, with damped counts."""
    counts: dict[str, int] = {}
    for location, weight in tuning.LOCATION_WEIGHTS.items():
        for word, count in page.words.get(location, {}).items():
            counts[word] = counts.get(word, 0) + weight * count
    for word in counts.keys() & stop_words_of(page.language):
        del counts[word]
    terms: dict[int, int] = {}
    for word in sorted(counts, key=counts.__getitem__, reverse=True)[: tuning.MOST_TERMS_PER_PAGE]:
        token = _term_token(word, page.language)
        terms[token] = terms.get(token, 0) + counts[word]
    return {token: math.log1p(count) for token, count in terms.items()}


@functools.lru_cache(maxsize=1 << 16)
def _term_token(word: str, language: str) -> int:
    # No match key starts with a space.
    return token_of(" " + stemmer_of(language)(word))
