"""Each way in which a site states its structure, on pages whose URLs and words say nothing."""

import json
import random

import pytest

from formgrove.models.pages.extraction import extract
from formgrove.models.sections import HSClus
from tests.models.sections.sites import ROOT

NAMES = "Maps", "Pens", "Teas"


def link(path, text="", attributes=""):
    return f'<a href="/{path}" {attributes}>{text or path}</a>'


def front(name):
    return f"c{NAMES.index(name)}"


def menu(name, item="", anchor=""):
    marks = {name: (item, anchor)}
    return "<nav><ul>{}</ul></nav>".format(
        "".join(
            f"<li {marks.get(n, ['', ''])[0]}>{link(front(n), n, marks.get(n, ['', ''])[1])}</li>"
            for n in NAMES
        )
    )


def json_ld(name):
    steps = [{"position": 2, "item": {"@id": f"/{front(name)}", "name": name}}]
    steps += [{"position": "1", "item": ROOT, "name": "Home"}, {"position": 3, "name": "This"}]
    trail = {"@graph": [{"@type": "BreadcrumbList", "itemListElement": steps}]}
    return f'<script type="application/ld+json">{json.dumps(trail)}</script>'


WAYS = {
    "breadcrumb": lambda n: f'<p id="Breadcrumbs">{link("", "Home")} › {link(front(n), n)}</p>',
    "labelled nav": lambda n: f'<nav aria-label="Breadcrumb">{link("", "Home")}{link(front(n), n)}',
    "microdata": lambda n: (
        f'<ol itemtype="https://schema.org/BreadcrumbList"><li>{link("", "Home")}'
        f"<li>{link(front(n), n)}</ol>"
    ),
    "JSON-LD": json_ld,
    "current item": lambda n: menu(n, item='class="current-menu-parent"'),
    "current link": lambda n: menu(n, anchor='aria-current="true"'),
    "category link": lambda n: link(front(n), n, 'rel="category tag"'),
    "category URL": lambda n: link(f"product-category/{front(n)}/", n, "rel=tag"),
    "breadcrumb beside rel=tag": lambda n: WAYS["breadcrumb"](n) + link(front(n), n, "rel=tag"),
    "category class": lambda n: f'<article class="hentry category-{n}"></article><article>',
    "Open Graph": lambda n: f'<meta property="article:section" content="{n}">',
}


def item(number, markup, path=None):
    return extract(f"{ROOT}{path or f'i{number}'}", f"<title>Item {number}</title>{markup}")


def labels(pages):
    found = HSClus().fit(pages)
    return [[found.sections_[s].label for s in found.path_to(at)] for at in found.labels_]


@pytest.mark.parametrize("way", WAYS)
def test_one_way_is_enough_to_find_name_and_place(way):
    pages = [item(n, WAYS[way](NAMES[n % 3])) for n in range(18)]
    assert labels(pages) == [[NAMES[n % 3]] for n in range(18)]
    found = HSClus().fit(pages)
    late = found.predict([item(99, WAYS[way](name)) for name in NAMES])
    assert tuple(found.sections_[section].label for section in late) == NAMES


@pytest.mark.parametrize(
    "markup",
    [
        menu("Maps", item='class="inactive"'),
        "".join(link(f"category/c{n}/") for n in range(4)),
        '<article class="category-maps"></article><article class="category-pens"></article>',
        f'<div class="has-breadcrumbs">{"".join(link(f"p{n}") for n in range(30))}</div>',
        json_ld("Maps").replace('"itemListElement"', '"itemListElement": 3, "other"'),
    ],
)
def test_a_near_miss_states_nothing(markup):
    said = item(0, markup).position
    assert (said.trail, said.category, said.current) == ([], None, [])


def test_a_breadcrumb_outweighs_a_folder_that_cuts_across_it():
    pages = [item(n, WAYS["breadcrumb"](NAMES[n % 3]), f"shelf{n % 2}/{n}") for n in range(18)]
    assert labels(pages) == [[NAMES[n % 3]] for n in range(18)]


def test_a_folder_refines_a_menu_item_and_a_nested_menu_gathers_them():
    below = f"<ul><li>{link('c0', 'Maps')}<li>{link('c1', 'Pens')}</ul>"
    nested = f"<ul><li>{link('shop', 'Shop')}{below}</ul>"
    paths = [f"{'old' if n % 2 else 'new'}-maps/{n}" for n in range(10)]
    pages = [item(n, nested + menu("Maps", "class=active"), path) for n, path in enumerate(paths)]
    pages += [item(n, nested + menu(NAMES[n % 2 + 1], "class=active")) for n in range(10, 22)]
    assert labels(pages)[:2] == [["Shop", "Maps", "new maps"], ["Shop", "Maps", "old maps"]]
    assert labels(pages)[10:12] == [["Shop", "Pens"], ["Teas"]]


def test_a_page_heads_those_that_only_it_lists():
    pages = [item(n, f"<p>{NAMES[n % 3]}") for n in range(18)]
    for at, name in enumerate(NAMES):
        entries = " ".join(link(f"i{n}") for n in range(at, 18, 3))
        pages.append(extract(ROOT + front(name), f"<title>{name}</title>{entries}"))
    assert labels(pages) == [[NAMES[n % 3]] for n in range(21)]


@pytest.mark.parametrize(
    ("path", "relation", "body", "label"),
    [
        ("t{}", "rel=tag", "", "Lists by tag"),
        ("t{}", "rel=author", "", "Lists by author"),
        ("t{}", "", "<body class='archive date'>", "Lists by date"),
        ("tags/{}/", "", "", "Lists by tag"),
        ("2024/0{}/", "", "", "Lists by date"),
    ],
)
def test_lists_are_set_aside_and_the_content_has_the_tree(path, relation, body, label):
    draw = random.Random(0)
    lists = [path.format(draw.randint(1, 4)) for _ in range(30)]
    pages = [
        item(n, link(lists[n], "", relation) + WAYS["category link"](NAMES[n % 3]))
        for n in range(30)
    ]
    for each in sorted(set(lists)):
        entries = "".join(link(f"i{n}") for n in range(30) if lists[n] == each)
        pages.append(extract(ROOT + each, body + entries))
    assert labels(pages) == [[NAMES[n % 3]] for n in range(30)] + [[label]] * 4


def test_a_copy_with_no_breadcrumb_goes_with_its_original():
    def text(n):
        return f"<p>{' '.join(f'{word}{chr(97 + n)}' for word in ('red', 'long', 'steel'))}"

    pages = [item(n, WAYS["breadcrumb"](NAMES[n % 3]) + text(n)) for n in range(18)]
    assert labels([*pages, item(4, text(4), "copy")])[-1] == ["Pens"]


def test_posts_that_share_only_a_template_are_a_section():
    posts = [item(n, "<body class=single-post>") for n in range(40)]
    others = [item(n, WAYS["breadcrumb"](NAMES[n % 3])) for n in range(40, 58)]
    found = labels(posts + others)
    assert found[:40] == [found[0]] * 40
    assert found[0] not in ([], *found[40:])


def test_breadcrumbs_that_contradict_each_other_still_give_a_tree():
    orders = [("a", "b")] * 8 + [("b", "a")] * 4 + [("c",)] * 6
    pages = [item(n, f"<p class=crumbs>{''.join(map(link, o))}") for n, o in enumerate(orders)]
    assert labels(pages) in ([[top]] * 12 + [["c"]] * 6 for top in "ab")


@pytest.mark.parametrize("name", ["\ufffd\ufffd", "https://example.org/c0", "»"])
def test_an_unreadable_name_is_no_label(name):
    trails = (f"<p class=crumbs>{link('', 'Home')}{link(f'c{n % 2}', name)}" for n in range(12))
    found = labels([item(n, trail) for n, trail in enumerate(trails)])
    assert found[:2] == [["Other pages"], ["Other pages (2)"]]
