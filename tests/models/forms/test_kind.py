import pytest

from formgrove.models.pages.extraction import extract

BOX = "<input name=q placeholder=Search>"


def menu(attributes, *values):
    options = "".join(f"<option value='{value}'>{value or 'Any'}" for value in values)
    return f"<select {attributes}>{options}</select>"


def radios(name, *values):
    return "".join(f"<input type=radio name={name} value={value}> {value}" for value in values)


SORT = menu("name=sort", "", "1", "2")
CATEGORY = menu("name=cat", "0", *"abcdefghijklmnop")
KEYWORD = {
    "one box": BOX,
    "sort order": BOX + SORT,
    "sort order, by its values": BOX + menu("name=tri", "", "prix_asc", "prix_desc"),
    "sort order, by its label": BOX + "Sort by " + menu("name=o", "", "1", "2"),
    "page size": BOX + menu("name=anzahl", "10", "25", "50"),
    "match mode": BOX + menu("name=m", "all", "any", "exact"),
    "site or web": BOX + radios("w", "site", "web"),
    "a few places to search": BOX + menu("name=wo", "Nachrichten", "Videos", "Bilder"),
    "a field to search": BOX + menu("name=f", "all", "title", "author"),
    "titles only": BOX + "<label><input type=checkbox name=t> Nur Titel</label>",
    "a second box for phones": BOX + "<input name=mobile_search placeholder=Find>",
    "the same box twice": "<input name=suche><input name=suche>",
    "a trap": BOX + "<input name=website>",
    "a blog's categories": BOX + CATEGORY,
    "all the settings": BOX + CATEGORY + SORT + radios("op", "and", "or"),
    "only a sort order": SORT,
}
STRUCTURED = {
    "two boxes": "Autor <input name=a> Titel <input name=t>",
    "keywords and a place": BOX + "<input name=l placeholder=Ort>",
    "a date": BOX + "<input type=date name=after>",
    "years": BOX + menu("name=y", "2022", "2023", "2024"),
    "an attribute that may be left open": BOX + menu("name=farbe", "", "rot", "blau"),
    "several choices at once": BOX + menu("name=genre multiple", "Art", "Law"),
    "a category and another menu": BOX + CATEGORY + menu("name=state", "new", "used"),
    "a box that is no keyword box": "Dish <input name=dish> Diet " + menu("name=d", "Raw", "Vegan"),
    "a resort is no sort order": BOX + menu("name=resort", "", "Davos", "Vail"),
    "Andorra is no operator": BOX + menu("name=c", "AND", *"abcdefghijkl"),
    "a range": "<input name=price_min><input name=price_max>" + SORT,
    "one menu": menu("name=make", "Audi", "Fiat"),
}


def kind(controls):
    (form,) = extract("https://a.example/", f"<form>{controls}</form>", searchable=True).forms
    return form.kind


@pytest.mark.parametrize("name", KEYWORD)
def test_a_querys_settings_are_not_attributes(name):
    assert kind(KEYWORD[name]) == "keyword"


@pytest.mark.parametrize("name", STRUCTURED)
def test_a_form_with_an_attribute_is_structured(name):
    assert kind(STRUCTURED[name]) == "structured"
