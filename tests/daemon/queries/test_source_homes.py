import pytest

from formgrove.daemon.queries.sites.source_homes import SITE, Outline

# Section 1 holds most of the site, and its children are 4 and 5.
OUTLINE = Outline(
    {1: SITE, 2: SITE, 3: SITE, 4: 1, 5: 1}, {SITE: 101, 1: 80, 2: 10, 3: 10, 4: 70, 5: 9}
)


@pytest.mark.parametrize(
    ("own_pages", "homes"),
    [
        ({SITE: 1, 1: 1, 2: 10, 3: 10, 4: 70, 5: 9}, {SITE}),
        ({2: 2, 3: 2, 4: 2}, {SITE}),
        ({1: 1, 4: 70, 5: 9}, {1}),
        ({4: 70}, {4}),
        ({5: 1}, {5}),
        ({1: 1}, {1}),
        ({2: 1, 5: 9}, {2, 5}),
        ({SITE: 1, 2: 10}, {SITE, 2}),
    ],
)
def test_a_source_lives_where_it_is_spread_or_ends(own_pages, homes):
    presence = OUTLINE.locate(own_pages)
    assert {section for section, (_, home) in presence.items() if home == "here"} == homes
    assert presence[SITE][0] == sum(own_pages.values())
