"""Made-up sources whose domains are plain to see."""

from collections import Counter
from itertools import combinations

from formgrove.models.source import Source

FLIGHTS = "flights departure airline passengers cabin"
BOOKS = "books author publisher isbn binding"
JOBS = "jobs salary employer career industry"


def source(page="", form="", url="https://example.org/"):
    return Source(
        url,
        page={"body": dict(Counter(page.split()))},
        form=dict(Counter(form.split())),
        field_labels=[f"{word.title()}:" for word in form.split()],
    )


def topic(words):
    """A source for each three of the words, so ten for five. All topics share some boilerplate."""
    texts = [" ".join(chosen) for chosen in combinations(words.split(), 3)]
    return [source(f"{text} privacy copyright", f"{text} search") for text in texts]


def three_topics():
    return topic(FLIGHTS) + topic(BOOKS) + topic(JOBS)


THREE_GROUPS = [list(range(10)), list(range(10, 20)), list(range(20, 30))]


def groups(labels):
    """The clusters as lists of positions, free of their numbering."""
    return sorted(
        [at for at, label in enumerate(labels) if label == wanted] for wanted in set(labels) - {-1}
    )
