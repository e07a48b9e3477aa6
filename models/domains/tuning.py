"""The constants that decide the domain model's results.

Modules read them as `tuning.NAME`, so a test or benchmark can patch one here. Block sizes and
safety bounds stay beside the code that they bound.
"""

from formgrove.models.pages.features import Location

# --- Words and meaning

# A word's weight by where it stands on a page. Elsewhere it weighs 1.
LOCATION_WEIGHTS: dict[Location, float] = {"title": 3, "summary": 2, "heading": 2, "margin": 0.5}
# The same with `paper=True`: LOC in the paper's Equation 1.
PAPER_LOCATION_WEIGHTS: dict[Location, float] = {"title": 3, "option": 0.1, "summary": 0}
# A page or form with about this many rare words counts half as much as a long one.
WORDS_FOR_HALF_WEIGHT = 10
# The length of the overlapping pieces of a site's name that count as terms.
SITE_NAME_FRAGMENT_LETTERS = 4
# Meaning's part in the similarity of two sources. Their words have the rest.
MEANING_SHARE = 0.55
# The weight that a term keeps when the sources that use it share no meaning.
LEAST_TERM_FOCUS = 0.02


# --- Which of a site's sources are clustered

# A site's other sources are only assigned afterwards.
MOST_VOTERS_PER_SITE = 3
# Voters are chosen among this many of a site's sources, those with most terms.
VOTER_CANDIDATES_PER_SITE = 20
# Two sources of a site count once if the Jaccard index of their terms reaches this.
SAME_VOTER_OVERLAP = 0.3


# --- Hubs

# Random sets of sources drawn to learn how alike a hub's sources are by chance.
RANDOM_HUBS = 500
# The share of those random sets that would pass as a hub with a topic.
HUB_FALSE_TRUST_RATE = 0.01
# The weight of being cited by the same hubs, where having the same text weighs 1.
CO_CITATION_WEIGHT = 0.25


# --- Finding groups

# All pairs of sources are compared only within a sample of this size.
TOPIC_SAMPLE_SIZE = 3000
# A source more like an earlier one than this is a copy, and stays out of the first sample.
COPY_SIMILARITY = 0.9
# Each source is linked to this many neighbours, times the square root of the sample's size.
NEIGHBOURS_PER_ROOT = 0.6
# With more, a small topic's links would mostly lead to its relatives, and join it to them.
MOST_NEIGHBOURS = 18
# The fewest sources in a domain that is found. A small crawl needs fewer.
SMALLEST_DOMAIN = 5
# In a crawl of fewer sources, one is enough for a domain.
TINY_CRAWL = 10
# A source is sampled again if it scores under this share of its group's median.
RESAMPLE_SCORE_SHARE = 0.3
# A new group must multiply its members' median score by this.
NEW_GROUP_GAIN = 2
# Runs of 2-means, of which the best halves a group when more domains are asked for.
SPLIT_TRIES = 5


# --- Refining groups by k-means

# The most rounds of k-means.
REFINEMENT_ROUNDS = 10
# With more sources than this, centroids are refined on a sample of each group.
MOST_REFINED_IN_FULL = 5000
# The size of that sample.
REFINEMENT_SAMPLE_PER_GROUP = 300
# The sample has settled once over this share of it stays where it is.
REFINEMENT_SETTLED_SHARE = 0.99


# --- Merging groups. Likeness is the mean similarity between two groups over that within them.

# Groups this alike are one topic, even when none of their members are neighbours.
MERGE_LIKENESS = 0.65
# Less alike groups merge if likeness × their share of neighbour links reaches this.
MERGE_SUPPORT = 0.045
# The same without meaning. It is higher, as words make unrelated pages alike too.
MERGE_SUPPORT_BY_WORDS = 0.065
# Groups whose members are more similar than this need more support. Each shows its topic plainly,
# and a small one's links lead to its relative only because it has so few members.
TIGHT_GROUP_SIMILARITY = 0.2
# Groups this alike in meaning alone are one topic, whatever their words.
MERGE_LIKENESS_IN_MEANING = 0.68
# Groups merge at this cosine of their pages, with terms weighted by how well they tell groups
# apart.
MERGE_FOCUSED_COSINE = 0.6
# In that cosine, a group counts as at least this share as tight as the other. One with nothing in
# common would otherwise point the same way as any group.
LOOSEST_GROUP_SHARE = 0.2
# The members of each group from which that cosine is computed.
FOCUSED_SAMPLE_PER_GROUP = 200
# When a large crawl's terms are focused, a group counts as its size to this power. If all counted
# alike, the many scraps of a large topic would make its words look like everyone's.
FOCUS_SIZE_POWER = 0.5


# --- Whether a group has a topic

# Its median member must outscore the sources outside it by this much.
LEAST_COHESION = 0.07
# It needs this over the root of its size on top: any crawl has a few sources alike by chance.
COHESION_BY_CHANCE = 0.5
# Caps the outsiders' score. Above it they are of the same topic, as in a crawl that has only one.
MOST_OUTSIDER_SCORE = 0.15
# Without meaning, a group whose median member scores less shares only what any page says.
LEAST_MEMBER_SCORE_BY_WORDS = 0.15
# Stands in for the outsiders' score when a group has none.
USUAL_OUTSIDER_SCORE = 0.05


# --- The score that a source needs to fit a domain

# A threshold stands this far along the way from an outsider's score to a member's.
THRESHOLD_POSITION = 0.35
# The same without meaning.
THRESHOLD_POSITION_BY_WORDS = 0.2
# Caps the member's score. Members more alike come from one template, and newcomers may not.
MOST_MEMBER_SCORE = 0.6
# No threshold is lower.
LEAST_THRESHOLD = 0.05
# A centroid keeps this many of its heaviest terms.
MOST_CENTROID_TERMS = 10_000


# --- Pins, and keeping domains from one fit to the next

# A source fits a domain if it is this share of the threshold like one of its stray pins.
PIN_SCORE_SHARE = 0.7
# For a source that fits a domain already, its cosine with a pin is raised to this.
PIN_POWER = 2
# A domain grown from pins and the rest of its cluster are one topic at this likeness. It is under
# `MERGE_LIKENESS`, as the parts of a topic that was cut on purpose are less alike.
GROWTH_LIKENESS = 0.44
# The same with `n_domains`, which may have forced two topics into one cluster.
GROWTH_LIKENESS_IF_FIXED = 0.52
# A rest no larger than this share of the grown domain is too small to stand alone.
GROWTH_LEFTOVER_SHARE = 0.125
# How often a domain is grown again inside its last result, to shed a neighbouring topic.
GROWTH_NARROWINGS = 2
# Pins stand for a group that they are this like. A random sample of it scores about 1.
TYPICAL_PINS_LIKENESS = 0.7
# A source needs this share of the median member's score to join a growing domain.
GROWTH_SCORE_SHARE = 0.4
# However little a few pins share, their centroid is taken to be at most this much noise.
MOST_CENTROID_NOISE = 0.75
# A source stays in its earlier domain while that scores this share of the nearest.
CLOSE_CALL_SHARE = 0.8
# An earlier domain that a fit missed is put back only if this many members still prefer it.
FEWEST_TO_RESTORE_DOMAIN = 4


# --- Topics that the operator has only named

# A name needs this cosine with a centroid to take the whole cluster.
NAME_TO_CLUSTER_COSINE = 0.22
# It also needs this share of a member's score. "Ferries" is near flights, but less so than they
# are.
NAME_SHARE_OF_MEMBER_SCORE = 0.75
# Caps that member's score, as no name comes as near to a tight cluster as its members do.
MOST_MEMBER_SCORE_FOR_NAMES = 0.55
# Names within this share of a cluster's best one divide its members between them.
RIVAL_NAME_SHARE = 0.8
# A name takes a lone source from this cosine on, unless the source's cluster is nearer.
NAME_TO_SOURCE_COSINE = 0.28
# A name shares few words with a source, so without meaning its cosines are multiplied by this.
NAME_SCALE_BY_WORDS = 3
# A source's score is this much its cosine with the name, and the rest that with the members.
NAME_WEIGHT = 0.3
# A topic's threshold is this multiple of the square of its median member's score. A loose topic,
# such as news, then asks for less than a tight one.
TOPIC_STRICTNESS = 1.8
# The bounds of that threshold.
LEAST_TOPIC_THRESHOLD, MOST_TOPIC_THRESHOLD = 0.1, 0.22
# A topic draws sources like its members once it has this many.
FEWEST_TO_GROW_TOPIC = 3
# A topic draws a source out of another cluster only with this share of its score there.
TOPIC_PULL_SHARE = 0.4
# The same for a topic whose name describes no cluster.
LONE_TOPIC_PULL_SHARE = 0.75
# How often topics draw and release sources.
TOPIC_GROWTH_ROUNDS = 3


# --- Labels

# A telling word is at least this many times as common in the domain as outside it.
TELLING_WORD_LIFT = 3
# The most telling words from which a label is chosen.
TELLING_LABEL_CANDIDATES = 40
# With meaning, this many of the members' commonest words are candidates too.
COMMON_LABEL_CANDIDATES = 15
# Members needed to label in the wanted language. One source says too much about itself.
FEWEST_IN_LABEL_LANGUAGE = 2
# The members whose titles and fields are read for a label.
LABEL_SAMPLE_SIZE = 300
# A word in a title names the topic, one in a field's label describes it, and others may do neither.
LABEL_WEIGHT_IN_NAME, LABEL_WEIGHT_IN_FIELD, LABEL_WEIGHT_ELSEWHERE = 1.0, 0.1, 0.01
# A word is shown with its neighbour ("zip code") if they are together in this share of its uses.
LABEL_PHRASE_SHARE = 0.7
# A word of this many letters repeats a longer one that starts with it.
SHORTEST_LABEL_ROOT = 4
# The words or phrases in a label.
LABEL_PARTS = 3


# --- The paper's methods

# CAFC-C stops when under this share of the sources move.
KMEANS_STABLE_SHARE = 0.1
# HAC compares all pairs, so it clusters a sample of this size.
HAC_SAMPLE_SIZE = 3000
