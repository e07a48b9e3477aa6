import msgspec
import pytest

from formgrove.models.forms.field import Field
from formgrove.models.forms.form import Form
from formgrove.models.pages.features import PageFeatures
from formgrove.models.source import Source

FORM = Form(
    action="https://example.org/find",
    method="get",
    fields=[
        Field("cabin", "select", "Cabin", options=[("e", "Economy"), ("b", "Business")]),
        Field("to", "text", "Destination"),
        Field("token", "hidden", "Secret"),
    ],
    words={"cabin": 1, "the": 1},
)


def page(path, **body):
    return PageFeatures(f"https://example.org/{path}", "", "en", {"body": body}, [FORM], [], [])


def test_page_text_is_the_mean_in_any_order_without_stop_words():
    pages = [page("a", flights=3, the=9), page("b", flights=1, hotels=1)]
    source = Source.of(FORM, pages)
    assert source.page == {"body": {"flights": 2, "hotels": 0.5}}
    assert source == Source.of(FORM, pages[::-1])


def test_form_text_is_what_a_visitor_sees():
    source = Source.of(FORM, [page("a")])
    assert source.form == {"cabin": 1, "destination": 1}
    assert source.option_lists == [{"economy": 1, "business": 1}]
    assert source.field_labels == ["Cabin", "Destination"]


def test_a_long_page_keeps_its_commonest_words():
    words = Source.of(FORM, [page("a", **{f"w{n}": n for n in range(1, 2001)})]).page["body"]
    assert sorted(words.values()) == list(range(1601, 2001))


def test_a_source_survives_messagepack():
    source = Source.of(FORM, [page("a", flights=3), page("b", hotels=2)])
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(source), type=Source) == source


def test_a_source_needs_a_page():
    with pytest.raises(ValueError, match="at least one page"):
        Source.of(FORM, [])
