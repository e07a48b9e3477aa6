"""Each compiled function gives what its Python twin gives, on generated input."""

import os
import random
from collections.abc import Mapping
from dataclasses import asdict

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from msgspec import Struct, structs

from formgrove.daemon.demo import sample_crawl
from formgrove.models.forms.pieces import PieceWeights, pieces_of
from formgrove.models.html import tags
from formgrove.models.html.landmarks import Landmarks
from formgrove.models.html.listener import listen
from formgrove.models.html.margins import Margin
from formgrove.models.html.parsing import _TELLING_END_TAG, _WITH_MARKER, read_markup
from formgrove.models.html.text import join_passages
from formgrove.models.html.words import count_words
from formgrove.models.native import PYTHON_TWINS
from formgrove.models.pages.links import distinct_links
from formgrove.models.urls import resolver

pytestmark = pytest.mark.skipif(not PYTHON_TWINS, reason="installed without a C++ compiler")

EXAMPLES = int(os.environ.get("EXAMPLES", 300))
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=EXAMPLES)

TAGS = sorted(
    {*tags.LANDMARK_TAGS, *tags.LOCATION_OF_TAG, *tags.HINTS, *tags.LINK_TAGS}
    | {"b", "span", "wbr", "img", "p", "ul", "li", "table", "tr", "td", "body", "head", "x-é"}
)
COMMON_TAGS = ["a", "div", "span", "li", "input", "form", "FORM", "nav", "select", "option"]
ATTRIBUTES = """role=search role=Search role=main role=dialog role class=Cookie-Bar id=gdpr hidden
    class=coo\u212aie-bar id=é href=/a href=/b href="" href src=/c alt=書 alt disabled type=hidden
    type=application/LD+json type=opensearchDescription name=description content=é&amp;
    shadowrootmode=open formgrove-end=NAV title="</form>" / ="""
TEXTS = ["word", " ", "\r\n", "é書😀", "&nbsp;&#xD800;&#0;", "<", "</", "<!-- a -->", "</nav\t"]


def tag_soup(chance, depth=0):
    """Return HTML that is partly nested and partly repeated, with end tags that go astray."""
    pieces = []
    for _ in range(chance.randrange(8 - depth)):
        tag = chance.choice(chance.choice([TAGS, COMMON_TAGS, COMMON_TAGS]))
        attributes = " ".join(chance.choices(ATTRIBUTES.split(), k=chance.randrange(3)))
        inside = tag_soup(chance, depth + 2) if depth < 6 else ""
        end = chance.choice([f"</{tag}>", f"</{tag}>", f"</{chance.choice(TAGS)}>", ""])
        element = f"<{tag} {attributes}>{chance.choice(TEXTS)}{inside}{end}"
        pieces.append(element * chance.choice([1, 1, 1, 1, 4]))
    return "".join(pieces)


def described(value, seen):
    """Turn markup into plain values, in which each object is numbered, so that sharing shows."""
    if isinstance(value, list | tuple):
        return [described(member, seen) for member in value]
    if not isinstance(value, Struct | Margin | Mapping):
        return value
    if not value:  # lxml has one mapping for all elements without attributes.
        return []
    if id(value) in seen:
        return seen[id(value)]
    seen[id(value)] = len(seen)
    if isinstance(value, Struct):
        return described(structs.astuple(value), seen)
    return asdict(value) if isinstance(value, Margin) else [*value.items()]


def heard_by(listener, html, max_depth=1000):
    landmarks = Landmarks()
    try:
        listener(_TELLING_END_TAG.sub(_WITH_MARKER, html), landmarks, max_depth)
    except ValueError as error:
        return str(error)
    return described(landmarks.markup, {})


def test_every_twin_is_built():
    assert set(PYTHON_TWINS) == {
        *(listen, join_passages, distinct_links, PieceWeights),
        count_words,
    }


def test_the_listeners_agree_on_tag_soup_at_any_limit_of_depth():
    for seed in range(EXAMPLES):
        html = f"<p>{tag_soup(random.Random(seed))}".encode()
        depth = 1000 if seed % 10 else seed % 7
        assert heard_by(listen, html, depth) == heard_by(PYTHON_TWINS[listen], html, depth), html


def test_the_listeners_agree_on_the_sample_crawl():
    for html in (record["html"].encode() for record in sample_crawl() if record.get("html")):
        assert heard_by(listen, html) == heard_by(PYTHON_TWINS[listen], html)


def test_passages_are_joined_alike():
    for seed in range(EXAMPLES):
        chance = random.Random(seed)
        markup = read_markup(tag_soup(chance).encode())
        chunks = [chance.randint(-2, markup.n_chunks + 2) for _ in range(2)]
        locations = sorted(chance.choices(range(tags.UNSEEN + 1), k=2))
        given = markup, *chunks, *locations, chance.choice([False, True])
        assert join_passages(*given) == PYTHON_TWINS[join_passages](*given)


odd_text = st.lists(
    st.sampled_from([*"aZ@[`{9 \n\x1c\x85\xa0\u3000éİﬁ書ก\ud800\xad’…©—·Σ\u0301", "ab", "a" * 29])
    | st.text()
).map("".join)


@seeded
@given(odd_text)
@example("ΠΕΣ’ΤΟ")
def test_words_are_counted_alike(text):
    assert [*count_words(text).items()] == [*PYTHON_TWINS[count_words](text).items()]


STARTS = [
    "",
    "",
    "/",
    "./",
    "//b.example/",
    "../",
    "../../",
    "//",
    "http://",
    "https://b.example",
    "http://a.example/",
]
PLAIN_PARTS = "/ / / a a.b . .. ../ b.example xn-- 1 - A _~ +,="
ODD_PARTS = "# #! #/ #!/a ? ?a=1 ?b=|{^} &utm_a=1 ' < %41 : é ;jsessionid=1 @ \\ (S(a)) `"
PARTS = [*PLAIN_PARTS.split(), *ODD_PARTS.split(), " ", "a" * 8190]


@pytest.mark.parametrize("path", ["/", ":81/a/b//c?d=/e#!/f", "/a/../b/c", "/%41/b/"])
def test_links_are_resolved_alike(path):
    url = f"http://a.example{path}"
    for seed in range(EXAMPLES // 3):
        chance = random.Random(seed)
        hrefs = (
            chance.choice(STARTS) + "".join(chance.choices(PARTS, k=chance.randrange(5)))
            for _ in range(30)
        )
        links = "".join(f'<a href="{href}">{chance.choice(TEXTS)}' for href in hrefs)
        given = read_markup(f"{tag_soup(chance, 2)}{links}".encode()), url, resolver(url)
        assert distinct_links(*given) == PYTHON_TWINS[distinct_links](*given)


@seeded
@given(*[st.lists(st.text("ab書😀", max_size=9))] * 2)
def test_pieces_are_weighed_alike(known, words):
    weights = {piece: 1 + at / 7 for at, piece in enumerate(sorted(pieces_of(known)))}
    expected = PYTHON_TWINS[PieceWeights](weights).score(words + known[:2])
    assert PieceWeights(weights).score(words + known[:2]) == pytest.approx(expected)
