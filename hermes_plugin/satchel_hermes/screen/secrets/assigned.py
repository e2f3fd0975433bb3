"""Secrets that the syntax of a file, a program or a command gives to a label."""

import re

from satchel_hermes.screen._patterns import compiled
from satchel_hermes.screen.secrets import values, vocabulary, weighing
from satchel_hermes.screen.secrets.labels import Kind, Label
from satchel_hermes.screen.secrets.values import UNSPACED, Look, Span, Value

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
# `define('DB_PASSWORD', '…')`, `setPassword("…")`, `field("Password").fill("…")`,
# and the fallback in `env.SECRET || '…'`.
_ARGUMENT = (
    r"""(?:["']\)?, ?|\(|["'\])]{0,4}\.(?:fill|type|send_keys|sendKeys)\(|"""
    r"""(?:["'][\])])? ?(?:\|\||\?\?|\?:) ?|["'][\])] or )(?=["'])"""
)
_SPACE = rf"[ \t]{{1,32}}(?:[057] )?|(?<=[{UNSPACED}])(?=[!-9;-~])"


def find(text: str, label: Label) -> Span | None:
    for pattern in (_ASSIGNMENT, _PAIRED_VALUE, _ARGUMENT, _SPACE):
        link = compiled(pattern).match(text, label.end, label.end + weighing.REACH)
        if not link:
            continue
        if span := weighing.spelled_out(text, label, link.end(), pattern == _ASSIGNMENT):
            return span
        value = values.read(text, link.end())
        if pattern == _ASSIGNMENT and _is_literal(text, label, value):
            return value.span
        if weighing.is_secret_under(label, text, value) and _fits(text, label, link, value):
            return weighing.with_more_lines(text, value)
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
        if compiled(weighing.OTHER_SETTING).match(text, value.start, value.end):
            return False
        return _fits_after_a_space(text, label, value, ends_line)
    if link.re.pattern == _ARGUMENT:
        is_next_field = after.startswith(('":', "':"))  # In JSON.
        return not is_next_field and (value.look >= Look.COINED or label.name.isupper() or "set" in label.name)
    if link[0] == ">" and not after.startswith("<"):
        return False
    if label.name == "PASS" and link[0] == ": ":  # A test that passed.
        return value.look >= Look.STRONG
    if value.look > Look.NUMBER:
        return True
    if value.quoted:
        written = text[value.start : value.end]
        is_phrase = "phrase" in label.word or (label.is_english and "=" in link[0] and not _is_remark(written))
        return (is_phrase and written.islower()) or not weighing.is_sentence(written)
    if value.look is Look.NUMBER:
        return value.length >= 4
    if link[0].endswith("="):
        return not after.startswith((",", ")"))
    return _is_plain_password(text, label, value) and (ends_line or after.startswith("</"))


def _is_remark(written: str) -> bool:
    """Whether several words say something about a password, as "at least eight characters" does."""
    words = set(written.split()) - vocabulary.FUNCTION_WORDS
    return len(words) < 3 or "password" in words or not words.isdisjoint(vocabulary.DESCRIPTIONS)


def _is_plain_password(text: str, label: Label, value: Value) -> bool:
    """Whether the plain word after a colon can be taken for a password."""
    has_other_meanings = label.name.lower() in ("pass", "clave", "parola")
    if has_other_meanings and text[label.start - 1 : label.start] != "\n":
        return False
    return text[value.start : value.end].isascii()


def _fits_after_a_space(text: str, label: Label, value: Value, ends_line: bool) -> bool:
    if label.kind is Kind.PIN:
        if label.word == "alarm_code":  # A machine's fault is reported this way.
            return False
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
