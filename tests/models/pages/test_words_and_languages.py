import random
from collections import Counter

import pytest

from formgrove.models.html.words import count_words, one_line, split_identifier, split_words
from formgrove.models.pages.extraction import extract
from formgrove.models.pages.languages import (
    language_of,
    language_of_page,
    stemmer_of,
    stop_words_of,
)

GERMAN = "Wir haben die Bücher und das ist nicht alles, denn sie sind auch für den Sommer"
ENGLISH = "These are the books that we have read, and they were all from the library"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("A low-cost FLIGHT for 2", ["low", "cost", "flight", "for"]),
        ("Flug\xadhafen ＡＢＣ cafe\u0301", ["flughafen", "abc", "café"]),
        ("İstanbul", ["istanbul"]),
        ("किताब खोज", ["किताब", "खोज"]),
        ("كِتَاب", ["كتاب"]),
        ("航空券", ["航空", "空券"]),
        ("x" * 31, []),
    ],
)
def test_splitting(text, words):
    assert split_words(text) == words
    assert count_words(f"{text} {text}") == dict.fromkeys(words, 2)


def test_identifiers_split_at_humps():
    assert split_identifier("ctl00$departureCity_1") == ["ctl", "departure", "city"]


def test_one_line():
    assert one_line(" one\n\ttwo   three", 9) == "one two t"


@pytest.mark.parametrize(
    ("text", "declared", "language"),
    [
        (GERMAN, "", "de"),
        (GERMAN, "en-US", "de"),
        (ENGLISH, "de", "en"),
        ("Livros", "pt_BR", "pt"),
        ("Bøker", "no", "nb"),
        ("Books", "{{lang}}", "en"),
        ("Books", "中文", "en"),
    ],
)
def test_enough_text_overrules_the_declared_language(text, declared, language):
    assert language_of(count_words(text), declared) == language


def test_stop_words_include_english_and_no_topic_words():
    assert {"und", "the"} <= stop_words_of("de")
    assert not {"novel", "computer"} & stop_words_of("en")


def test_a_language_without_a_stemmer_keeps_its_words():
    assert (stemmer_of("en")("flights"), stemmer_of("zz")("flights")) == ("flight", "flights")


def test_counting_agrees_with_splitting_in_any_mix_of_scripts():
    pieces = [
        *"aB é ЖΣς İ ﬁ²½ 航空カーの กिक 한—",
        "\xa0",
        "\xad",
        "\u0301",
        "\n",
        "x" * 29,
    ]
    chance = random.Random(0)
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 12)))
        assert count_words(text) == Counter(split_words(text)), text


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>Search the catalogue of the library", "en"),
        ('<html lang="pt-BR"><p>Receitas', "pt"),
        ("<p>Νέα από την Πτολεμαΐδα", "el"),
        ('<html lang="en"><p>蓝莓慕斯的做法步骤图', "zh"),
        ("<p>フジテレビ問題でスポーツ界にも大激震", "ja"),
        ("<p>한국어 검색 페이지", "ko"),
        ("<p>Шины диски аккумуляторы", None),
        ("<p>2026", None),
    ],
)
def test_a_pages_language_is_checked_against_its_script(html, expected):
    assert language_of_page(extract("https://a.example/", html)) == expected
