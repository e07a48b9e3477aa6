import pytest

from formgrove.models.forms.training import FormFilter
from formgrove.models.pages.extraction import extract

URL = "https://a.example/"
BOX = "<form action=/search><input name=q><button>Search</button></form>"
FLIGHTS = """<form action=/flights>From <input name=origin> To <input name=destination>
    Cabin <select name=cabin><option>Economy<option>Business</select>
    <input type=submit value="Find flights"></form>"""
OTHERS = {
    "login": """<form method=post>Name <input name=user> Password <input type=password name=pw>
        <button>Sign in</button></form>""",
    "sign-up": """<form method=post action=/join>Name <input name=name> Email <input name=email>
        Password <input type=password name=p1> Again <input type=password name=p2>
        <button>Create account</button></form>""",
    "newsletter": "<form><input name=email placeholder='Your email'><button>Subscribe</form>",
    "contact": """<form method=post>Name <input name=name> Subject <input name=subject>
        Message <textarea name=message></textarea><input type=submit value=Send></form>""",
}


def actions(html, searchable=None):
    forms = extract(URL, html, searchable=searchable).forms
    return [form.action.removeprefix(URL) for form in forms]


@pytest.mark.parametrize("kind", OTHERS)
def test_other_forms_are_kept_out(kind):
    assert actions(OTHERS[kind]) == []
    assert actions(OTHERS[kind] + BOX) == ["search"]


def test_the_form_that_says_most_comes_first_and_a_repeat_counts_once():
    assert actions(BOX + FLIGHTS + BOX) == ["flights", "search"]


@pytest.mark.parametrize(
    "html",
    [
        "<input type=search>",
        "<input role=search>",
        "<div role=search><input></div>",
        "<span role=search><span></span><input></span>",
        "<search><input></search>",
        "<input type=search><input name=user><input type=password>",
    ],
)
def test_a_declared_search_needs_no_form(html):
    assert [form.kind for form in extract(URL, html).forms] == ["keyword"]


def test_other_loose_fields_are_not_sources():
    assert actions("<div role=search></div>Quantity <input name=quantity>") == []


def test_searchable_false_leaves_no_source():
    assert actions(BOX + FLIGHTS, searchable=False) == []


def test_searchable_true_admits_one_form_and_the_rest_face_the_filter():
    assert len(actions("".join(OTHERS.values()), searchable=True)) == 1
    assert actions(OTHERS["login"] + BOX + FLIGHTS, searchable=True) == ["flights", "search"]
    assert actions("<form><button>Buy</button></form>", searchable=True) == []


def test_a_trained_filter_follows_its_labels():
    pages = [(f"https://{n}.example/", (BOX + OTHERS["login"] + FLIGHTS).encode()) for n in "abc"]
    trained = FormFilter().fit(pages, [[False, True, None]] * 3)
    assert trained.predict([(URL, (OTHERS["login"] + BOX).encode())]) == [[True, False]]
    assert not any("cabin" in clue for clue in trained.weights_)
