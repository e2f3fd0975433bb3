"""Reads a candidate for a secret, and judges how unlike a word it is."""

from enum import IntEnum
from typing import NamedTuple

from satchel_hermes.screen._patterns import compiled
from satchel_hermes.screen.secrets.vocabulary import DESCRIPTIONS

Span = tuple[int, int]

REDACTED = "[redacted]"
# Only the start of a value is judged, so that a run of harmless labels costs no more than its length.
JUDGED_LENGTH = 160
# Scripts in which a value may follow a word with no space between, and their punctuation.
UNSPACED = r"\u0e00-\u0e7f\u3000-\u9fff\uac00-\ud7af\uff00-\uffef"


class Look(IntEnum):
    """What a value looks like, from the least suspect to the most."""

    HARMLESS = 0  # A placeholder, code, a path, a date, or a word such as "required".
    WORD = 1  # swordfish
    NUMBER = 2  # 482913
    COINED = 3  # hunter2, plum-tree-house
    STRONG = 4  # Tr0ub4dor&3
    RANDOM = 5  # Sixteen or more generated characters.


class Value(NamedTuple):
    start: int
    end: int
    quoted: bool
    look: Look

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def length(self) -> int:
        return self.end - self.start


# An unquoted value runs to a space, a closing tag, or the next setting of a query, a connection string or JSON.
_VALUE = (
    r"""\\"(?P<escaped>[^"\\\n]*+)\\"|"(?P<double>(?:[^"\\\n]|\\.)*+)"|'(?P<single>(?:[^'\n]|'')*+)'|"""
    r"`(?P<ticked>[^`\n]++)`|[“‘«„「『] ?(?P<typeset>[^”’»“」』\n]*?) ?[”’»“」』]|\*\*(?P<bold>[^\s*]++)\*\*|"
    r"""["'`“]?(?P<bare>(?:(?![&;,][A-Za-z_][a-z_ ]{1,24}(?:[A-Z][A-Za-z]{1,16})?=|&[a-z]=|</|"""
    r"""["'][,;)}\]>]|,\\?["'][\w.-]{1,40}\\?["']:|\\[rn]\b)"""
    rf"[^\s{UNSPACED}،।])++)"
)
_PLACEHOLDER = (
    r"(?i)\[redacted\]|<[^>]*>$|<[a-z_ -]+$|\$\{|\$\(|\{\{|#\{|\{[\w.]*(?::\S{1,4})?\}$"
    r"|%\(|%s$|%\w+%$|\[[a-z_ -]+\]$|\$\d$|\$env:"
    r"|(?-i:\$[A-Z_][A-Z_\d]+(?:$|[/:@])|[$:@!][a-z_]+$|\$[a-z]+(?:[A-Z][a-z]+)+$|\$[A-Z][a-z]+$)"
    r"|(?-i:[A-Z_]{3,}(?:[:@/]+[A-Z_\d]{2,})+$)"
    r"|(?:your|insert|enter|replace|paste|put|some|example|dummy)[_ -][a-z_ -]*$|your[a-z]*$|[a-z_-]*[_-]here$"
    r"|[\w-]{0,16}(?:x{4,}|\*{3,}|•{3,}|\.{3}|…)[\w-]{0,4}$|[\w-]*(?:\$?\{\{|-$)"
    # The fields of a format, by name: host:port:user:password.
    r"|(?=(?:[a-z_-]+[:,;|])*(?:pass(?:word|wd)?|secret|token)(?:[:,;|]|$))[a-z_-]+(?:[:,;|][a-z_-]+){2,}$"
    r"|[x*.•…_#?|:+=-]+$|[\W_]{1,5}$"
    r"|(?:true|false|none|null|nil|undefined|str|change_?me|change-me|example|secret|password|token|redacted)$"
)
_CODE = (
    # A call, an index or a generic type.
    r"(?:[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_]\w*)+|[A-Za-z_$][a-z_]{2}\w*|\$?[A-Z_]{3,})[(\[<]"
    r"""(?:$|["'`)\]{]|[:$*&]?[\w.]+(?:[,(\[=]|[)\]>]*(?:[.,(\[]|$)))"""
    r"|[a-z_][a-z\d_]{2,}[(\[][a-z\d_+*/%,.-]*[)\]]$|\^[(\[]"
    # An attribute.
    r"|[a-z]+(?:_[a-z]+)+(?:\.[a-z_]+\d?)+$"
    r"|(?!(?:[A-Z][a-z]+\.){2})[$@]?[A-Za-z_]+(?:(?:\??\.|::|->)[A-Za-z_]+)+!?$"
    r"|(?:self|this|process|os|var|config|settings|data|module)\."
    # A variable such as `new_password`, `apiKey` or `DB_HOST`.
    r"|(?:[A-Za-z]+[_-])*(?i:pass(?:word|wd)?|pwd?|secrets?|token|key|hash|credentials)(?:[_-][A-Za-z]+)*\d?$"
    r"|[a-z]+(?:[A-Z][a-z]+)*(?:Password|Token|Key|Secret)$|[A-Z]{2,}(?:_[A-Z]{2,})+$|Secret[A-Z][a-z]+$"
    r"""|[(\[{](?:$|["'{\[]|[A-Za-z_]+[,:)\]}]?$)|--?[a-z][a-z-]*(?:=|$)"""
)
_PLACE = (
    r"(?:~|\.{1,2})?/[a-z_.][a-z_.\d-]*(?:/|$)|~/|/Users/|[A-Za-z]:\\|[a-z][a-z\d+]{1,15}://|arn:|ENC[\[(]"
    r"|(?:vault|env|file|ssm|secret):[\w/]|%env\(|@Microsoft\.|0x[\da-fA-F]{40}$"
    r"|[a-z_.-]+\d{0,2}(?:/[a-z_.-]+\d{0,2})+$|[\w.+-]+@[a-z\d-]+(?:\.[a-z]{2,})+$"
    r"|[\w./-]+\.(?:com|org|net|io|dev|local|internal|txt|json|ya?ml|pem|key|pub|env|py|js|ts|md|kdbx|conf|p12|pdf)$"
    r"|[\w./\\-]+\.(?:docx?|xlsx?|pptx?|csv|html?|xml|toml|ini|log|sql|png|jpe?g|zip|gz|gpg|[jt]sx|java|php|sh)$"
    r"|(?:[\w.*-]+[/\\])*\*\.[a-z\d*]{1,5}$"
)
_MEASURE_OR_STANDARD = (
    r"(?i)\d{4}-\d\d-\d\d(?:t[\d:.+z-]+)?$|\d{1,2}[./]\d{1,2}[./]\d{2,4}$|[v^~]?\d+(?:\.\d+)+(?:-?[a-z]+\d*)?$"
    r"|[\d.]+(?::\d+)+(?:/tcp|[ap]m)?$|[$€£]?\d{1,3}(?:,\d{3})*[+%]?$|\d{1,3}[-–]\d{1,3}$"
    r"|\d+(?:st|nd|rd|th|[ap]m|[kmsdh])$|[$€£]?[\d.]+[kmb]?/[a-z]+$"
    r"|(?:min|max)?\d+\+?-?(?:bit|byte|char|digit|word|day|hour|min|sec|month|year|factor|stellig|fa\b)[a-z-]*$"
    r"|1password$|(?:sha|aes|base|argon|pbkdf|utf|erc|bip|rsa|ed|hs|rs|es|md|wpa|oauth|fido|pkcs|x|rfc|iso|tls|cve|aes-gcm)"
    r"[-#]?\d{1,5}(?:id|i|d)?(?:[-/](?:[a-z]+\d{0,3}|\d+))*$"
)
# Adjectives and participles, in English and the Romance languages.
_DESCRIBING_WORD = (
    r"(?:[a-z]+-)?[a-z]{2,9}(?:ed|ing|ly|ble|ive|ous|ory|al|ful|less|tion|[aiu][dt][ao]|[óo]ri[ao]|[ie][rc]ta|ée?)$"
)
_UNPRONOUNCEABLE = r"(?=[a-z]*[b-df-hj-np-tv-xz]{4})(?=(?:[a-z]*?[jqxzvk][b-df-hj-np-tv-xz]){2})[a-z]+"
_SYMBOL = r"[!@#$%^&*+=?~|<>(){}\[\]\\;]"
_WORDS_OF_A_NAME = r"[A-Z]?[a-z]{3,}|[A-Z]{4,}(?![a-z])"


def read(text: str, start: int) -> Value:
    """The value that begins at `start`, as far as it is judged. `whole` gives the rest."""
    begin, end, quoted = _extent(text, start, start + JUDGED_LENGTH)
    written = text[begin:end]
    if (
        quoted
        and (call := compiled(r"([A-Z][a-z]\w+)[(\[]\d+[)\]]").fullmatch(written))
        and not _describes(call[1].lower())
    ):
        return Value(begin, end, quoted, Look.COINED)  # In quotes, Lantern(44) is no call.
    return Value(begin, end, quoted, look_of(written))


def whole(text: str, value: Value) -> Span:
    """The span of `value`, to its real end."""
    if value.quoted or value.length < JUDGED_LENGTH - 8:
        return value.span
    opening = value.start - 1 if text[value.start - 1 : value.start] in ('"', "'") else value.start
    return value.start, max(value.end, _extent(text, opening, len(text))[1])


def _extent(text: str, start: int, limit: int) -> tuple[int, int, bool]:
    match = compiled(_VALUE).match(text, start, limit)
    if not match or not match.lastgroup:
        return start, start, False
    begin, end = match.span(match.lastgroup)
    if match.lastgroup != "bare":
        return begin, end, True
    value = match["bare"].rstrip(".,;:\"'`”").removesuffix("**").rstrip(":`")
    for opening, closing in ("{", "}"), ("[", "]"), ("(", ")"):
        if opening not in value:
            value = value.rstrip(closing + ".,;:\"'`")
    return begin, begin + len(value), False


def look_of(value: str) -> Look:
    if len(value) < 3 or is_placeholder(value):
        return Look.HARMLESS
    plain = value.rstrip("!?")
    if len(plain) >= 10 and plain.islower() and compiled(_UNPRONOUNCEABLE).fullmatch(plain):
        return Look.COINED
    if plain.isalpha() and (plain[1:].islower() or not plain.isascii()):
        return Look.HARMLESS if _describes(plain.lower()) or compiled(_CODE).match(plain) else Look.WORD
    if compiled(_CODE).match(value) or compiled(_PLACE).match(plain) or compiled(_MEASURE_OR_STANDARD).match(plain):
        return Look.HARMLESS
    if compiled(r"\d+(?:[ -]\d+)*").fullmatch(plain):
        return Look.NUMBER
    if " " in value:
        return Look.COINED if compiled(r"[A-Za-z]\d|\d[A-Za-z]").search(value) else Look.WORD
    if is_random(value):
        return Look.RANDOM
    return _look_of_mixture(value)


def _look_of_mixture(value: str) -> Look:
    has_digit = bool(compiled(r"\d").search(value))
    has_symbol = bool(compiled(_SYMBOL).search(value if has_digit else value.rstrip("!?")))
    has_both_cases = value != value.lower() and value != value.upper()
    is_scrambled = len(compiled(r"\d+[^\W\d_]|[a-z][A-Z](?![a-z]{2})").findall(value)) >= 2
    if len(value) >= 8 and ((has_digit and has_symbol) or (has_both_cases and is_scrambled)):
        return Look.STRONG
    if has_digit or has_symbol or is_scrambled:
        return Look.COINED if len(value) >= 5 else Look.HARMLESS
    parts = compiled(_WORDS_OF_A_NAME + "|[a-z]+").findall(value)
    if _describes(value.lower().rstrip("!?")) or all(part.lower() in DESCRIPTIONS for part in parts):
        return Look.HARMLESS
    if len(parts) >= 3 and sum(part.lower() in DESCRIPTIONS for part in parts) <= 1:
        return Look.COINED
    return Look.WORD


def _describes(word: str) -> bool:
    return word in DESCRIPTIONS or bool(compiled(_DESCRIBING_WORD).match(word))


def is_placeholder(value: str) -> bool:
    return bool(compiled(_PLACEHOLDER).match(value))


def is_random(value: str) -> bool:
    """Whether `value` is more like a generated key than like words joined into a name."""
    if len(value) < 16 or "xxxxxx" in value.lower():
        return False
    turns = len(compiled(r"[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z](?![a-z]{2})").findall(value))
    if turns >= 6 or compiled(r"(?i)[\da-f]{24}|[b-df-hj-np-tv-xz]{7}").search(value):
        return True
    in_words = sum(map(len, compiled(_WORDS_OF_A_NAME).findall(value)))
    return turns >= 3 and (in_words < len(value) / 2 or value.isalnum())
