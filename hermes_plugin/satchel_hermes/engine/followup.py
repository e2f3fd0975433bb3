"""Tells a follow-up, which leans on the message before it, from a message that stands alone."""

from satchel.text import keywords, words

# Words that steer a conversation without giving it a subject.
_STEERING = keywords(
    """
    actually after ago ahead alright anything anyway back before better bit both continue detail details different
    else elaborate exactly example examples expand explain far first further give go going happen happened hmm instead
    know last later less little long longer many matter mean meant more much next no not now oh ok okay once other
    out over part really remind repeat right same say second see shorter show simpler since something still such
    sure tell thing things think though too true try up wait way well yeah yes yet
    """
)
_POINTERS = frozenset(
    ["it", "its", "that", "those", "they", "them", "their", "he", "him", "his", "she", "her", "there"]
)
_SHORT_WORDS = 7


def is_follow_up(message: str) -> bool:
    subject = keywords(message) - _STEERING
    if not subject:
        return True
    said = words(message)
    return len(said) <= _SHORT_WORDS and len(subject) == 1 and not _POINTERS.isdisjoint(said)
