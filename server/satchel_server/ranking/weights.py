"""Every number that ranking was tuned on. docs/benchmarks.md has the data, and the figures that they give."""

# The output of scripts/fit-weights: log odds for each unit of a feature, for a question about the past and for a
# message that wants advice. Fit again after changing a feature or the classifiers.
FITTED = {
    "meaning": (1.31, -0.04),
    "meaning of the one before": (-1.82, -3.49),
    "meaning of the second before": (1.12, 0.43),
    "meaning of the one after": (0.97, -0.49),
    "meaning joined to the one before": (4.46, 7.0),
    "best meaning in the thread": (5.7, -0.05),
    "words": (1.34, -2.48),
    "words of the one after": (0.08, -1.6),
    "words joined to the one before": (1.0, 1.92),
    "words within two places": (2.13, 1.45),
    "best words in the thread": (1.71, -0.59),
    "opens with a word asked for": (1.13, -0.35),
    "answers a question with the meaning": (0.31, -0.14),
    "answers a question with the words": (1.14, -0.1),
    "said in the period named": (5.22, -1.49),
    "said soon after the period": (5.1, -1.92),
    "tells a time, asked when": (1.71, -0.73),
    "tells a time, near the period": (0.73, 1.55),
    "names something, asked which": (0.39, -0.11),
    "counts something, asked how many": (1.25, 0.59),
    "in the first person": (0.4, 0.78),
    "a short, impersonal reply": (-0.87, -2.35),
    "a habit, taste or rule": (0.21, 0.93),
    "ends with a question": (-0.06, -0.05),
    "opens its thread": (0.35, 0.13),
    "continues its memory": (0.17, -0.56),
    "in a long answer": (-2.41, -0.65),
    "in a long answer, asked for": (2.11, 1.77),
    "by the assistant": (0.18, -0.8),
    "length": (0.36, 0.03),
    "like the best few": (-0.73, 0.22),
    "bridged meaning": (0.26, 1.86),
    "sounds lasting": (0.0, -0.16),
    "lasting": (1.81, 1.82),
    "has a highlight": (-0.32, 0.53),
    "meaning of its best sentence": (1.34, 6.07),
    "relevance of its best highlight": (0.81, 3.73),
    "best relevance in the thread": (0.32, -0.59),
    "lasting, with the words": (-0.71, 2.29),
    "lasting, after the meaning": (-0.02, -2.21),
    "lasting, in a thread with a name asked for": (-1.04, 0.02),
    "holds a name asked for": (0.01, -0.04),
    "a rule": (0.04, -0.14),
    "a todo or an event": (-0.03, -0.72),
    "amends something": (0.6, -0.18),
    "replaced since": (-0.15, -0.3),
    "due in the period named": (2.96, -1.89),
}
# Log odds that a query bears on memory, for each unit of a sign.
GATE = {
    "bias": -5.06,
    "depends on who asks": 0.91,
    "asks for advice": 0.5,
    "asks about the user": 1.11,
    "depends on who asks, with few memories": 2.1,
    "best support": 7.2,
    "best likeness of a highlight": 5.63,
    "the user's passages on the subject": 1.29,
    "best relevance of a highlight, for advice": 5.61,
    "names what is never named": -2.49,
}

# The log odds at which a query is as likely as not to be answered, and how abruptly that changes.
GATE_EVEN = 0.25
GATE_SHARPNESS = 6.0

# Further log odds, for what those conversations lack. Not fitted: chosen against tests/server/ranking.
SAVED = 1.0
ONLY_ASKS = -6.0  # Times its meaning: having asked the same before is no answer.
INACTIVE = -3.0
HOLDS_IDENTIFIER = 6.0
ON_PROJECT = 4.0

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
TASK_CHARS = 1600
SURELY_A_TASK = 0.6
# From this cosine on, a passage is about the very thing asked for. It is shown whole, and a task gets more room.
ON_SUBJECT = 0.5
# A later sentence that changes something goes with a note if their cosine is this high.
REVISION_COSINE = 0.55
# Or this high, if the two share a name or a number.
REVISION_COSINE_WITH_NAME = 0.3

# A score falls by a factor of e for each SCORE_SPREAD of merit below the best. Recall shows nothing under FLOOR.
SCORE_SPREAD = 7.0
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
