"""Every number that ranking was tuned on. docs/benchmarks.md has the data, and the figures that they give."""

# The output of scripts/fit_weights.py: log odds for each unit of a feature. Fit again after changing a feature.
FITTED = {
    "meaning": -0.64,
    "meaning of the one before": -4.05,
    "meaning of the second before": 1.26,
    "meaning of the one after": 1.13,
    "meaning joined to the one before": 8.97,
    "best meaning in the thread": 3.32,
    "words": 1.62,
    "words of the one before": -0.04,
    "words of the second before": 0.10,
    "words of the one after": 0.31,
    "words joined to the one before": 0.42,
    "words within two places": 2.31,
    "best words in the thread": 2.64,
    "opens with a word asked for": 1.33,
    "answers a question with the meaning": 0.52,
    "answers a question with the words": 1.53,
    "said in the period named": 4.46,
    "said soon after the period": 3.43,
    "tells a time": 0.28,
    "tells a time, asked when": 1.84,
    "in the first person": 0.58,
    "a short, impersonal reply": -0.22,
    "a habit, taste or rule": 0.78,
    "ends with a question": -0.27,
    "opens its thread": 0.60,
    "continues its memory": -0.17,
    "in a long answer": -3.32,
    "in a long answer, asked for": 3.20,
}

# Further log odds, for what those conversations lack. Set by hand against tests/integration/service/ranking.
SAVED = 1.0
ONLY_ASKS = -6.0  # Times its meaning: having asked the same before is no answer.
INACTIVE = -3.0
HOLDS_IDENTIFIER = 6.0

# What a passage's support adds to its cosine. Chosen on a grid, to pass the most questions while under one unrelated
# prompt in fifty passes.
SUPPORT_COVERAGE = 0.20
SUPPORT_NAME = 0.14
SUPPORT_PERSONAL = 0.18
SUPPORT_ESSAY = -0.10
# The support at which a query is as likely as not to bear on memory, and how gradually that changes.
SUPPORT_EVEN = 0.50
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
