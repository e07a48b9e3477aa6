"""What one page says of its site's structure, as claims that some nodes lie under another.

A *node* is the token of a URL, fetched or not, of a folder, or of a category's name.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from urllib.parse import unquote

from formgrove.models.pages.features import Link, PageFeatures
from formgrove.models.sections.tokens import stated_token, token_of
from formgrove.models.sections.tuning import SMALLEST_SECTION, Evidence
from formgrove.models.urls import match_key

_DATE = r"/(?:19|20)\d\d/[01]?\d(?:/[0-3]?\d)?"
_DATE_FOLDERS = re.compile(rf"{_DATE}(?=/)")
_LIST_URL = re.compile(
    rf"(?P<tag>/tags?/.|[?&]tags?=)|(?P<author>/author/.|[?&]author=)"
    rf"|(?P<date>{_DATE}(?:/page/\d+)?$)"
)

Claim = tuple[Evidence, int]
"""Some evidence, and the node that it puts other nodes under."""


def statements_of(page: PageFeatures) -> Iterator[tuple[Evidence, list[Link]]]:
    """Yield what the page's markup says that it lies under, from the top down."""
    if page.position.trail:
        yield "breadcrumb", page.position.trail
    if page.position.category:
        yield "category", [page.position.category]
    yield from (("current item", [page.links[at]]) for at in page.position.current)


def node_of(link: Link, token_of_url: Callable[[str], int]) -> int:
    return token_of_url(link.url) if link.url else token_of(f" category {link.anchor}")


def template_node(name: str) -> int:
    return token_of(f" template {name}")


def folders_above(key: str) -> list[str]:
    """Return the folders that hold a page, outermost first. A date's are left out.

    >>> folders_above("example.org/blog/2024/03/maps?page=2")
    ['example.org/blog/', 'example.org/blog/maps/']
    """
    path = _DATE_FOLDERS.sub("", key.partition("?")[0] + "/")
    return [path[: slash.end()] for slash in re.finditer("/", path)][1:]


def readable(slug: str) -> str:
    """Write a folder's name, or a category's, as words."""
    return re.sub(r"[-_+]+", " ", unquote(slug, errors="ignore")).strip()


def list_kind(page: PageFeatures) -> str | None:
    """Return whether the page or its URL shows it to be a list by tag, author or date."""
    by_url = _LIST_URL.search(match_key(page.url))
    return page.position.lists.get(-1) or (by_url and by_url.lastgroup)


class Statements:
    """The statements of all of a site's pages."""

    def __init__(self) -> None:
        self.claims: defaultdict[Claim, set[int]] = defaultdict(set)
        self.signs: dict[int, Claim] = {}
        """For each token that a new page may show, the claim that it would join."""
        self.names: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self.lists: dict[int, str] = {}
        """The pages that say that they are lists by tag, author or date."""
        self.linked_lists: dict[int, str] = {}
        """The nodes that links say it of."""
        self.templates: defaultdict[str, list[int]] = defaultdict(list)
        self.first_steps: Counter[int] = Counter()
        self.with_trail: set[int] = set()
        self._nestings: Counter[tuple[int, int]] = Counter()

    def read(
        self, page: PageFeatures, node: int, links: list[int], token_of_url: Callable[[str], int]
    ) -> None:
        """Add a page, given its node and those of its links."""
        for evidence, steps in statements_of(page):
            line = [node_of(step, token_of_url) for step in steps]
            self.add(evidence, [*line, node])
            for head, step in zip(line, steps, strict=True):
                self.signs.setdefault(stated_token(head), (evidence, head))
                self.names[head][step.anchor if step.url else readable(step.anchor)] += 1
            if evidence == "breadcrumb":
                self.first_steps[line[0]] += 1
                self.with_trail.update(line, [node])
        for below, above in page.position.nested.items():
            # A menu stands on many pages, where an index or a thread of comments stands on one.
            self._nestings[pair := (links[above], links[below])] += 1
            if self._nestings[pair] == SMALLEST_SECTION:
                self.add("nested menu", pair)
        for name in page.position.template:
            self.templates[name].append(node)
        self.linked_lists |= {links[at]: by for at, by in page.position.lists.items() if at >= 0}
        if kind := list_kind(page):
            self.lists[node] = kind

    def add(self, evidence: Evidence, line: Sequence[int]) -> None:
        """Record that each node of a line lies under those before it."""
        for at, head in enumerate(line[:-1]):
            self.claims[evidence, head].update(line[at + 1 :])
