"""Every number that ranking was tuned on. docs/benchmarks.md has the data, and the figures that they give."""

# The output of scripts/fit-weights: log odds for each unit of a feature, for a question about the past and for a
# message that wants advice. Fit again after changing a feature or the classifiers.
FITTED = {
    "meaning": (0.78, 1.88),
    "meaning of the one before": (-1.54, -0.74),
    "meaning of the second before": (0.93, 1.15),
    "meaning of the one after": (0.45, 0.4),
    "meaning joined to the one before": (4.07, 4.25),
    "best meaning within three places": (1.34, -0.09),
    "meaning of the one before, by the same speaker": (-0.34, -4.39),
    "nearly the best meaning": (0.71, -5.34),
    "best meaning in the thread": (5.02, -0.03),
    "words": (1.33, -1.23),
    "words of the one after": (0.21, -1.29),
    "words joined to the one before": (0.79, 0.18),
    "words within two places": (2.02, 0.88),
    "best words in the thread": (2.1, 0.08),
    "opens with a word asked for": (1.19, -0.25),
    "answers a question with the meaning": (0.34, -0.68),
    "answers a question with the words": (1.21, 0.58),
    "said in the period named": (4.81, -0.63),
    "said soon after the period": (4.81, -1.79),
    "tells a time, asked when": (1.8, -0.54),
    "tells a time, near the period": (0.84, 1.91),
    "names something, asked which": (0.43, -0.21),
    "counts something, asked how many": (1.4, 0.39),
    "in the first person": (-0.17, 0.28),
    "in the first person, with the meaning": (1.67, 2.25),
    "a short, impersonal reply": (-0.63, -2.21),
    "a habit, taste or rule": (0.27, 0.37),
    "a habit, with the meaning": (0.58, 1.18),
    "a habit, with the words": (-1.05, 0.64),
    "a habit, where much was said": (0.13, 0.59),
    "meaning, where much was said": (-0.46, -1.09),
    "words, where much was said": (0.3, 0.45),
    "relevance, where much was said": (0.19, -2.36),
    "ends with a question": (-0.03, -0.17),
    "opens its thread": (0.49, 0.84),
    "continues its memory": (0.37, 0.19),
    "in a long answer": (-2.46, -0.39),
    "in a long answer, asked for": (2.43, 1.97),
    "by the assistant": (0.16, -0.6),
    "length": (0.63, 0.57),
    "length, with the meaning": (-1.52, -2.92),
    "length, with the words": (0.64, 1.29),
    "like the best few": (-0.87, 0.48),
    "bridged meaning": (0.23, 1.31),
    "sounds lasting": (0.0, -0.17),
    "lasting": (2.13, 2.19),
    "has a highlight": (-0.37, 0.72),
    "meaning of its best sentence": (0.72, 5.75),
    "relevance of its best highlight": (0.53, 4.69),
    "best relevance in the thread": (0.45, -0.36),
    "lasting, with the words": (-0.75, 2.24),
    "lasting, after the meaning": (-0.88, -3.02),
    "lasting, in a thread with a name asked for": (-0.99, 0.05),
    "holds a name asked for": (0.1, 0.02),
    "a rule": (0.09, -0.14),
    "a todo or an event": (-0.05, -0.47),
    "amends something": (0.4, -0.31),
    "replaced since": (0.06, -0.17),
    "due in the period named": (2.78, -1.79),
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
# What the best of a language model's cues adds to those log odds, for each unit of its cosine above or below chance,
# and once more from where it is nearly the query itself. Chosen by hand, with model-labelled cues.
CUE = 12.0
CUE_CHANCE = 0.54
MOST_CUE_SHORTFALL = 0.12
FORESEEN = 45.0
FORESEEN_FROM = 0.63
# The gate is fitted on English, where an answer is more like its question than in other languages. There a question
# about the user gets these log odds more. Chosen on the sets by language.
GATE_ABOUT_NOT_IN_ENGLISH = 2.0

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
SUPPORT_SPARED = 0.06  # That much less, for a question about the user, unless the store is tiny.
RELEVANCE_TO_RECALL = 0.02  # Or of a highlight, times the chance that advice is wanted.
RELEVANCE_TO_ANSWER = 0.07  # The same for a question about the user, when no passage has support enough.

# The room for the notes of a task with any brief, and the chance from which a message counts wholly as one.
TASK_CHARS = 1850
SURELY_A_TASK = 0.6
# From this cosine on, a passage is about the very thing asked for. It is shown whole, and a task gets more room.
ON_SUBJECT = 0.5
# A later sentence that changes something goes with a note if their cosine is this high.
REVISION_COSINE = 0.55
# Or this high, if the two share a name; or a number, such as a port.
REVISION_COSINE_WITH_NAME = 0.25
REVISION_COSINE_WITH_NUMBER = 0.15
CORRECTION_COSINE_WITH_NAME = 0.20  # A correction is terse, and so less like what it corrects.

# A score falls by a factor of e for each SCORE_SPREAD of merit below the best. Recall shows nothing under FLOOR.
SCORE_SPREAD = 7.0
FLOOR = 0.3
TASK_FLOOR = 0.45  # Nor, for a task, under this share of the best score.

# A passage repeats another if their cosine is this high and no more than this share of its terms is new.
REPEAT_COSINE = 0.75
REPEAT_NEW_TERMS = 0.15
# A later passage may update the best one if their cosine is this high, and its merit and meaning this close.
VERSION_COSINE = 0.35
VERSION_MERIT = 2.5
VERSION_MEANING = 0.2
# The merit that a broad view gives up to avoid a passage identical to one that it has.
VARIETY = 12.0
