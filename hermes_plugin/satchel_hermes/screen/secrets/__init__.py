"""Finds the secrets in a text.

Most secrets are found by weighing two things: what stands near a value, and how unlike a word the value is. The
closer and plainer the label, the more ordinary the value may look.

- `values` reads a candidate and says what it looks like.
- `labels` finds the words of `vocabulary` that announce a secret.
- `labelled` looks for each label's value: `assigned` to it, or `nearby`. `weighing` decides.
- `tables` and `commands` look under a column's heading, and after a flag.
- `forms`, `cards` and `recovery` know the families that their form gives away.

The work done for each label or cue is bounded, so the cost is linear in the text.
"""

from satchel_hermes.screen.secrets import cards, commands, forms, labelled, labels, recovery, tables
from satchel_hermes.screen.secrets.values import Span


def find(text: str) -> list[Span]:
    """Where the secrets in `text` are. Spans may overlap, and come in no order."""
    # İ is the one letter whose lower case is longer, which would shift every position after it.
    lowered = text.replace("İ", "i").lower()
    found = labels.find(text, lowered)
    spans = [*forms.find(text, lowered), *commands.find(text, lowered), *cards.find(text, lowered)]
    spans += recovery.lone_seed_phrases(text)
    if found:
        spans += recovery.find(text, found)
        spans += labelled.find(text, found)
        spans += tables.find(text, found)
    return spans
