from msgspec.structs import replace

from formgrove.models.domains import CAFC, Source
from tests.models.domains.examples import BOOKS, FLIGHTS, topic


def named(source, name):
    title = {name: 1, "com": 1}
    return replace(source, url=f"https://www.{name}.com/", page=source.page | {"title": title})


def crawl():
    books = [
        named(each, f"{letter}binding")
        for letter, each in zip("abcdefghij", topic(BOOKS), strict=True)
    ]
    return topic(FLIGHTS) + books


def test_a_run_together_name_leads_to_its_domain_and_its_pieces_are_never_shown():
    cafc = CAFC().fit(crawl())
    match = cafc.model_.match(named(Source(""), "bindingbarn"))
    assert match.nearest == cafc.labels_[-1] != cafc.labels_[0]
    assert match.score > cafc.model_.match(named(Source(""), "cheesebarn")).score
    shown = [*match.terms, *(term for domain in cafc.domains_ for term in domain.terms)]
    assert all(word.isalpha() for word in shown)
