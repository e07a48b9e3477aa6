"""The few short texts, or *passages*, from which a source's meaning is computed."""

from collections import Counter
from collections.abc import Iterable

from formgrove.models.html.words import join_words, one_line
from formgrove.models.source import Source

_HEADING_WORDS, _BODY_WORDS = 10, 24
# How often each passage counts.
FRONT_PAGE_WEIGHT, ARTICLE_WEIGHT, MENU_WEIGHT, FOLDERS_WEIGHT = 3, 2, 3, 2
# A form counts once for each field, within these bounds. A bare search box names no topic.
FEWEST_FIELDS, MOST_FIELDS = 3, 9
# A page with a longer address is an article, and says less about its site.
_LONGEST_FRONT_PATH = 25
# More than an encoder reads.
_LONGEST_LINE = 600


def passages_of(source: Source) -> list[str]:
    """Return how a source's page introduces itself, its menu, its site's folders, and its form.

    The menu and the folders say what the site is about, where the rest may be about one article.
    A form weighs more with each field, so that a portal's car search is about cars. A passage is
    given its weight by being repeated.
    """
    is_article = len("".join(source.url.split("/", 3)[3:])) > _LONGEST_FRONT_PATH
    n_fields = min(len(source.field_labels), MOST_FIELDS)
    form_weight = n_fields if n_fields >= FEWEST_FIELDS else 0
    menu = source.link_texts
    if not menu:  # The form is then much of what there is to go by, or else the text.
        body = Counter(source.page.get("body", {})).most_common(_BODY_WORDS)
        menu = [] if form_weight else [word for word, _ in body]
        is_article, form_weight = False, min(n_fields + 1, FRONT_PAGE_WEIGHT)
    introduction_weight = ARTICLE_WEIGHT if is_article else FRONT_PAGE_WEIGHT
    passages = [_passage([_introduction(source)])] * introduction_weight
    passages += [_passage(menu)] * MENU_WEIGHT
    passages += [_passage(source.folder_words)] * FOLDERS_WEIGHT
    passages += [_passage([", ".join(_form_texts(source))])] * form_weight
    return [*filter(None, passages)]


def site_passages_of(source: Source) -> list[str]:
    """Return a passage of the titles of the site's other pages, if any are known.

    A form with several fields gets none. On a portal, those pages are about other things.
    """
    titles = source.other_titles if len(source.field_labels) < FEWEST_FIELDS else []
    return [*filter(None, [_passage(titles)])]


def _passage(lines: Iterable[str]) -> str:
    return "\n".join(one_line(line, _LONGEST_LINE) for line in lines if line)


def _introduction(source: Source) -> str:
    """Return the source's title, summary and headings.

    Words are stored in the order of their first use, so they still read much as they did.
    """
    summary = source.page.get("summary", {})
    headings = [word for word in source.page.get("heading", ()) if word not in summary]
    title = source.title or join_words(source.page.get("title", ()))
    return ". ".join(filter(None, [title, join_words([*summary, *headings[:_HEADING_WORDS]])]))


def _form_texts(source: Source) -> Iterable[str]:
    # The word in the middle of each half stands for a list.
    lists = [[*words] for words in source.option_lists if words]
    options = (words[quarter * len(words) // 4] for words in lists for quarter in (1, 3))
    return dict.fromkeys([*(source.field_labels or source.form), *options])
