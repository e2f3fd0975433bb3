"""Secrets that only their label gives away: `password=` and its kin, in settings, code and prose."""

from collections.abc import Iterator

from satchel_hermes.screen._formats import Span, looks_random
from satchel_hermes.screen._patterns import compiled

_CUES = ("pass", "pw", "secret", "token", "key", "contraseña", "密码")
_PASSWORD = (
    r"pass(?:words?|wd|phrase|wort)|(?<=[_.-])pass|\bpass(?=[:=] ?\S{6})|pwd|\bpw\b|mot de passe|contraseña|密码"
)
_KEY = r"(?:api|access|secret|private|auth|account|signing|encryption|master|licen[sc]e|subscription)[ _-]?key|_key"
# What may stand between a label and its value: `_PROD`, ` for the router`, ` (guest)`.
_QUALIFIER = (
    r"_(?:\d{1,2}|base|prod(?:uction)?|staging|dev|test|live|old|new)"
    r"|(?(password) (?:for|to|of|on|at)(?: [\w@.'-]{1,40}+){1,4}?| for \w{1,40}+(?= is ))| \([^()\n]{1,30}\)"
)
# The look-ahead lets the search skip most letters.
_LABEL = (
    rf"(?i)(?=[pmc密aselt_])(?:(?P<password>{_PASSWORD})|{_KEY}|secret|token)(?:{_QUALIFIER})??(?:"
    r"""(?P<sign>(?:\\?["']\]?|\*\*|`)?[ \t]{0,16}(?::=|=>|[:：]|=(?!=))(?:\*\*(?= ))?"""
    r"""(?:\s{1,16}(?="[^"\n]{1,80}"(?!:))|[ \t]{0,16}))"""
    r"|(?P<verb>(?: (?:is|was|to|ist|est|es)|['’]s)(?: now| still)?:? |是))"
    rf"|(?=[psat_])(?:(?P<lone_password>pass(?:word|wd|phrase))|{_KEY}|secret|token)[ >]"
)
_BARE = r"(?:(?![&;]\w{1,32}=|</|[，。])\S)++"  # Up to the next setting of a query or a connection string.
_VALUE = (
    rf"""\\"(?P<escaped>[^"\\\n]*)|"(?P<double>(?:[^"\\\n]|\\.)*+)|['`“‘](?P<single>[^'`”’\n]*)|(?P<bare>{_BARE})"""
)
_JUDGED_LENGTH = 120
_PLACEHOLDER = (
    r"(?i)\[redacted\]|<[^>]*>|\$\{|\$\(|\{\{|\{\w*\}|%[(s]|(?-i:\$[A-Z_]+\b|\$[a-z_]+$)"
    r"|your[\W_]?[a-z_ -]*$|[x*.•…_-]+$"
    r"|(?:true|false|none|null|nil|undefined|str|string|text|bytes|changeme|example|secret|password|token)$"
)
_CODE = (
    r"[A-Za-z_$][\w$]*(?:\.[A-Za-z_]\w*)*[(\[](?:$|[\"'A-Za-z_)])|[A-Za-z_]+(?:\.[A-Za-z_]+)+$"
    r"|[(\[{]|[~.]?/[a-z_.]+(?:/|$)|/Users/|https?://"
)
# A variable such as `new_password` or `apiKey`.
_NAME = r"(?:\w*_)?(?i:pass(?:word|wd)?|pwd|secret|token|key|hash)(?:_[A-Za-z_]+)?$|[a-z]+(?:Password|Token|Key)$"
_DESCRIPTION = (
    r"(?i)(?:[a-z-]+(?:ed|ing|ly|ble|ive|ous|ory|al)|(?:in)?(?:correct|valid|secure)|wrong|right|weak|strong|long|short|"
    r"empty|blank|safe|fine|good|bad|okay|same|different|simple|easy|hard|complex|unique|known|unknown|forgotten|lost|"
    r"stolen|gone|reset|sent|there|here|that|this|them|what|present|hidden|private|public|enough|work|login|"
    r"mine|yours|ours|"
    r"\d+-?(?:bit|char|fa\b)[\w-]*|(?:sha|aes|base|argon|pbkdf|utf|erc)-?\d+[\w-]*)$"
)


def find(text: str, lowered: str) -> Iterator[Span]:
    if not any(cue in lowered for cue in _CUES):
        return
    position = 0
    while label := compiled(_LABEL).search(text, position):
        position = label.end()
        # Only the start of a value is judged, so that a run of harmless labels costs no more than its length.
        start, end, quoted = _value(text, position, position + _JUDGED_LENGTH)
        value = text[start:end]
        if len(value) < 3 or is_placeholder(value):
            continue
        before, after = text[max(0, label.start() - 24) : label.start()], text[end : end + 5]
        password = bool(label["password"] or label["lone_password"])
        if label["sign"]:
            secret = _is_assigned(label[0], password, value, quoted, after)
        elif label["verb"] or compiled(r"(?:--[\w-]*|<)$").search(before):
            secret = _is_told(password, value, quoted, after)
        else:
            secret = password and _is_coined(value) and not compiled(_CODE).match(value)
        if secret:
            start, position, _ = _value(text, position, len(text))
            yield start, position


def is_placeholder(value: str) -> bool:
    return bool(compiled(_PLACEHOLDER).match(value))


def _value(text: str, start: int, limit: int) -> tuple[int, int, bool]:
    """Where the value at `start` begins and ends, and whether it is quoted."""
    match = compiled(_VALUE).match(text, start, limit)
    if not match or not match.lastgroup:
        return start, start, False
    if match.lastgroup != "bare":
        return *match.span(match.lastgroup), True
    return start, start + len(match[0].rstrip(".,;:?)}\"'`")), False


def _is_assigned(label: str, password: bool, value: str, quoted: bool, after: str) -> bool:
    if quoted:
        return password or (len(value) >= 8 and " " not in value and _is_key(label, value))
    if compiled(_CODE).match(value) or compiled(_NAME).match(value):
        return False
    if not password:
        return len(value) >= 8 and _is_key(label, value)
    if _is_coined(value) or value.isdigit():
        return True
    if label.endswith("=") and not after.startswith((",", ")")):
        return True
    return ":" in label and after[:1] in ("", "\n", "\r") and not compiled(_DESCRIPTION).match(value)


def _is_key(label: str, value: str) -> bool:
    if label.lower().startswith("_key"):  # Also `sort_key` and `cache_key`.
        return label.isupper() and looks_random(value)
    return looks_random(value) or _is_coined(value) or label.isupper() or "key" in label.lower()


def _is_told(password: bool, value: str, quoted: bool, after: str) -> bool:
    if not quoted and (compiled(_CODE).match(value) or compiled(_DESCRIPTION).match(value)):
        return False
    if not password:
        return len(value) >= 12 and " " not in value and _is_coined(value)
    ends_clause = after[:1] in ("", "\n", "\r", ".", ",", ";") or after in (" and ", " but ")
    return quoted or _is_coined(value) or (len(value) >= 4 and ends_clause)


def _is_coined(value: str) -> bool:
    """Whether `value` mixes letters with digits or symbols, as no word does."""
    mixed = compiled(r"[\d@#$%^&]|!\w").search(value) and compiled("[A-Za-z]").search(value)
    return len(value) >= 5 and bool(mixed) and not compiled(_DESCRIPTION).match(value)
