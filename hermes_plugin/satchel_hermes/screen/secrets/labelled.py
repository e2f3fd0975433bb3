"""Weighs the values that stand near a label: the looser the link between them, the stranger a value must look."""

import re
from collections.abc import Iterator

from satchel_hermes.screen._patterns import compiled
from satchel_hermes.screen.secrets import values, vocabulary
from satchel_hermes.screen.secrets.labels import Kind, Label
from satchel_hermes.screen.secrets.values import REDACTED, UNSPACED, Look, Span, Value

# The least that a value must look like, when it is:
#                    assigned     introduced   merely near
_LEAST_LOOK = {
    Kind.PASSWORD: (Look.WORD, Look.COINED, Look.STRONG),
    Kind.PIN: (Look.NUMBER, Look.STRONG, Look.RANDOM),
    Kind.KEY: (Look.COINED, Look.STRONG, Look.RANDOM),
    Kind.HINT: (Look.STRONG, Look.RANDOM, Look.RANDOM),
    Kind.LOGIN: (Look.STRONG, Look.STRONG, Look.STRONG),
    Kind.SEED_PHRASE: (Look.RANDOM, None, None),
}  # fmt: skip
_REACH = 240
_MOST_WORDS_BETWEEN = 14

# `password = `, `"password": `, `**Password:** `, `<password>`, `password: str = `, `password (guest): `.
_ASSIGNMENT = (
    r"""(?:\\?["']\]?|\*\*|`|\[\d*\]| \([^()\n]{1,30}\))?[ \t]{0,32}"""
    r"(?:(?::[ ]?&?[A-Za-z]{3,9}| string)[ ]?=|:=|=>|\?=|[:：]|=(?!=)|"
    r"(?<=\w)>(?:<!\[CDATA\[(?=\S+\]\]))?)(?:\*\*(?= ))?"
    r"""(?:\s{1,16}(?="[^"\n]{1,80}"(?!:))|[ \t]{0,32})(?:[bfru@](?=["']))?"""
)
# `name: DB_PASSWORD` above `value: …`, and the same in JSON, XML, Terraform and commands.
_PAIRED_VALUE = (
    r"""["']?(?:</\w+>)?[\s,{]{1,40}(?:(?:type|description|sensitive)\b[^\n]{1,80}\s{1,20}){0,3}"""
    r"""(?:["'<]|--)?(?i:(?:parameter)?value|default|body|string)["']?(?:\s{0,12}[:=>]\s{0,2}|(?<=[a-z]) (?=["']))"""
)
# `define('DB_PASSWORD', '…')` and `setPassword("…")`.
_ARGUMENT = r"""(?:["']\)?, ?|\()(?=["'])"""
_SPACE = rf"[ \t]{{1,32}}(?:[057] )?|(?<=[{UNSPACED}])(?=[!-9;-~])"
_PIECE = rf"\n|[a-z]+://[!-~]+|[{UNSPACED}]+|[:=]+|[^\s:={UNSPACED}]+"
_PARTICLES = ("是", "为", "為", "成", "：", "は", "を", "「", "는", "은", "คือ")
_SIGNS = frozenset({":", "=", "-", "–", "—", "->", "→", "/", "|"})
_NO_PLAIN_WORD = r"\d(?:\w|(?<=\w\d))|\s(?:\S{16}|\w{4}(?: \w{4}){3})"
_NAME_OF_A_THING = r"[a-z]{2,12}\d?(?:[_.-](?:[a-z]{2,12}\d?|v?\d{1,4}))*"
_OTHER_SETTING = r"[\w.-]+=(?:[^=]|=\d)"
_UUID_OR_HASH = r"(?:0x)?[\da-fA-F-]+"
_MORE_LINES = r"(?:[ \t]*\r?\n[ \t]*(?:[A-Za-z\d+/_-]{32,}+={0,2}|[A-Za-z\d+/]++={1,2})(?!\S))*+"
# An application password or a TOTP key, as they are shown for copying.
_GROUPS_OF_FOUR = r"(?:[a-z2-7]{4}(?: [a-z2-7]{4}){3,15}|[A-Z\d]{4}(?: [A-Z\d]{4}){3,15}|\w{4}(?: \w{4}){5})(?![\w'])"
_PLAIN_WORDS = r"[a-z]{3,12}(?: [a-z\d]{2,12}){2,9}(?=[ \t]*(?:[\r\n.,;(]|$| [-–—] ))"


def find(text: str, labels: list[Label]) -> Iterator[Span]:
    covered = 0
    for label, limit in zip(labels, _limits(labels), strict=True):
        if label.kind not in _LEAST_LOOK or label.end <= covered or _is_part_of_a_value(label):
            continue
        assigned = _assigned(text, label)
        if assigned:
            covered = assigned[1]
            yield assigned
        elif label.kind is not Kind.SEED_PHRASE:
            # Only a password can be a plain word, so most sentences about keys need no closer look.
            if label.kind is Kind.PASSWORD or compiled(_NO_PLAIN_WORD).search(text, label.end, limit + 64):
                yield from _further_on(text, label, limit)
            yield from _just_before(text, label)


def _limits(labels: list[Label]) -> list[int]:
    """How far each label reaches. The next one of its kind takes over, so that no stretch is read many times."""
    limits = []
    next_end: dict[Kind, int] = {}
    for label in reversed(labels):
        farthest = label.end + _REACH
        limits.append(min(farthest, next_end.get(label.kind, farthest)))
        next_end[label.kind] = label.end
    return limits[::-1]


def is_secret_under(label: Label, text: str, value: Value) -> bool:
    """Whether `value` is a secret, given that `label` is plainly its name."""
    least = _LEAST_LOOK[label.kind][0] if label.kind in _LEAST_LOOK else Look.RANDOM
    written = text[value.start : value.end]
    is_setting = label.name.isupper() and "_" in label.name
    if label.kind is Kind.PIN:
        return _is_pin(value) or value.look >= Look.STRONG
    if label.kind is Kind.PASSWORD:
        return value.look >= (least if label.is_exact else Look.COINED)
    if label.kind is Kind.KEY and label.is_exact and (is_setting or (value.quoted and label.name != "token")):
        least = Look.WORD
    elif compiled(_NAME_OF_A_THING).fullmatch(written):
        return False
    if label.kind is Kind.HINT and not is_setting and compiled(r"[\da-f]{8}-[\da-f-]{27}").fullmatch(written):
        return False
    if label.kind is Kind.SEED_PHRASE and label.word != "seed":
        return False
    may_have_spaces = is_setting and value.look >= Look.COINED
    return value.look >= least and value.length >= 8 and (may_have_spaces or " " not in written)


def _is_part_of_a_value(label: Label) -> bool:
    return not label.is_exact and values.is_random(label.name)


def _is_pin(value: Value) -> bool:
    return value.look is Look.NUMBER and 4 <= value.length <= 10


def _assigned(text: str, label: Label) -> Span | None:
    """The secret that the syntax of a file, a program or a command gives to `label`."""
    for pattern in (_ASSIGNMENT, _PAIRED_VALUE, _ARGUMENT, _SPACE):
        link = compiled(pattern).match(text, label.end, label.end + _REACH)
        if not link:
            continue
        if span := _spelled_out(text, label, link.end(), pattern == _ASSIGNMENT):
            return span
        value = values.read(text, link.end())
        if pattern == _ASSIGNMENT and _is_literal(text, label, value):
            return value.span
        if is_secret_under(label, text, value) and _fits(text, label, link, value):
            return _with_more_lines(text, value)
    return None


def _is_literal(text: str, label: Label, value: Value) -> bool:
    """Whether a password that reads like a description or a variable stands where only a literal can."""
    written = text[value.start : value.end]
    if not (label.is_english and label.is_exact) or values.is_placeholder(written):
        return False
    if written.lower() in vocabulary.DESCRIPTIONS or written.lower() in vocabulary.PASSWORDS:
        return False
    if label.name.isupper() and value.start == label.end + 1:
        return bool(compiled(r"[a-z][\w-]{4,}").fullmatch(written))
    return (
        value.quoted and bool(compiled("[A-Z]?[a-z]{5,}").fullmatch(written)) and "=" in text[label.end : value.start]
    )


def _fits(text: str, label: Label, link: re.Match[str], value: Value) -> bool:
    """Whether `value` stands as a secret would, and not as the next word of a sentence or a variable."""
    after = text[value.end : value.end + 5]
    ends_line = after.lstrip(" \"'")[:1] in ("", "\n", "\r", "#")
    if link.re.pattern == _SPACE or link[0] == "> ":
        if compiled(_OTHER_SETTING).match(text, value.start, value.end):
            return False
        return _fits_after_a_space(text, label, value, ends_line)
    if link.re.pattern == _ARGUMENT:
        return value.look >= Look.COINED or label.name.isupper() or "set" in label.name
    if value.look > Look.NUMBER:
        return True
    if value.quoted:
        return not _is_sentence(text[value.start : value.end])
    if value.look is Look.NUMBER:
        return value.length >= 4
    if link[0].endswith("="):
        return not after.startswith((",", ")"))
    has_other_meanings = label.name.lower() in ("pass", "clave", "parola")
    if has_other_meanings and text[label.start - 1 : label.start] != "\n":
        return False
    if not text[value.start : value.end].isascii():
        return False
    return ends_line or after.startswith("</")


def _fits_after_a_space(text: str, label: Label, value: Value, ends_line: bool) -> bool:
    if label.kind is Kind.PIN:
        return label.word != "pin_code" or value.length != 6  # India's postal codes.
    if label.name.startswith("-") or (label.name.isupper() and "_" in label.name):
        is_last = ends_line or text.startswith(" -", value.end)
        return value.look >= Look.COINED or value.quoted or (is_last and label.name.startswith("-"))
    if label.kind is Kind.PASSWORD and label.name.lower() != "pass":
        is_long_number = value.look is Look.NUMBER and value.length >= 6
        is_directive = value.quoted and (label.name == "PASSWORD" or ends_line)
        is_directive = is_directive or (label.name == "requirepass" and ends_line)
        return value.look >= Look.COINED or is_long_number or is_directive
    return value.look >= (Look.RANDOM if label.kind is Kind.HINT else Look.STRONG)


def _is_sentence(written: str) -> bool:
    words = written.lower().split()
    if len(words) == 1:
        return not written.isascii() or words[0] in vocabulary.PASSWORDS  # As in a file of translations.
    is_plain = written.isascii() and not written.istitle() and "password" not in words
    return not is_plain or not vocabulary.FUNCTION_WORDS.isdisjoint(words)


def _spelled_out(text: str, label: Label, start: int, is_introduced: bool) -> Span | None:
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
    groups = compiled(_GROUPS_OF_FOUR).match(text, start)
    if groups and vocabulary.DESCRIPTIONS.isdisjoint(groups[0].lower().split()):
        return groups.span()
    phrase = compiled(_PLAIN_WORDS).match(text, start) if label.is_english else None
    if phrase:
        words = phrase[0].split()
        descriptions = sum(word in vocabulary.DESCRIPTIONS for word in words)
        is_long = len(words) >= (3 if "phrase" in label.word else 4)
        starts_as_a_remark = values.look_of(words[0]) is Look.HARMLESS and words[0] != "correct"
        if is_long and descriptions <= 1 and not starts_as_a_remark and not _is_sentence(phrase[0]):
            return phrase.span()
    return None


def _with_more_lines(text: str, value: Value) -> Span:
    """The whole of `value`, with the lines onto which a long key is wrapped."""
    start, end = values.whole(text, value)
    more = compiled(_MORE_LINES).match(text, end) if value.look is Look.RANDOM and value.length >= 32 else None
    return start, more.end() if more else end


def _further_on(text: str, label: Label, limit: int) -> Iterator[Span]:
    """The secrets in the rest of the label's sentence, or alone on the line below it."""
    before: list[str] = []
    position = label.end
    has_found = False
    while len(before) <= _MOST_WORDS_BETWEEN:
        piece = compiled(_PIECE).search(text, position, limit)
        if not piece:
            return
        if piece[0] == "\n":
            yield from () if has_found else _below(text, label, piece.end(), before)
            return
        span = _in_sentence(text, label, piece, before, has_found)
        if span:
            yield span
        has_found = has_found or bool(span) or REDACTED in piece[0]
        position = max(piece.end(), span[1] if span else 0)
        before.append("" if span else piece[0].lower())


def _in_sentence(text: str, label: Label, piece: re.Match[str], before: list[str], has_found: bool) -> Span | None:
    previous = before[-1] if before else ""
    is_introduced = previous in vocabulary.VERBS or previous in _SIGNS or previous.endswith(_PARTICLES)
    if piece[0].isalpha() and len(piece[0]) < 16 and not is_introduced:
        return None
    if piece[0].startswith((":", "=")) or (piece.start() == label.end and piece[0].startswith((".", ",", ")"))):
        return None
    subject = _subject(before)
    if subject in vocabulary.IDENTIFYING and not _is_qualified_by(subject, before):
        return None
    in_first_clause = not has_found and not any(word.endswith((".", "?", ",", ";", "。", "，")) for word in before)
    is_told = is_introduced and in_first_clause and label.is_exact and label.name.lower() != "pass"
    if is_told and (span := _spelled_out(text, label, piece.start(), previous != "to")):
        return span
    value = values.read(text, piece.start() + piece[0].startswith("("))
    is_close = in_first_clause and len(before) <= 5 and previous not in vocabulary.PREPOSITIONS
    if is_close and label.kind is Kind.PASSWORD and label.name.lower() != "pass" and _is_word_and_number(text, value):
        return value.span
    if is_told and _is_told(text, label, value, before):
        return values.whole(text, value)
    return values.whole(text, value) if _is_strange_enough(text, label, value, is_introduced, is_told) else None


def _is_word_and_number(text: str, value: Value) -> bool:
    """Whether `value` is made as most passwords are, and not as a product's name is: rumah123, but not Office365."""
    pattern = r"[a-z]{5,}\d{2,}!?|[A-Za-z]{4,}\d{4,}!?|\d{4,}[a-z]+"
    return value.look >= Look.COINED and bool(compiled(pattern).fullmatch(text, value.start, value.end))


def _subject(before: list[str]) -> str:
    """The last word in `before` that is neither a verb nor a sign."""
    for piece in reversed(before):
        words = compiled(r"[^\W_]+").findall(piece)
        if words and piece not in vocabulary.VERBS:
            return "id" if piece.rstrip("\"'").endswith("id") and len(words[-1]) > 6 else str(words[-1])
    return ""


def _is_qualified_by(subject: str, before: list[str]) -> bool:
    """Whether `subject` only says which secret is meant: "the password for the server is"."""
    names_a_system = subject in ("user", "server", "network", "database", "db", "host", "email", "file", "bucket")
    is_linked = before[-1] in vocabulary.VERBS or before[-1] == ":"
    is_one_phrase = not any(word == "and" or word.endswith(",") for word in before)
    return names_a_system and is_linked and is_one_phrase and before[0] in ("for", "to", "of", "on")


def _is_told(text: str, label: Label, value: Value, before: list[str]) -> bool:
    """Whether a sentence gives a number or a plain word as the secret: "my password is swordfish"."""
    if label.kind is Kind.PIN:
        return _is_pin(value) and label.name.lower() != "pin code"
    if label.kind is not Kind.PASSWORD or value.look not in (Look.WORD, Look.NUMBER):
        return False
    is_direct = all(word in vocabulary.VERBS or word == ":" or word.endswith(_PARTICLES) for word in before)
    is_qualified = before[0] in vocabulary.PREPOSITIONS and before[-1] in ("is", "was", ":") and len(before) <= 8
    if value.look is Look.NUMBER:
        return value.length >= 6 or (value.length >= 4 and is_direct and before[-1] != "to")
    written = text[value.start : value.end]
    if value.quoted:
        return (is_direct or is_qualified) and (" " not in written or not _is_sentence(written))
    if before[-1] == "to":
        is_direct = is_direct and bool(compiled(r"(?i)\b(?:chang|set|reset)").search(text[: label.start][-30:]))
    after = text[value.end : value.end + 5]
    ends_clause = after[:1] in ("", "\n", "\r", ".", ",", ";") or after in (" and ", " but ")
    # Only English descriptions are known well enough. After a label in another script, a Latin word is none.
    can_be_judged = label.is_english or label.word[0] > "\u036f"
    is_one_word = written.isascii() and written.isalpha() and value.length >= 6
    return can_be_judged and (is_direct or is_qualified) and ends_clause and is_one_word


def _is_strange_enough(text: str, label: Label, value: Value, is_introduced: bool, is_told: bool) -> bool:
    _, if_introduced, if_near = _LEAST_LOOK[label.kind]
    written = text[value.start : value.end]
    if " " in written or compiled(_OTHER_SETTING + r"|[A-Z]{2,8}-\d+$|pk_|AAAA[BCE]|sha\d+[-:]").match(written):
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


def _below(text: str, label: Label, start: int, before: list[str]) -> Iterator[Span]:
    """The secret that has the next line to itself, past any blank line or code fence."""
    if compiled(r"(?:\w[,;]|\t)(?:\w+ ){0,3}$").search(text, max(0, label.start - 40), label.start):
        # The next line is a table's row.
        return
    gap = compiled(r"(?:\s|```\w*\r?\n|~~~\r?\n|[>*-] |A: ){0,80}").match(text, start)
    value = values.read(text, gap.end() if gap else start)
    start, end = values.whole(text, value) if value.look is Look.RANDOM else value.span
    if not compiled(r"""["'`*]{0,3}[.,]?[ \t]*(?:\r?\n|$)""").match(text, end):
        return
    written = text[start:end]
    if compiled(_OTHER_SETTING).match(written) or _subject(before) in ("id", "commit", "hash", "fingerprint"):
        return
    is_announced = not before or before[-1] in vocabulary.VERBS or before[-1].endswith((":", "：", "|", ">", "|-", "-"))
    is_fenced = bool(gap and "```" in gap[0])
    if not is_announced:
        is_secret = _is_strange_enough(text, label, value, is_introduced=True, is_told=False)
    elif value.look is Look.WORD:
        is_secret = (is_fenced or (bool(before) and written.islower())) and len(before) <= 2 and label.is_english
    else:
        is_secret = is_secret_under(label, text, value)
    if is_secret:
        yield _with_more_lines(text, value)


def _just_before(text: str, label: Label) -> Iterator[Span]:
    """The secret in "… is the password" and "use … as the token"."""
    if label.kind not in (Kind.PASSWORD, Kind.KEY):
        return
    start = max(0, label.start - values.JUDGED_LENGTH)
    link = compiled(r" (?:is|as|was|for|ist|als|es|como|est|comme|é|<-|←|—) (?:[^\W\d]+(?:'s)? ){0,4}$")
    if match := link.search(text, max(start, label.start - 48), label.start):
        value = values.read(text, max(start, *(text.rfind(gap, start, match.start()) + 1 for gap in " \n")))
        if _is_strange_enough(text, label, value, is_introduced=False, is_told=False):
            yield value.span
