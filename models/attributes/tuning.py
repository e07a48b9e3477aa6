"""The settings of field matching. They were chosen on tel8's music, movies, jobs and airfares."""

# Weights of a field's words. Those of its label weigh 1.

ASIDE_WEIGHT = 0.3
"""Of stop words, and of a label's words in brackets."""
PROMPT_WEIGHT = 0.7
"""Of a first option such as "All makes"."""
NAME_WEIGHT = 0.5
"""Of its name, beside a label. With no label, 1. tel8 has no names, so this was not tuned."""
KEYWORD_WEIGHT = 0.6
"""Of the word "keyword", for each sign that the field is a keyword box."""

# Similarity.

OPTIONS_WEIGHT = 0.7
"""How alike equal options make two fields whose words differ."""
OTHER_SHAPE_WEIGHT = 0.9
"""Scales the similarity of a text box and a list."""
NO_END_WEIGHT = 0.7
"""Scales the similarity of one end of a range and a field that is no end."""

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
