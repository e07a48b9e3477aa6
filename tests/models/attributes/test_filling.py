"""Putting a query's values into a form."""

import pytest

from formgrove import extract
from formgrove.models.attributes.filling import CannotFill, Term, fill
from formgrove.models.attributes.options import options_for
from formgrove.models.attributes.schema import Attribute
from formgrove.models.forms.requests import request_of

PRICES = ["Any", "Under $5,000", "$5,000 - $10,000", "10.000 € – 20.000 €", "Over 20k"]
FORM = """<form action=/find><label>Title <input name=title value="Title..."></label>
    <label>Make <select name=make><option value="">All makes<option value=7>Citroën (12)
    <option value=8>Chrysler<option value=9>Chevrolet</select></label>
    <label>Sold by <select name=seller><option>Dealer<option>Owner</select></label>
    <label>Year <input type=number name=year></label>
    <label><input type=checkbox name=photo value=1> With photo</label><button>Go</button></form>"""


def filled(html=FORM, **values):
    [form] = extract("https://cars.example/", html, searchable=True).forms
    named = {name: Attribute(n, name, [], [], [], [], [], {}, []) for n, name in enumerate(values)}
    matched = {at: named[f.name] for at, f in enumerate(form.fields) if f.name in named}
    filling = fill(
        form, matched, [Term(name, text.split("|"), named[name]) for name, text in values.items()]
    )
    return request_of(form, filling.values).url, filling.notes


@pytest.mark.parametrize(
    ("value", "at"), [("100", 1), ("$7,500", 2), ("15000", 3), ("90k", 4), ("any", 0)]
)
def test_an_amount_picks_the_range_that_holds_it(value, at):
    assert options_for(value, [(f"p{n}", text) for n, text in enumerate(PRICES)]) == [at]


def test_values_become_options_and_each_liberty_taken_is_noted():
    url, notes = filled(make="citroen", photo="yes", year="2004")
    assert url == "https://cars.example/find?title=&make=7&seller=Dealer&year=2004&photo=1"
    assert notes == [
        'the field "Make" takes "citroen" as "Citroën (12)"',
        'the field "Title" is cleared of its prompt, "Title..."',
        'the field "Sold by" keeps its default, "Dealer"',
    ]


@pytest.mark.parametrize(
    ("html", "values", "obstacle"),
    [
        (FORM, {"colour": "red"}, "no_field"),
        (FORM, {"make": "Saab"}, "no_option"),
        (FORM, {"make": "Chrysler|Chevrolet"}, "bad_value"),
        (FORM, {"year": "lately"}, "bad_value"),
        (FORM.replace("name=year", "name=year required"), {"title": "Emma"}, "required"),
        (FORM.replace("Year <input type=number", "Price <input"), {"year": "2004"}, "doubtful"),
        (FORM.replace("/find", "javascript:go()"), {"title": "Emma"}, "script"),
    ],
    ids=lambda part: part if isinstance(part, str) and len(part) < 20 else "",
)
def test_a_form_that_cannot_take_the_query_says_why(html, values, obstacle):
    with pytest.raises(CannotFill) as refusal:
        filled(html, **values)
    assert refusal.value.obstacle == obstacle
