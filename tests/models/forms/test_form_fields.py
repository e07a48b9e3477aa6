import pytest

from formgrove.models.forms.field import Field
from formgrove.models.pages.extraction import extract

URL = "https://a.example/dir/page"
ARTICLE = "<p>" + "Orchards ripen slowly through autumn. " * 20 + "</p>"
LOGIN = "User <input name=user> Password <input type=password name=pass>"
SEARCH = "Search books <input name=query>"


def form(html):
    return extract(URL, html, searchable=True).forms[0]


def asked(form):
    return [field.name for field in form.fields if field.asks]


@pytest.mark.parametrize(
    "html",
    [
        "<table><form><tr><td><input name=a><tr><td><input name=b></form></table><input name=c>",
        "<div><form><input name=a></div><input name=b></form><input name=c>",
        "<form id=f><input name=a></form><input name=c><input form=f name=b>",
        "<FORM><INPUT NAME=a><INPUT NAME=b></FORM><input name=c>",
        "<form><input name=a><!-- </form> --><input name=b></form>",
        "<form><input name=a><input name=b>",
    ],
)
def test_fields_belong_to_the_form_that_a_browser_gives_them(html):
    assert asked(form(html)) == ["a", "b"]


def test_an_input_with_no_type_or_an_unknown_one_is_text():
    fields = form("<FORM><INPUT NAME=a><INPUT TYPE=Textbox><INPUT TYPE=DATE></FORM>").fields
    assert [field.type for field in fields] == ["text", "text", "date"]


@pytest.mark.parametrize(
    "control",
    [
        "<input id=x placeholder=other><label for=x>Book title:</label>",
        "<label>Book <b>title</b> * <input></label>",
        "<input aria-label='Book title'>",
        "Other <input placeholder='Book title'>",
        "<h2>Other</h2><table><tr><td>Book title</td><td><input></td></tr></table>",
        "<label>Other <input name=first> Book title <input>",
        "<input type=checkbox name=a> Other <input type=checkbox name=b> Book title",
    ],
)
def test_labels(control):
    assert form(f"<form>{control}</form>").fields[-1].label == "Book title"


def test_options_buttons_and_hidden_values():
    html = f"""<form action=../find method=Post><input type=hidden name=db value=books>
        <input type=hidden name=state value={"x" * 5000}>
        Format <select name=f><option value=p>Paper back<optgroup><option>Audio</select>
        <p>Age <input type=radio name=age value=""> Any <input type=radio name=age value=n> New
        <button>Find</button></form>"""
    found = form(html)
    assert (found.action, found.method) == ("https://a.example/find", "POST")
    assert found.fields == [
        Field("f", "select", "Format", "p", [("p", "Paper back"), ("Audio", "Audio")], [0]),
        Field("age", "radio", "Age", options=[("", "Any"), ("n", "New")]),
        Field("", "submit", "Find"),
        Field("db", "hidden", value="books"),
        Field("state", "hidden", role="state"),
    ]
    assert found.words.keys() == {"format", "age", "any", "new", "find"}


def test_kind():
    assert form("<form><input name=q><input type=hidden name=h><button>").kind == "keyword"
    assert form("<form><input name=a><input name=b></form>").kind == "structured"


def test_an_unclosed_form_does_not_take_the_rest_of_the_pages_text():
    assert form(f"<form>{SEARCH}{ARTICLE}").words == {"search": 1, "books": 1}


@pytest.mark.parametrize(
    "content",
    [
        f"{LOGIN}<input type=submit value='Log in'>{ARTICLE}{SEARCH}<input type=submit>{ARTICLE}",
        f"{ARTICLE}{LOGIN}<p>{SEARCH}",
        f"{ARTICLE}{SEARCH}<p>{LOGIN}",
    ],
    ids=["apart", "login first", "search first"],
)
def test_a_form_around_the_whole_page_gives_its_search_box_alone(content):
    html = f"<form method=post><input type=hidden name=__VIEWSTATE value=x>{content}</form>"
    [source] = extract(URL, html).forms
    assert (asked(source), source.words) == (["query"], {"search": 1, "books": 1})


def test_a_long_form_that_fills_the_page_stays_whole():
    rows = "".join(f"<p>Part of the title <input name=f{n}><input type=submit>" for n in range(40))
    assert len(asked(form(f"<form>{rows}</form>"))) == 40
