"""The constants that decide which fields are matched."""

# Weights of a field's words. Those of its label weigh 1.

ASIDE_WEIGHT = 0.3
"""Of stop words, and of a label's words in brackets."""
PROMPT_WEIGHT = 0.7
"""Of a first option such as "All makes"."""
NAME_WEIGHT = 0.5
"""Of its name, beside a label. With no label, 1."""
KEYWORD_WEIGHT = 0.6
"""Of the word "keyword", for each sign that the field is a keyword box."""

# Weights of its options. Their words and numbers weigh 1 together.

SIZES_WEIGHT = 0.6
"""Of the sizes of the numbers in a list of amounts or years."""
LEAST_SHARE_OF_SIZES = 0.05
"""A group of fields lists numbers if sizes make up more than this share of its options."""

# Similarity.

OPTIONS_WEIGHT = 0.8
"""How alike equal options make two fields whose words differ."""
OTHER_OPTIONS_WEIGHT = 0.5
"""Scales the similarity of the words of two lists that share no option."""
OTHER_SHAPE_WEIGHT = 0.9
"""Scales the similarity of a text box and a list."""
NO_END_WEIGHT = 0.7
"""Scales the similarity of one end of a range and a field that is no end. Numbers get 0."""
CONCEPT_WEIGHT = 0.8
"""How alike one concept makes two fields whose words and options differ."""
NO_CONCEPT_WEIGHT = 0.8
"""Scales the similarity of a field with a concept and one with none."""

# Merging.

LEAST_SIMILARITY = 0.3
"""Fields are one wording while they are this alike on average."""
MOST_CLASHES = 0.25
"""Two groups stay apart if more than this share of the smaller one's forms have both."""
LEAST_WITH_MEANING = 0.55
"""Wordings are one attribute while their similarity and their meanings' cosine add up to this."""
LEAST_WITHOUT_MEANING = 0.3
"""The same with no model."""
AVOIDANCE_WEIGHT = 0.7
"""How much more alike two wordings are if they don't meet, though they are so common that they
would by chance."""

# Moving fields between wordings.

REASSIGNMENT_ROUNDS = 3
LEAST_TO_MOVE = 0.2
"""The lowest score with which a field joins another group."""
PLACE_WEIGHT = 0.3
"""What a field gains by standing where a group always does, for each of its two neighbours."""
LEAST_FOR_PLACE = 0.01
"""A field less like a group than this gains nothing by its place, which alone proves nothing."""
PLACE_SMOOTHING = 2
"""Added to the count of a group's neighbours, so that a few sightings prove little."""
COMMONNESS_POWER = 0.3
"""A score is scaled by twice the share of forms that have the group, to this power."""
