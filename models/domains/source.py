"""What the domain model needs of one source."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import TypeAlias

import msgspec

from formgrove.models.pages.features import Field, Form, Location, PageFeatures
from formgrove.models.pages.languages import stop_words_of
from formgrove.models.pages.words import count_words, one_line

Words: TypeAlias = dict[str, float]

# These bound a source's size, whatever its pages hold. The rarest words go first.
_MOST_WORDS = 400
_MOST_FIELDS = 30
_LONGEST_LABEL = 40


class Source(msgspec.Struct, array_like=True):
    """The paper's form page: the words of a form and of the pages around it, unstemmed."""

    url: str
    language: str = "en"
    page: dict[Location, Words] = {}
    form: Words = {}
    option_lists: list[Words] = []
    field_labels: list[str] = []

    @classmethod
    def of(cls, form: Form, pages: Sequence[PageFeatures]) -> "Source":
        """Take the mean text of the pages that carry `form`, in whatever order they come."""
        if not pages:
            raise ValueError("a source needs at least one page")
        pages = sorted(pages, key=lambda page: page.url)
        language = Counter(page.language for page in pages).most_common(1)[0][0]
        totals: dict[Location, Counter[str]] = defaultdict(Counter)
        for page in pages:
            for location, counts in page.words.items():
                totals[location].update(counts)
        asked = [field for field in form.fields if field.asks][:_MOST_FIELDS]
        labels = [field.label for field in asked if field.label]
        return cls(
            url=pages[0].url,
            language=language,
            page={at: _topic_words(words, language, len(pages)) for at, words in totals.items()},
            # A label may come from an attribute, and so be missing from the visible text.
            form=_topic_words(count_words(" ".join(labels)) | form.words, language),
            option_lists=[words for field in asked if (words := _option_words(field, language))],
            field_labels=[one_line(label) for label in labels if len(label) <= _LONGEST_LABEL],
        )

    @property
    def host(self) -> str:
        return self.url.partition("//")[2].partition("/")[0]


def _option_words(field: Field, language: str) -> Words:
    return _topic_words(count_words(" ".join(text for _, text in field.options)), language)


def _topic_words(counts: Mapping[str, int], language: str, n_pages: int = 1) -> Words:
    stop_words = stop_words_of(language)
    kept = [item for item in counts.items() if item[0] not in stop_words]
    if len(kept) > _MOST_WORDS:
        kept = sorted(kept, key=itemgetter(1), reverse=True)[:_MOST_WORDS]
    # Whole counts stay integers, which take one byte in MessagePack and not nine.
    return {word: n / n_pages if n % n_pages else n // n_pages for word, n in kept}
