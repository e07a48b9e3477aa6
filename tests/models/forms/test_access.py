"""What it takes to query a source, and what a page declares about its search."""

import json

import pytest

from formgrove.models import extract

URL = "https://a.example/dir/page"
Q = "<input name=q>"
GO = "<button>Search</button>"
HEX = "9f86d081884c7d659a2feaa0c55ad015"


def form(html, **options):
    return extract(URL, html, searchable=True, **options).forms[0]


def asked(html):
    return [field.name for field in form(html).fields if field.asks]


@pytest.mark.parametrize(
    ("html", "access"),
    [
        (f"<form>{Q}", "url"),
        ("<form action=/find><select name=g onchange=form.submit()>", "url"),
        (f"<form onsubmit='if (!this.q.value) {{ return false }}'>{Q}", "url"),
        (f"<form onsubmit='if (!ok()) return false'>{Q}", "url"),
        (f"<form method=post>{Q}<input type=hidden name=engine value=0123:abc4def5>", "post"),
        (f"<form>{Q}<input type=hidden name=csrfmiddlewaretoken value=x>", "session"),
        (f"<form>{Q}<input type=hidden name=t value={HEX}>", "session"),
        (f"<form>{Q}<input type=hidden name=session_id value=k7x2m9q4>", "session"),
        (f"<form>{Q}<input type=hidden name=session_id value=2023>", "url"),
        (f"<form method=post action='/find?session_id=118-2'>{Q}", "post"),
        (f"<form>{Q}<input type=hidden name={HEX} value=1>", "session"),
        (f"<form action='/find;jsessionid=A1'>{Q}", "session"),
        (f"<form method=post action='/find?s={HEX}'>{Q}", "session"),
        (f"<form action=javascript:find()>{Q}", "script"),
        (f"<form onsubmit='find(); return false'>{Q}", "script"),
        (f"<form @submit.prevent=find>{Q}", "script"),
        (f"<form method=dialog>{Q}", "script"),
        (f"<form><input id=q>{GO}", "script"),
        (f"<form>{Q}<input name=author><input type=button value=Search>", "script"),
        ("<input type=search name=q>", "script"),
    ],
)
def test_access(html, access):
    assert form(html).access == access
    assert (form(html).url_template is not None) == (access == "url")


def test_state_is_listed_by_name_in_a_form_around_the_page_too():
    state = f"<input type=hidden name=__VIEWSTATE value={'x' * 9000}>"
    found = form(f"<form method=post>{state}{'<p>Some text' * 50}Search {Q}{GO}</form>")
    assert [(f.name, f.value) for f in found.fields if f.role == "state"] == [("__VIEWSTATE", "")]
    assert found.access == "session"


def test_the_servers_charset_outranks_the_pages():
    html = f"<meta charset=koi8-r><form>{Q}<input type=hidden name=in value=я></form>"
    assert (form(html).charset, form(html).url_template[-6:]) == ("koi8-r", "in=%D1")
    assert form(html, charset="cp1251").charset == "windows-1251"
    assert form(html, charset="utf-16").charset == form(f"<form>{Q}").charset == "utf-8"


@pytest.mark.parametrize(
    "trap",
    [
        "<input name=site hidden>",
        "<input name=site style='DISPLAY: none !important'>",
        "<input name=site type=email style='opacity:0; height:0'>",
        "<input name=site tabindex=-1>",
        "<div style='position:absolute; left:-5000px'><input name=a><input name=b></div>",
        "<p aria-hidden=true><label>Leave empty <textarea name=site></textarea></label></p>",
        "<span class='field visually-hidden'><input name=site></span>",
        "<input name=f1700000000 class=styled-elsewhere>",
        "<label class=styled-elsewhere>Leave empty <input name=x7kq2m></label>",
        "<input type=checkbox name=x7kq2m style=display:none>",
    ],
)
@pytest.mark.parametrize("box", [Q, "<input name=find>"])
def test_a_trap_is_not_asked_for_and_is_no_part_of_the_key(trap, box):
    plain = form(f"<form>{box}{GO}</form>")
    for html in f"<form>{trap}{box}{GO}</form>", f"<form>{box}{trap}{GO}</form>":
        assert (len(asked(html)), form(html).key, form(html).kind) == (1, plain.key, "keyword")


@pytest.mark.parametrize(
    ("html", "names"),
    [
        ("<input name=q style=display:none>", ["q"]),
        ("Author <input name=a1b2c> Title <input name=d3e4f>", ["a1b2c", "d3e4f"]),
        (f"<div hidden>{Q}</div><input name=town>", ["q", "town"]),
        (f"{Q}<div hidden><input name=author><input name=title></div>", ["q", "author", "title"]),
        (f"{Q}<select name=genre style=display:none></select>", ["q", "genre"]),
        (f"{Q}<input name=day readonly tabindex=-1 style='opacity:0.9'>", ["q", "day"]),
    ],
)
def test_what_a_script_may_show_is_no_trap(html, names):
    assert asked(f"<form>{html}{GO}</form>") == names


def test_a_field_says_what_a_browser_knows_of_it():
    html = """<form><input name=q required list=d><select name=g multiple><option label=Art>a
        <option selected value=l>Law<option disabled>Maps</select></form>
        <datalist id=d><option value=Emma><option value=k>Kim</datalist>"""
    box, genre = form(html).fields
    assert (box.required, box.options, box.selected) == (True, [("Emma", "Emma"), ("k", "Kim")], [])
    assert (genre.multiple, genre.value, genre.selected) == (True, "l", [1])
    assert genre.options == [("a", "Art"), ("l", "Law")]


def test_a_label_stays_within_its_shadow_root_and_an_empty_id_names_nothing():
    inner = "<label for=q>Search books</label><form><input id=q name=q><input id='' name=b></form>"
    outer = "<label for=q>Outer</label><label for=''>Other</label>"
    html = f"{outer}<template shadowrootmode=open>{inner}"
    assert [field.label for field in form(html).fields] == ["Search books", ""]


def test_no_marker_leaks_into_text_and_wbr_splits_no_word():
    html = """<title>The </form> tag</title><meta name=description content='</nav> here'>
        <form>Donau<wbr>dampf <input name=q placeholder='</footer> tags'></form>"""
    page = extract(URL, html, searchable=True)
    assert (page.title, page.forms[0].fields[0].label) == ("The </form> tag", "</footer> tags")
    assert "donaudampf" in page.words["body"] and "formgrove" not in str(page)


def script(data):
    return f"<script type='application/ld+json'>{json.dumps(data)}</script>"


def action(target, **more):
    return {"@type": "SearchAction", "target": target, **more}


TARGET = "https://a.example/find?in=all&q={words}"


@pytest.mark.parametrize(
    "html",
    [
        script({"potentialAction": action(TARGET)}),
        script({"@graph": [{"potentialAction": [action({"urlTemplate": TARGET})]}]}),
        script([action(["android-app://a.example/{words}", TARGET])]),
        script(action("/find?in=all&amp;q=%7Bwords%7D", **{"@type": ["schema:SearchAction"]})),
        script(action(TARGET)).replace(">{", ">/*<![CDATA[*/{").replace("}<", "};/*]]>*/<"),
        script(action(TARGET)).replace(">{", ">//<![CDATA[\n{").replace("}<", "}\n//]]><"),
        script([action(TARGET)]).replace(">[", "><![CDATA[[").replace("]<", "]]]><"),
        script([action(TARGET)]).replace("}]<", ",\n},]<"),
        script(action("/find?in=all{&q}")),
        script(action(TARGET)) * 2 + "<script type=application/ld+json>{SearchAction</script>",
        f"<div itemscope><meta itemprop=target content='{TARGET}'></div>",
    ],
)
def test_a_search_action_is_a_source(html):
    [found] = extract(URL, html).forms
    assert (found.origin, found.access, found.kind) == ("search_action", "url", "keyword")
    assert found.url_template == "https://a.example/find?in=all&q={searchTerms}"
    assert extract(URL, html, searchable=False).forms == []


def test_a_search_action_in_a_path_or_a_fragment():
    named = {"query-input": "required name=words"}
    found = form(script(action("/find/{words}?page={page}", **named)))
    assert found.url_template == "https://a.example/find/{searchTerms}?page="
    assert form(script(action("/#/find/{words}"))).access == "script"


@pytest.mark.parametrize(
    "html",
    [
        script(action("/find?q=")),
        script(action(None)),
        script(action("https://{words}.example/")),
        script({"@type": "ReadAction", "target": TARGET, "name": "SearchAction"}),
        f"<template>{script(action(TARGET))}</template>",
        "<script type=application/ld+json>" + '[{"a":' * 9999 + "SearchAction</script>",
    ],
    ids=range(6),
)
def test_a_faulty_search_action_is_no_source(html):
    assert extract(URL, html).forms == []


def test_a_page_reports_its_opensearch_link():
    link = "<link rel=search type=application/opensearchdescription+xml href=/osd.xml>"
    assert extract(URL, link).opensearch == "https://a.example/osd.xml"
    assert extract(URL, "<link rel=search href=/search>").opensearch is None
