"""Every number that ranking was tuned on. docs/benchmarks.md has the data, and the figures that they give."""

# The output of scripts/fit-weights: log odds for each unit of a feature, for a question about the past and for a
# message that wants advice. Fit again after changing a feature or the classifiers.
FITTED = {
    "meaning": (1.77, 1.38),
    "meaning of the one before": (-1.86, -3.51),
    "meaning of the second before": (1.12, 0.83),
    "meaning of the one after": (1.0, -0.35),
    "meaning joined to the one before": (4.53, 7.5),
    "best meaning in the thread": (5.61, -0.19),
    "words": (1.35, -2.16),
    "words of the one after": (0.06, -1.64),
    "words joined to the one before": (0.98, 2.06),
    "words within two places": (2.11, 1.42),
    "best words in the thread": (1.73, -0.57),
    "opens with a word asked for": (1.15, -0.38),
    "answers a question with the meaning": (0.32, -0.08),
    "answers a question with the words": (1.15, -0.3),
    "said in the period named": (5.19, -1.53),
    "said soon after the period": (5.0, -1.88),
    "tells a time, asked when": (1.7, -0.71),
    "tells a time, near the period": (0.7, 1.47),
    "names something, asked which": (0.39, -0.15),
    "counts something, asked how many": (1.24, -0.02),
    "in the first person": (0.41, 0.82),
    "a short, impersonal reply": (-0.85, -2.35),
    "a habit, taste or rule": (0.22, 0.89),
    "ends with a question": (-0.07, -0.08),
    "opens its thread": (0.35, 0.23),
    "continues its memory": (0.13, -0.52),
    "in a long answer": (-2.37, -0.6),
    "in a long answer, asked for": (2.1, 1.78),
    "by the assistant": (0.04, -0.8),
    "length": (0.37, -0.06),
    "like the best few": (-0.71, 0.29),
    "sounds lasting": (0.01, -0.15),
    "lasting": (1.9, 2.26),
    "has a highlight": (-0.5, -0.04),
    "meaning of its best sentence": (1.07, 4.8),
    "relevance of its best highlight": (0.84, 5.09),
    "best relevance in the thread": (0.42, -0.32),
    "lasting, with the words": (-0.67, 1.85),
    "lasting, after the meaning": (0.0, -3.03),
    "lasting, in a thread with a name asked for": (-1.13, -0.01),
    "holds a name asked for": (-0.0, -0.01),
    "a rule": (-0.02, 0.11),
    "a todo or an event": (-0.08, -0.76),
    "amends something": (0.55, -0.22),
    "replaced since": (-0.51, -0.04),
    "due in the period named": (2.9, -1.85),
}
# Log odds that a query bears on memory, for each unit of a sign.
GATE = {
    "bias": -5.06,
    "depends on who asks": 0.9,
    "asks for advice": 0.48,
    "asks about the user": 1.16,
    "depends on who asks, with few memories": 2.08,
    "best support": 7.27,
    "best likeness of a highlight": 5.81,
    "the user's passages on the subject": 1.32,
    "best relevance of a highlight, for advice": 5.73,
    "names what the user often names": -0.09,
    "names what is never named": -2.5,
}

# The log odds at which a query is as likely as not to be answered, and how abruptly that changes.
GATE_EVEN = 0.5
GATE_SHARPNESS = 3.0

# Further log odds, for what those conversations lack. Not fitted: chosen against tests/server/ranking.
SAVED = 1.0
ONLY_ASKS = -6.0  # Times its meaning: having asked the same before is no answer.
INACTIVE = -3.0
HOLDS_IDENTIFIER = 6.0

# What a passage's support adds to its cosine. Chosen on a grid, to pass the most questions for the fewest
# unrelated prompts, in those conversations and in the small stores of tests/support/paraphrases.py.
SUPPORT_COVERAGE = 0.20
SUPPORT_NAME = 0.14
SUPPORT_ESSAY = -0.10
FULL_STORE = 300  # With fewer passages than this, a weaker likeness counts.
# What recall demands of a question that was asked before.
SUPPORT_TO_REPEAT = 0.51
# What a search demands of a passage that has none of its words.
SUPPORT_TO_LIST = 0.30
# What recall demands of each passage, once the query is known to bear on memory.
SUPPORT_TO_RECALL = 0.20
RELEVANCE_TO_RECALL = 0.02  # Or of a highlight, times the chance that advice is wanted.

# The room for the notes of a task, and the chance from which a message counts wholly as one.
TASK_CHARS = 1850
SURELY_A_TASK = 0.6
# From this cosine on, a passage is about the very thing asked for. It is shown whole, and a task gets more room.
ON_SUBJECT = 0.5
# A later sentence that changes something goes with a note if their cosine is this high.
REVISION_COSINE = 0.55
# Or this high, if the two share a name or a number.
REVISION_COSINE_WITH_NAME = 0.3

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
