"""The constants that decide the section model's results.

Modules read them as `tuning.NAME`, so a test or benchmark can patch one here. Block sizes and
safety bounds stay beside the code that they bound.
"""

from typing import Literal

import numpy as np

from formgrove.models.html.words import Location

# --- A page's terms and links

# A word's weight by where it stands. Margins and option lists repeat over a site, so they get none.
LOCATION_WEIGHTS: dict[Location, int] = {
    "title": 8,
    "heading": 3,
    "summary": 2,
    "body": 1,
    "link": 1,
}
# A page keeps this many of its heaviest words.
MOST_TERMS_PER_PAGE = 120
# A URL that over this share of the pages link to is a menu item.
SITE_WIDE_SHARE = 0.8
# A term on no more pages than this keeps its full weight.
PAGES_OF_A_RARE_TERM = 300
# Pages whose titles start alike are copies of one item if their words are this alike.
LEAST_COSINE_OF_COPIES = 0.5

# --- Weighing what a site states

Evidence = Literal[
    "breadcrumb",
    "category",
    "current item",
    "folder",
    "nested menu",
    "listing",
    "way up",
    "folder with no page",
    "template",
]
# Markup that exists to say where a page stands counts most, and a guess from links least.
TRUST: dict[Evidence, float] = {
    "breadcrumb": 8,
    "category": 3,
    "current item": 3,
    "folder": 3,
    "way up": 1.5,
    "listing": 1.4,
    "nested menu": 1.2,
    "folder with no page": 0.9,
}
# A lighter claim is ignored.
LEAST_WEIGHT = 0.9
# The share of its similarity, beyond chance, that doubles a claim's weight. Twice chance also does.
FULL_COHESION = 0.15
# The share of a set of pages that stands for the set.
NEARLY_ALL = 0.8
# The share of an entry that a list needs, where the lists that have it share it by their lengths.
LEAST_LISTING_SHARE = 0.2
# Fewer pages are not put together for their template alone.
FEWEST_IN_TEMPLATE = 30

# --- Finding unmarked breadcrumbs

# A parent needs this many pages that link to it from the same place among their links.
FEWEST_CHILDREN = 2
# Where two pages link to each other, the link to the parent is the one whose target and place recur
# on this many times as many pages.
LEAST_UP_LINK_IMBALANCE = 2
# The share of all links to a parent that must stand at that place.
LEAST_UP_LINK_CONCENTRATION = 0.3
# A place is the template's usual one for links up if this share of the links there lead up.
LEAST_UP_LINK_SHARE_OF_PLACE = 0.4
# Of the pages with an extra link to a menu item, this share must have it at one position.
LEAST_BREADCRUMB_LINE_UP = 0.3

# --- The size and depth of sections

# The fewest pages in a section.
SMALLEST_SECTION = 4
# The greatest depth of the hierarchy.
MOST_LEVELS = 8
# A branch with this share of a section's pages is the same section.
TRUNK_SHARE = 0.9
# More branches than a reader takes in are grouped by similarity, if nothing heads them.
MOST_SIBLINGS = 20

# --- Splitting by similarity

# Below the top level, fewer pages than this are not clustered, by each method. Small clusters
# come and go as a site grows, and the default method has the site's own small sections.
FEWEST_TO_CLUSTER_AGAIN = {"outline": 60, "modularity": 30, "scan": 30}
# A split with less modularity is dropped.
LEAST_MODULARITY = 0.1
# Below the top level, a split needs this multiple of the modularity found in shuffled features.
LEAST_GAIN_OVER_CHANCE = 1.75
# A larger set is split by a sample of this size, which bounds the n × n matrices.
SPLIT_SAMPLE_SIZE = 1_500
# Every page then moves to its best cluster, this many times.
SAMPLE_ROUNDS = 4
# SCAN's ε is tried at these quantiles of the edges' structural similarity.
SCAN_EPSILON_QUANTILES = np.arange(0, 1, 0.05)
# The values of SCAN's μ that are tried.
SCAN_MUS = (3, 5, 8, 13, 21, 34, 55)

# --- Labels, URL patterns and the placement of new pages

# A beginning that over this share of titles have is the site's name.
TITLE_BOILERPLATE_SHARE = 0.4
# A word can label a section if over this share of its titles have it.
LABEL_WORD_COVER = 0.15
# The most words in a label that is made from titles.
MOST_LABEL_WORDS = 3
# The precision and the recall that a section's URL pattern must reach.
URL_PATTERN_FIT = 0.9
# A section's centroid keeps this many links, and as many terms.
FEATURES_PER_CENTROID = 150
