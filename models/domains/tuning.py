"""The constants that decide the domain model's results.

Modules read them as `tuning.NAME`, so that a benchmark can change one and measure its worth. The
weights of a source's passages are in `..meaning.passages`.
"""

from formgrove.models.html.words import Location

# --- Vectors

# A word's weight by where it stands on a page. Elsewhere it weighs 1.
LOCATION_WEIGHTS: dict[Location, float] = {
    "title": 3,
    "summary": 2,
    "heading": 2,
    "link": 0.5,
    "margin": 0.3,
}
# Words are reduced to one dimension for this many sources.
SOURCES_PER_DIMENSION = 4
# A page or form with about this many rare words counts half as much as a long one.
WORDS_FOR_HALF_WEIGHT = 10
# Meaning's part in the similarity of two sources. Their words have the rest.
MEANING_SHARE = 0.7
# With this many distinct sources, a language's own centre counts as much as the whole crawl's.
SOURCES_FOR_OWN_CENTRE = 10

# --- The tree

# A source has as many neighbours as the number of sites to this power.
NEIGHBOURS_POWER = 1 / 3
# How often each source is averaged with its neighbours.
SMOOTHING_ROUNDS = 2
# What being cited by the same hubs adds to two sources' similarity, in choosing neighbours.
CO_CITATION_WEIGHT = 0.1
# Groups are joined while their averaged members are this similar in meaning.
JOINING_SIMILARITY = 0.5
# The joining threshold where words count too: with no meanings, and within a domain.
JOINING_SIMILARITY_BY_WORDS = 0.4
# Domains are joined into a broad topic while their centroids are this similar.
BROAD_SIMILARITY = 0.3
# A source fits a domain if its score reaches FIT_SHARE × the square of the median member's score.
# That threshold is capped at MOST_THRESHOLD.
FIT_SHARE, MOST_THRESHOLD = 0.6, 0.33
# A group whose median member scores less than this is too loose to be a domain.
LEAST_MEMBER_SCORE = 0.25
# A source joins a narrow topic if its dot product with the topic's direction reaches this.
LEAST_LEANING = 0.1

# --- The operator's edits, and ids

# Two groups are of one subject if the similarity between them is this share of that within them.
SAME_SUBJECT = 0.65
# A source stays in its earlier domain while that scores this share of the nearest.
CLOSE_CALL_SHARE = 0.8
# The least cosine to join a declared topic that has only a name, and one that has examples.
NAME_SIMILARITY, EXAMPLE_SIMILARITY = 0.28, 0.55

# --- The paper's methods

# LOC in the paper's Equation 1.
PAPER_LOCATION_WEIGHTS: dict[Location, float] = {"title": 3, "option": 0.1, "summary": 0}
# CAFC-C stops when under this share of the sources move.
KMEANS_STABLE_SHARE = 0.1
