"""What a page says that its site is called, and is about."""

import re
from html import unescape

from formgrove.models.forms.search_actions import linked_objects
from formgrove.models.html.markup import Markup
from formgrove.models.html.tags import BODY
from formgrove.models.html.text import join_passages
from formgrove.models.html.words import folded, one_line
from formgrove.models.urls import is_home, owner_of, site_of

_TITLE_BREAK = re.compile(r"\s[-–—•·»«<>/~]+\s|\s*[|｜]\s*|\s?:+\s|_(?=[^\0-~])")
_LONGEST_NAME, _LONGEST_DESCRIPTION = 80, 300
_SHORTEST_SENTENCE = 50
_CHUNKS_READ = 3000


def title_parts(title: str) -> list[str]:
    """Split a title at its separators.

    >>> title_parts("Tomato soup | Mom's Well-Fed Kitchen")
    ['Tomato soup', "Mom's Well-Fed Kitchen"]
    """
    return [part.strip() for part in _TITLE_BREAK.split(title) if part.strip()]


def name_and_description(markup: Markup, url: str, title: str) -> tuple[str, str]:
    """Return the site's name and description. Either is empty if the page doesn't tell.

    What the page declares comes first, and then the part of its title that resembles its host.
    """
    declared, meta, site = _declared_site(markup), markup.meta, site_of(url)
    stated = meta.get("og:site_name") or declared.get("name") or meta.get("application-name", "")
    own, in_title = title_parts(stated), title_parts(title)
    names = [*sorted((part for part in own if _resembles(part, site)), key=len), *own[:1]]
    names += sorted((part for part in in_title if _resembles(part, site)), key=len)
    if is_home(url):  # A home page's title is the name, or that and a word such as "Home".
        names += sorted(in_title[:1] + in_title[-1:], key=lambda part: " " not in part)
    name = next((name for name in names if len(name) <= _LONGEST_NAME and "//" not in name), "")
    description = meta.get("description") or meta.get("og:description") or _first_sentence(markup)
    if not is_home(url):  # That describes an article, which is the last resort.
        description = declared.get("description") or description
    return one_line(unescape(name)), one_line(unescape(description), _LONGEST_DESCRIPTION)


def _declared_site(markup: Markup) -> dict[str, str]:
    """Return the texts of the page's schema.org `WebSite`."""
    for found in linked_objects(markup, '"WebSite"'):
        if found.get("@type") == "WebSite" and "name" in found:
            texts = {k: v for k, v in found.items() if isinstance(v, str)}
            return {k: v.encode(errors="replace").decode() for k, v in texts.items()}
    return {}


def _resembles(name: str, site: str) -> bool:
    """Whether a name spells a label of the host, or has it for its initials."""
    words = re.findall(r"[a-z0-9]+", folded(name))
    letters, initials = "".join(words), "".join(word[0] for word in words)
    labels = site.removesuffix(owner_of(site).partition(".")[2]).replace("-", "").split(".")
    return len(letters) > 2 and any(
        (label in letters and 4 * len(label) > len(letters))
        or (letters in label and 2 * len(letters) > len(label))
        or label == initials
        for label in labels
        if len(label) > 2
    )


def _first_sentence(markup: Markup) -> str:
    lines = join_passages(markup, 0, _CHUNKS_READ, BODY, BODY, spaced=False).split("\n")
    for at, line in enumerate(lines):
        if len(line.strip()) >= _SHORTEST_SENTENCE:
            text = one_line(" ".join(lines[at : at + 8]), 2 * _LONGEST_DESCRIPTION)
            return re.split(r"(?<=\w\w\w[.!?。])\s", text, maxsplit=1)[0]
    return ""
