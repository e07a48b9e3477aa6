"""The constants that decide the section model's results.

Modules read them as `tuning.NAME`, so a test or benchmark can patch one here. Block sizes and
safety bounds stay beside the code that they bound.
"""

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
# In a site of more pages, common terms are weighed down so that they don't drown the links.
LARGEST_UNDAMPED_SITE = 3_000
# A term on no more pages than this keeps its full weight.
PAGES_OF_A_RARE_TERM = 300


# --- Numbered pages of one list

# The words that a later page of a list may add to the first page's title.
MOST_WORDS_ADDED_IN_SERIES = 2
# A series this long that lists little else, such as a calendar, is not folded into one page.
LONG_SERIES = 10


# --- The size and depth of sections

# The fewest pages in a section.
SMALLEST_SECTION = 4
# The fewest pages that can be split.
FEWEST_TO_SPLIT = 2 * SMALLEST_SECTION
# Below the top level, fewer pages or branches than this are not clustered by similarity.
FEWEST_TO_CLUSTER_AGAIN = 30
# The greatest depth of the hierarchy.
MOST_LEVELS = 8


# --- Splitting by similarity

# A larger set is split by a sample of this size, which bounds the n × n matrices.
SPLIT_SAMPLE_SIZE = 1_500
# A split with less modularity is dropped.
LEAST_MODULARITY = 0.1
# Below the top level, a split needs this multiple of the modularity found in shuffled features.
LEAST_GAIN_OVER_CHANCE = 1.75
# Above this many pages, two of a sample rarely share a link, so `sketch.py` splits the set.
MOST_WITHOUT_SKETCH = 100_000
# The length of a sketch.
SKETCH_DIMENSIONS = 24
# The steps of power iteration that make the sketches.
SKETCH_POWER_STEPS = 8
# SCAN's ε is tried at these quantiles of the edges' structural similarity.
SCAN_EPSILON_QUANTILES = np.arange(0, 1, 0.05)
# The values of SCAN's μ that are tried.
SCAN_MUS = (3, 5, 8, 13, 21, 34, 55)


# --- Attaching the pages outside a sample

# With more unplaced pages than this, the sample's parts are only a guess, and every page may move.
FEWEST_TO_REASSIGN = 2_000
# Reassigning stops when over this share of the pages stay where they are.
SETTLED_SHARE = 0.98
# It also stops after this many rounds.
REASSIGNMENT_ROUNDS = 4
# Parts are joined if they are this many times as alike as the lower quartile of pairs of parts.
LEAST_PART_KINSHIP = 1.5


# --- Finding a page's parent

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
# An ancestor of this share of a set's pages is its trunk, and the set is split below it.
TRUNK_SHARE = 0.9
# The share that makes a menu item the trunk, when no other menu item has a sizeable branch.
MENU_TRUNK_SHARE = 2 / 3
# Another menu item counts only if its branch has this share of the largest one's pages.
RIVAL_SHARE = 0.1


# --- Splitting by the site's own folders and outline

# Folders or branches are followed only if the similarity's assortativity over them reaches this.
LEAST_STATED_ASSORTATIVITY = 0.05
# The share of the pages that an outline must hold. Folders that hold less need more cohesion.
LEAST_STATED_COVER = 0.5
# The share of its similarity, beyond chance, that a folder keeps inside. Twice chance also does.
LEAST_FOLDER_COHESION = 0.15
# The share of its similarity that a folder must keep inside, where most pages lie in no folder.
LEAST_LONE_FOLDER_COHESION = 0.25
# A menu with more branches than this has them grouped, if they form clusters.
LONGEST_FLAT_MENU = 12
# A shorter menu's branches are grouped if that multiplies modularity by more than this.
LEAST_GAIN_BY_GROUPING = 1.05
# More branches than a reader takes in are grouped by similarity, menu or not.
MOST_SIBLINGS = 40
# Up to this many pages that the site itself lists side by side are left unsplit.
LONGEST_PLAIN_LIST = 100


# --- Labels, URL patterns and the placement of new pages

# The share of a section that a page must head, list or be linked from, to stand for it.
FRONT_PAGE_COVER = 0.8
# A beginning or ending that over this share of titles have is the site's name.
TITLE_BOILERPLATE_SHARE = 0.5
# A word can label a section if over this share of its titles have it.
LABEL_WORD_COVER = 0.15
# The most words in a label that is made from titles.
MOST_LABEL_WORDS = 3
# The precision and the recall that a section's URL pattern must reach.
URL_PATTERN_FIT = 0.9
# A section's centroid keeps this many links, and as many terms.
FEATURES_PER_CENTROID = 150
