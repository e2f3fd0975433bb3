"""Every number that ranking was tuned on. docs/benchmarks.md has the data, and the figures that they give."""

# The output of scripts/fit-weights: log odds for each unit of a feature. Fit again after changing a feature.
FITTED = {
    "meaning": 0.56,
    "meaning of the one before": -3.17,
    "meaning of the second before": 1.32,
    "meaning of the one after": 0.98,
    "meaning joined to the one before": 6.76,
    "best meaning in the thread": 3.22,
    "words": 1.54,
    "words of the one after": 0.31,
    "words joined to the one before": 0.53,
    "words within two places": 2.27,
    "best words in the thread": 2.63,
    "opens with a word asked for": 1.27,
    "answers a question with the meaning": 0.58,
    "answers a question with the words": 1.44,
    "said in the period named": 3.87,
    "said soon after the period": 2.83,
    "tells a time, asked when": 1.95,
    "tells a time, near the period": 1.09,
    "names something, asked which": 0.42,
    "counts something, asked how many": 1.20,
    "in the first person": 0.55,
    "a short, impersonal reply": -0.21,
    "a habit, taste or rule": 0.79,
    "ends with a question": -0.26,
    "opens its thread": 0.43,
    "continues its memory": -0.27,
    "in a long answer": -3.26,
    "in a long answer, asked for": 2.98,
}

# Further log odds, for what those conversations lack. Not fitted: chosen against tests/server/ranking.
SAVED = 1.0
ONLY_ASKS = -6.0  # Times its meaning: having asked the same before is no answer.
INACTIVE = -3.0
HOLDS_IDENTIFIER = 6.0

# What a passage's support adds to its cosine. Chosen on a grid, to pass the most questions for the fewest
# unrelated prompts, in those conversations and in the small stores of tests/support/paraphrases.py.
SUPPORT_COVERAGE = 0.20
SUPPORT_NAME = 0.14
SUPPORT_PERSONAL = 0.18
SUPPORT_ESSAY = -0.10
SUPPORT_SPARSE = 0.045  # For each factor of ten by which there are fewer passages than FULL_STORE.
FULL_STORE = 1000
# The support at which a query is as likely as not to bear on memory, and how gradually that changes.
SUPPORT_EVEN = 0.51
SUPPORT_SPREAD = 0.04
# What a search demands of a passage that has none of its words.
SUPPORT_TO_LIST = 0.30
# What recall demands of each passage, once the query is known to bear on memory.
SUPPORT_TO_RECALL = 0.20

# A score falls by a factor of e for each SCORE_SPREAD of merit below the best. Recall shows nothing under FLOOR.
SCORE_SPREAD = 6.0
FLOOR = 0.3

# A passage repeats another if their cosine is this high and no more than this share of its terms is new.
REPEAT_COSINE = 0.75
REPEAT_NEW_TERMS = 0.15
# A later passage may update the best one if their cosine is this high, and its merit and meaning this close.
VERSION_COSINE = 0.35
VERSION_MERIT = 2.5
VERSION_MEANING = 0.2
# The merit that a broad view gives up to avoid a passage identical to one that it has.
VARIETY = 12.0
