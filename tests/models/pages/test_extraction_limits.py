import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formgrove.models.html.form_listener import MAX_CONTROLS, MAX_FORMS
from formgrove.models.html.parsing import MAX_DEPTH
from formgrove.models.html.tags import MAX_LINKS
from formgrove.models.pages.extraction import extract
from formgrove.models.pages.features import PageFeatures

URL = "https://a.example/"
TAGS = """form input select option button label textarea a base span font div table tr td header
    nav main article dialog svg title h1 script search html body wbr meta img frame"""
ATTRIBUTES = """type=password type=radio type=search type=hidden type=submit name=__VIEWSTATE name=q
    role=search role=main class=consent id=f form=f for=f href=/a href=//[ action=? lang=é /"""

start_tags = st.builds(
    lambda tag, attributes: f"<{tag} {' '.join(attributes)}>".encode(),
    st.sampled_from(TAGS.split()),
    st.lists(st.sampled_from(ATTRIBUTES.split()), max_size=2),
)
end_tags = st.sampled_from([f"</{tag}>".encode() for tag in TAGS.split()])
tag_soup = st.lists(start_tags | end_tags | st.binary(max_size=8), max_size=40).map(b"".join)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.binary() | tag_soup, st.sampled_from([None, True]))
def test_any_bytes_within_the_limits_give_features_that_can_be_stored(html, searchable):
    page = extract(URL, html, searchable=searchable)
    assert PageFeatures.from_bytes(page.to_bytes()) == page


@pytest.mark.parametrize("html", ["", " \n", "\0", "<!-- nothing -->"], ids=ascii)
def test_an_empty_page_has_no_features(html):
    assert extract(URL, html) == PageFeatures(URL, "", "en", {}, [], [], [])


@pytest.mark.parametrize(
    ("piece", "limit", "reason"),
    [
        ("<div>", MAX_DEPTH, "nested"),
        ("<font>", MAX_DEPTH, "nested"),
        ("<a href=/a></a>", MAX_LINKS, "links"),
        ("<form></form>", MAX_FORMS, "forms"),
        ("<input>", MAX_CONTROLS, "form fields"),
    ],
)
def test_a_page_past_a_limit_is_refused_with_the_reason(piece, limit, reason):
    with pytest.raises(ValueError, match=reason) as refusal:
        extract(URL, piece * (limit + 1))
    assert f"{limit:,}" in str(refusal.value)


@pytest.mark.parametrize("stray", ["</span>", "<br></i>", "<!--<b>--></b>", "<BODY>"])
def test_many_stray_tags_deep_in_a_page_are_refused(stray):
    with pytest.raises(ValueError, match="stray tags"):
        extract(URL, "<span>" + "<div>" * 49_990 + stray * 59_000)


def test_end_tags_that_close_something_may_be_as_deep_and_as_many():
    html = "<div>" * 40_000 + "<b>x</b>" * 60_000 + "</div>" * 40_000 + "<p>last"
    assert "last" in extract(URL, html).words["body"]


def test_a_long_page_keeps_its_commonest_words():
    letters = "abcdefghijklmnop"
    rare = " ".join(a + b + c for a in letters for b in letters for c in letters)
    body = extract(URL, f"{rare} often often").words["body"]
    assert (len(body), body["often"]) == (2_000, 2)
