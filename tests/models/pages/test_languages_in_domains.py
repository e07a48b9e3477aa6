from collections import Counter

import pytest

from formgrove.models import Source, extract
from formgrove.models.pages.languages import stemmer_of

BOX = "<input type=search name=q>"


def terms(html):
    page = extract("https://a.example/", html + BOX)
    source = Source.of(page.forms[0], [page])
    return Counter(map(stemmer_of(source.language), Counter(source.page["body"]).elements()))


@pytest.mark.parametrize(
    ("language", "text", "stem"),
    [
        ("en-GB", "the flight and the flights", "flight"),
        ("de", "das Buch und die Bücher", "buch"),
        ("fr", "le cheval et les chevaux", "cheval"),
        ("es", "la canción y las canciones", "cancion"),
        ("ru", "книга или книги", "книг"),
    ],
)
def test_stop_words_go_and_inflections_meet(language, text, stem):
    assert terms(f"<html lang={language}><p>{text}") == {stem: 2}


def test_a_stop_word_of_one_language_is_a_topic_word_in_another():
    assert terms("<html lang=en><p>war hat").keys() == {"war", "hat"}
    assert terms("<html lang=de><p>war hat") == {}


@pytest.mark.parametrize("opening", ["<html>", "<html lang=en>"])
def test_the_text_decides_when_the_declaration_is_missing_or_wrong(opening):
    text = "Wir haben das Buch und die Bücher, denn sie sind auch für uns"
    assert terms(f"{opening}<p>{text}") == {"buch": 2}
