"""Which fields of a domain's forms are one attribute."""

import numpy as np
import pytest

from formgrove import Field
from formgrove.models.attributes.grouping import SourceFields, find_wordings
from formgrove.models.attributes.profiles import asked_fields
from formgrove.models.attributes.ranges import ends_of
from formgrove.models.attributes.synonyms import find_attributes
from formgrove.models.meaning.vectors import pack

BINDINGS = [("h", "Hardcover"), ("p", "Paperback"), ("e", "Ebook")]


def boxes(*labels):
    return [Field("", "text", label) for label in labels]


def menu(label, *texts):
    return Field("", "select", label, "", [(str(text), str(text)) for text in texts])


def schema_of(forms, meanings=None):
    sources = [SourceFields(n, "en", [*asked_fields(f).values()]) for n, f in enumerate(forms, 1)]
    schema = find_attributes(find_wordings(sources), meanings)
    for number, attribute in enumerate(schema.attributes, 1):
        attribute.id = number
    return schema


def labels_of(schema):
    return {frozenset(attribute.labels) for attribute in schema.attributes}


def test_shared_words_and_shared_options_each_make_an_attribute():
    schema = schema_of(
        [
            [*boxes("Title", "Author"), Field("", "select", "Format", "h", BINDINGS)],
            [*boxes("Book title", "Authors"), Field("", "select", "Binding", "h", BINDINGS)],
        ]
    )
    expected = ("Title", "Book title"), ("Author", "Authors"), ("Format", "Binding")
    assert labels_of(schema) == set(map(frozenset, expected))
    assert schema.find("binding").values == ["Hardcover", "Paperback", "Ebook"]


def test_two_fields_of_one_form_differ_however_alike_they_read():
    schema = schema_of([boxes("Departure city", "Departure date", "Arrival city")] * 3)
    assert [len(attribute.labels) for attribute in schema.attributes] == [1, 1, 1]


def test_the_ends_of_ranges_are_matched_by_subject_and_by_end():
    forms = [boxes("Price", "to", "Year", "to"), boxes("Max. year", "Minimum price", "Max price")]
    schema = schema_of([*forms, forms[0]])
    first, second = ([a.name for _, a in sorted(schema.match(f, "en").items())] for f in forms)
    assert len(set(first)) == 4
    assert second == [first[3], first[0], first[1]]


@pytest.mark.parametrize(
    ("wording", "end"), [("Under {}", 1), ("{} or less", 1), ("≤ {}", 1), ("{}+", 0)]
)
def test_a_menu_of_bounds_is_that_end_of_a_range(wording, end):
    bounds = [("", "Any"), *((str(n), wording.format(n)) for n in (500, 1000, 2000))]
    lone, pair = [Field("", "select", "Price", "", bounds)], boxes("Price", "to")
    schema = schema_of([pair, pair, lone])
    assert schema.match(lone, "en")[0] is schema.match(pair, "en")[end]


@pytest.mark.parametrize(
    ("fields", "ends"),
    [
        (boxes("Model", "From", "To"), ["", "low", "high"]),
        (boxes("Price", "to", "From", "To"), ["low", "high", "low", "high"]),
        ([menu("Price", "No maximum", 500, 1000, 2000)], ["high"]),
        ([menu("Order", "Newest", "Oldest", "Top 10", "Cheapest")], [""]),
    ],
)
def test_the_ends_of_a_form_s_ranges(fields, ends):
    assert ends_of(fields, frozenset({"from", "to"})) == ends


def test_a_range_with_no_subject_is_a_year_by_its_numbers_but_never_a_price():
    def between(label, *numbers):
        return [menu(label, *numbers), menu("To", *numbers)]

    named = [*between("Year", 1991, 1992, 1993), *between("Price", 10000, 20000, 30000)]
    bare = [*between("From", 15000, 25000, 35000), *between("From", 2011, 2012, 2013)]
    schema = schema_of([named, named, named, bare])
    first, second = (
        [a.id for _, a in sorted(schema.match(f, "en").items())] for f in (named, bare)
    )
    assert second[2:] == first[:2]
    assert not {*second[:2]} & {*first}


def test_one_exact_year_is_neither_end_of_a_range():
    years = 2001, 2002, 2003
    lone, pair = [menu("Year", *years)], [menu("Year", *years), menu("to", *years)]
    schema = schema_of([pair, pair, lone, lone])
    assert schema.match(lone, "en")[0] not in schema.match(pair, "en").values()


def test_lists_that_share_a_word_and_no_option_are_two_wordings():
    fuel, seller = menu("Fuel type", "Diesel", "Petrol"), menu("Seller type", "Trade", "Private")
    found = find_wordings([SourceFields(1, "en", [fuel]), SourceFields(2, "en", [seller])])
    assert len(found.wordings) == 2


MODEL = menu("Model", "Civic", "Accord", "Jazz", "Prelude", "Legend", "Insight")
LIKE_MODEL = menu("Vehicle", "Civic", "Golf", "Polo", "Clio", "Fiesta", "Punto")
MAKE, COLOUR, POSTCODE = boxes("Make", "Colour", "Postcode")


@pytest.mark.parametrize(
    ("form", "is_model"),
    [
        ([MAKE, LIKE_MODEL, POSTCODE], True),
        ([COLOUR, LIKE_MODEL, COLOUR], False),
        ([MAKE, COLOUR, POSTCODE], False),
        ([MAKE, LIKE_MODEL, POSTCODE, MODEL], False),
    ],
    ids=["in its place", "elsewhere", "nothing but its place", "the form has it already"],
)
def test_a_field_that_is_a_little_like_an_attribute_joins_it_by_its_place(form, is_model):
    schema = schema_of([[MAKE, MODEL, POSTCODE]] * 8 + [form])
    assert (schema.match(form, "en")[1].name == "Model") == is_model


def test_meaning_joins_labels_with_no_word_in_common():
    forms = [boxes("Title", "Author"), boxes("Title", "Urheber")]
    title, author = map(pack, np.eye(2, dtype=np.float32))
    meanings = {"title": title, "author": author, "urheber": author}
    assert frozenset({"Author", "Urheber"}) in labels_of(schema_of(forms, meanings))
    assert frozenset({"Author", "Urheber"}) not in labels_of(schema_of(forms))


def test_an_unseen_form_is_matched_and_no_attribute_is_given_twice():
    schema = schema_of([boxes("Title", "Author")] * 2)
    matched = schema.match(boxes("Colour", "Author", "Second author", "Exact title"), "en")
    assert {at: attribute.name for at, attribute in matched.items()} == {1: "Author", 3: "Title"}


@pytest.mark.parametrize("key", ["AUTHOR", "authors", "Áuthor name", "2"])
def test_a_key_is_an_id_a_name_or_a_label(key):
    schema = schema_of([boxes("Title", "Author"), boxes("Title", "Author name"), boxes("Title")])
    assert schema.find(key).name == "Author"


def test_ids_carry_over_to_attributes_that_keep_their_fields():
    old = schema_of([boxes("Title", "Author")] * 2)
    new = schema_of([boxes("ISBN", "Author")] * 3 + [boxes("Title", "Author")] * 2)
    carried = dict(zip((a.name for a in new.attributes), new.ids_from(old), strict=True))
    assert carried == {"Author": 2, "ISBN": None, "Title": 1}
