"""Weighs a value against its label: the looser the link between them, the stranger the value must look."""

from satchel_hermes.screen._patterns import compiled
from satchel_hermes.screen.secrets import values, vocabulary
from satchel_hermes.screen.secrets.labels import Kind, Label
from satchel_hermes.screen.secrets.values import Look, Span, Value

# The least that a value must look like, when it is:
#                    assigned     introduced   merely near
LEAST_LOOK = {
    Kind.PASSWORD: (Look.WORD, Look.COINED, Look.STRONG),
    Kind.PIN: (Look.NUMBER, Look.STRONG, Look.RANDOM),
    Kind.KEY: (Look.COINED, Look.STRONG, Look.RANDOM),
    Kind.HINT: (Look.STRONG, Look.RANDOM, Look.RANDOM),
    Kind.LOGIN: (Look.STRONG, Look.STRONG, Look.STRONG),
    Kind.SEED_PHRASE: (Look.RANDOM, None, None),
}  # fmt: skip
# What follows these is more often a name than a secret.
NAMED_FIRST = ("wifi", "wi_fi", "wlan", "session")
REACH = 240
_NAME_OF_A_THING = r"[a-z]{2,12}\d?(?:[_.-](?:[a-z]{2,12}\d?|v?\d{1,4}))*"
_JOINED_NAME = r"[a-z]{2,16}\d{0,3}(?:[_.-](?:[a-z]{2,16}\d{0,3}|v?\d{1,3}))+"
OTHER_SETTING = r"\[?[\w.,-]+=(?:[^=]|=\d)"
_UUID_OR_HASH = r"(?:0x)?[\da-fA-F-]+"
_MORE_LINES = r"(?:[ \t]*\r?\n[ \t]*(?:[A-Za-z\d+/_-]{32,}+={0,2}|[A-Za-z\d+/]++={1,2})(?!\S))*+"
# An application password or a TOTP key, as they are shown for copying.
GROUPS_OF_FOUR = r"(?:[a-z2-7]{4}(?: [a-z2-7]{4}){3,15}|[A-Z\d]{4}(?: [A-Z\d]{4}){3,15}|\w{4}(?: \w{4}){5})(?![\w'])"
_PLAIN_WORDS = r"[a-z]{3,12}(?: [a-z\d]{2,12}){2,9}(?=[ \t]*(?:[\r\n.,;(]|$| [-–—] ))"


def is_secret_under(label: Label, text: str, value: Value) -> bool:
    """Whether `value` is a secret, given that `label` is plainly its name."""
    least = LEAST_LOOK[label.kind][0] if label.kind in LEAST_LOOK else Look.RANDOM
    written = text[value.start : value.end]
    is_setting = label.name.isupper() and "_" in label.name
    if label.kind is Kind.PIN:
        return is_pin(value) or value.look >= Look.STRONG
    if label.kind is Kind.PASSWORD:
        return value.look >= (least if label.is_exact else Look.COINED) and not _is_option(label, written)
    if label.kind is Kind.KEY and label.is_exact and (is_setting or (value.quoted and label.name != "token")):
        least = Look.WORD
    elif compiled(_NAME_OF_A_THING).fullmatch(written):
        return False
    if label.kind is Kind.HINT and not is_setting and compiled(r"[\da-f]{8}-[\da-f-]{27}").fullmatch(written):
        return False
    if label.kind is Kind.SEED_PHRASE and label.word != "seed":
        return False
    if label.word in NAMED_FIRST:
        least = Look.RANDOM
    may_have_spaces = is_setting and value.look >= Look.COINED
    return value.look >= least and value.length >= 8 and (may_have_spaces or " " not in written)


def _is_option(label: Label, written: str) -> bool:
    """Whether a setting that only mentions a password is given a name, as in `password_store = gnome-keyring-3`."""
    return not label.is_exact and bool(compiled(_JOINED_NAME).fullmatch(written))


def is_strange_enough(text: str, label: Label, value: Value, is_introduced: bool, is_told: bool) -> bool:
    _, if_introduced, if_near = LEAST_LOOK[label.kind]
    written = text[value.start : value.end]
    if value.look < Look.COINED or (label.kind is Kind.PASSWORD and _is_option(label, written)):
        return False
    if " " in written or compiled(OTHER_SETTING + r"|[A-Z]{2,8}-\d+$|pk_|AAAA[BCE]|sha\d+[-:]").match(written):
        return False
    if compiled(_UUID_OR_HASH).fullmatch(written) and value.length >= 16:
        # Commits and ids look like this too, so it must be given as the secret.
        return is_introduced and (label.kind in (Kind.KEY, Kind.PASSWORD) or (is_told and "-" not in written))
    if label.kind is Kind.LOGIN and value.look is Look.RANDOM and not is_introduced:
        return False
    is_name = written.islower() and bool(compiled(r"[a-z\d]+(?:[_.-][a-z\d]+)+").fullmatch(written))
    is_password_like = value.length >= 8 and not is_name and bool(compiled(r"[a-z].*\d|\d.*[a-z]").search(written))
    if label.kind is Kind.KEY and is_told and value.length >= 12 and is_password_like:
        return value.look >= Look.COINED
    least = if_introduced if is_told or (is_introduced and is_password_like) else if_near
    return least is not None and value.look >= least


def is_pin(value: Value) -> bool:
    return value.look is Look.NUMBER and 4 <= value.length <= 10


def is_sentence(written: str) -> bool:
    """Whether `written` is text for people to read, as in a form or a file of translations."""
    words = written.lower().split()
    if not written.isascii():
        return True
    if len(words) == 1:
        return words[0] in vocabulary.PASSWORDS
    return written[:1].isupper() or "password" in words or not vocabulary.FUNCTION_WORDS.isdisjoint(words)


def spelled_out(text: str, label: Label, start: int, is_introduced: bool) -> Span | None:
    """A secret that has spaces in it and no quotes around it."""
    if label.word.startswith("cv") and (digits := compiled(r"\d{3,4}\b").match(text, start)):
        return digits.span()
    if not is_introduced or label.kind is Kind.SEED_PHRASE:
        return None
    if label.is_english and text[label.start - 1 : label.start] == ";":  # In a connection string.
        setting = compiled(r"""[^\s;"'{$<%][^\n;"']{0,64} [^\n;"']{1,64}(?=;)""").match(text, start)
        if setting:
            return setting.span()
    if label.kind is Kind.PIN:
        digits = compiled(r"\d{3,4}(?![\w.,:/-]?\d|\w)").match(text, start)
        return digits.span() if digits and (len(digits[0]) == 4 or "pin" not in label.word) else None
    groups = compiled(GROUPS_OF_FOUR).match(text, start)
    if groups and vocabulary.DESCRIPTIONS.isdisjoint(groups[0].lower().split()):
        return groups.span()
    phrase = compiled(_PLAIN_WORDS).match(text, start) if label.is_english else None
    if phrase:
        words = phrase[0].split()
        descriptions = sum(word in vocabulary.DESCRIPTIONS for word in words)
        is_long = len(words) >= (3 if "phrase" in label.word else 4)
        starts_as_a_remark = values.look_of(words[0]) is Look.HARMLESS and words[0] != "correct"
        if is_long and descriptions <= 1 and not starts_as_a_remark and not is_sentence(phrase[0]):
            return phrase.span()
    return None


def with_more_lines(text: str, value: Value) -> Span:
    """The whole of `value`, with the lines onto which a long key is wrapped."""
    start, end = values.whole(text, value)
    more = compiled(_MORE_LINES).match(text, end) if value.look is Look.RANDOM and value.length >= 32 else None
    return start, more.end() if more else end
