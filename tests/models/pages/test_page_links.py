from formgrove.models.pages.extraction import extract
from formgrove.models.pages.features import Link, LinkGroup


def page(html):
    return extract("https://a.example/dir/page", html)


def items(names):
    return "<ul>" + "".join(f"<li><a href=/{name}>{name}</a>" for name in names) + "</ul>"


def test_links_resolve_against_the_base_and_bad_ones_are_dropped():
    html = """<base href="https://b.example/x/"><a href="http://[bad">bad</a><a href=y>one</a>
        <A HREF="//c.example/z">two</A><a href="mailto:desk@a.example">mail</a>"""
    assert page(html).links == [
        Link("https://b.example/x/y", "one"),
        Link("https://c.example/z", "two"),
    ]


def test_a_bad_base_is_ignored():
    html = '<base href="http://[bad"><a href=y>one</a>'
    assert page(html).links == [Link("https://a.example/dir/y", "one")]


def test_links_to_the_page_itself_are_dropped():
    assert page("<a href=#top>up</a><a href=page>here</a><a name=x>mark</a>").links == []


def test_repeated_links_keep_the_first_anchor_that_says_something():
    html = "<a href=/b><img></a><a href=/b#c><img alt=Atlas> of\n maps</a><a href=/b>more</a>"
    assert page(html).links == [Link("https://a.example/b", "Atlas of maps")]


def test_frames_and_image_maps_are_links():
    html = "<frameset><frame src=/menu></frameset><map><area href=/north></map>"
    assert [link.url[17:] for link in page(html).links] == ["/menu", "/north"]


def test_a_link_is_in_the_margin_only_if_it_is_nowhere_else():
    html = f"<header><nav>{items('ab')}</nav><main>{items('bc')}</main>"
    assert [link.in_margin for link in page(html).links] == [True, False, False]


def test_four_siblings_of_one_shape_are_parallel_and_three_are_not():
    html = f"<h2>Few</h2>{items('abc')}<h2>Enough</h2>{items('defg')}"
    assert page(html).link_groups == [LinkGroup([3, 4, 5, 6], "Enough")]


def test_each_column_of_a_table_is_a_group():
    rows = "".join(f"<tr><td><a href=/a{n}>a</a><td><a href=/b{n}>b</a>" for n in range(4))
    groups = page(f"<table>{rows}</table>").link_groups
    assert [group.links for group in groups] == [[0, 2, 4, 6], [1, 3, 5, 7]]


def test_a_sibling_of_another_shape_stays_out():
    html = items("abcd").replace("</ul>", "<li><p><a href=/e>e</a></p></ul>")
    assert page(html).link_groups == [LinkGroup([0, 1, 2, 3])]


def test_a_repeated_menu_is_one_group_and_a_repeated_link_is_none():
    assert len(page(items("abcd") + items("dcba") + items("eeee")).link_groups) == 1


def test_a_route_is_kept_in_links_within_the_document_and_never_in_an_action():
    html = '<a href="#!/law">L</a><a href="/p#/red">P</a><form><input type=search name=q></form>'
    page = extract("https://a.example/#!/maps", html)
    assert [link.url for link in page.links] == ["https://a.example/#!/law", "https://a.example/p"]
    assert page.forms[0].action == "https://a.example/"


def test_the_order_of_links_keeps_repeats_and_marks_those_that_are_dropped():
    html = '<a href="/a">1</a><a href="mailto:x">2</a><a href="/b">3</a><a href="/a#top">4</a>'
    assert page(html).link_order == [0, None, 1, 0]
