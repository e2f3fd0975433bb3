"""Secrets in a label's sentence, or on the line below it."""

import re
from collections.abc import Iterator

from satchel_hermes.screen._patterns import compiled
from satchel_hermes.screen.secrets import values, vocabulary, weighing
from satchel_hermes.screen.secrets.labels import Kind, Label
from satchel_hermes.screen.secrets.values import REDACTED, UNSPACED, Look, Span, Value

_MOST_WORDS_BETWEEN = 14
_PIECE = rf"\n|[a-z]+://[!-~]+|\^[(\[]\S+|[{UNSPACED}]+|[:=]+|[^\s:={UNSPACED}]+"
# What goes on from a label in code or a URL.
_SYNTAX = r"""[.,)@/\]}>?]|["'][)\]]"""
_PARTICLES = ("是", "为", "為", "成", "：", "は", "を", "「", "는", "은", "คือ")
_NEXT_FIELD = r"""(?<=[,{ ])\\?["'][\w.-]{1,40}\\?["']:"""
# A value that has digits, and ends its clause.
_OWN_VALUE = r"\S{0,32}\d\d[!?]?(?:[,.;\r\n]|$| (?:[-–—]|and|but|so|I) )"
_SIGNS = frozenset({":", "=", "-", "–", "—", "->", "→", "/", "|"})


def further_on(text: str, label: Label, limit: int) -> Iterator[Span]:
    """The secrets in the rest of the label's sentence, or alone on the line below it."""
    before: list[str] = []
    position = label.end
    has_found = False
    while len(before) <= _MOST_WORDS_BETWEEN:
        piece = compiled(_PIECE).search(text, position, limit)
        if not piece or piece[0] == "VALUES":  # In SQL, the label's column decides.
            return
        if piece[0] == "\n":
            yield from () if has_found else _below(text, label, piece.end(), before)
            return
        if field := compiled(_NEXT_FIELD).search(text, piece.start(), piece.end() + 1):
            # Another field of JSON begins. Its name is no secret, and its value is not what the label announces.
            before += [",", field[0].removesuffix(":").lower()]
            position = piece.end()
            continue
        span = _in_sentence(text, label, piece, before, has_found)
        if span:
            yield span
        has_found = has_found or bool(span) or REDACTED in piece[0]
        position = max(piece.end(), span[1] if span else 0)
        word = "" if span else piece[0].lower()
        before += ["mine", "is"] if word in ("mine's", "mine’s") else [word]


def just_before(text: str, label: Label) -> Iterator[Span]:
    """The secret in "… is the password" and "use … as the token"."""
    if label.kind not in (Kind.PASSWORD, Kind.KEY):
        return
    start = max(0, label.start - values.JUDGED_LENGTH)
    link = compiled(r" (?:is|as|was|for|ist|als|es|como|est|comme|é|<-|←|—) (?:[^\W\d]+(?:'s)? ){0,4}$")
    if match := link.search(text, max(start, label.start - 48), label.start):
        value = values.read(text, max(start, *(text.rfind(gap, start, match.start()) + 1 for gap in " \n")))
        # With few words between, the sentence names the value as plainly as "the password is" would.
        is_named = label.is_exact and match[0].split()[0] in ("is", "as") and len(match[0].split()) <= 3
        goes_on = compiled(r"[.,;\n]|$| (?:for|to|on|and|at|in|if|when|until) ")
        is_named = is_named and goes_on.match(text, label.end) is not None
        if weighing.is_strange_enough(text, label, value, is_introduced=is_named, is_told=False):
            yield value.span


def asked_about(text: str, label: Label) -> Iterator[Span]:
    """The secret in "is … strong enough for my password?" and "I typed … but the password was refused"."""
    if label.kind is not Kind.PASSWORD or not label.is_exact:
        return
    pieces = list(compiled(r"\S+").finditer(text, max(0, label.start - 96), label.start))
    words = [piece[0].lower() for piece in pieces]
    # The candidate is the nearest piece that is no plain word.
    place = next((place for place in reversed(range(len(words))) if not words[place].isalpha()), None)
    if place is None or words[place].endswith((".", "?", ";")) or "\n" in text[pieces[place].end() : label.start]:
        return
    previous = words[place - 1] if place else ""
    if previous in vocabulary.PREPOSITIONS or previous in vocabulary.IDENTIFYING:
        return
    between = set(words[place + 1 :])
    is_judged = bool(between & vocabulary.VERDICTS) and not between & vocabulary.WITH_OR_WITHOUT
    if not is_judged and previous not in vocabulary.ATTEMPTS:
        return
    value = values.read(text, pieces[place].start())
    is_made_of_words = _is_word_and_number(text, value) or _is_joined(text, value)
    is_chosen = value.look is Look.STRONG or (is_judged and is_made_of_words)
    if is_chosen and weighing.is_strange_enough(text, label, value, is_introduced=True, is_told=True):
        yield value.span


def _in_sentence(text: str, label: Label, piece: re.Match[str], before: list[str], has_found: bool) -> Span | None:
    previous = before[-1] if before else ""
    is_introduced = previous in vocabulary.VERBS or previous in _SIGNS or previous.endswith(_PARTICLES)
    if piece[0].isalpha() and len(piece[0]) < 16 and not is_introduced:
        return None
    if piece[0].startswith((":", "=")) or (piece.start() == label.end and compiled(_SYNTAX).match(piece[0])):
        return None
    subject = _subject(before)
    if subject in vocabulary.IDENTIFYING and not _is_qualified_by(subject, before):
        return None
    in_first_clause = not has_found and not any(word.endswith((".", "?", ",", ";", "。", "，")) for word in before)
    is_ones_own = len(before) >= 2 and before[-2] in vocabulary.MINE
    in_first_clause = in_first_clause or (is_ones_own and bool(compiled(_OWN_VALUE).match(text, piece.start())))
    is_told = is_introduced and in_first_clause and label.is_exact and label.name.lower() != "pass"
    if is_told and (span := weighing.spelled_out(text, label, piece.start(), previous != "to")):
        return span
    if label.word in weighing.NAMED_FIRST and label.kind is Kind.LOGIN and len(before) <= 1:
        return None
    value = values.read(text, piece.start() + piece[0].startswith("("))
    if previous == "the" and before[-2:-1] in (["of"], ["on"], ["in"]) and value.look < Look.RANDOM:
        return None  # A thing's name: "on the back of the …".
    is_close = in_first_clause and len(before) <= 5 and previous not in vocabulary.PREPOSITIONS
    if is_close and _is_password_without_a_verb(text, label, value, before):
        return value.span
    if label.kind is Kind.LOGIN and in_first_clause and _is_second_of_a_pair(text, value, before):
        return value.span
    if is_told and _is_told(text, label, value, before):
        return values.whole(text, value)
    return values.whole(text, value) if weighing.is_strange_enough(text, label, value, is_introduced, is_told) else None


def _is_password_without_a_verb(text: str, label: Label, value: Value, before: list[str]) -> bool:
    """Whether `value` is the secret in "password for the mail Rowan_6204, why can't I get in?"."""
    if label.kind is not Kind.PASSWORD or label.name.lower() == "pass":
        return False
    if _is_word_and_number(text, value):
        return True
    # Files and releases are named this way too, so the words between may only say which password it is.
    says_which = not before or before[0] in vocabulary.PREPOSITIONS or (len(before) <= 2 and not label.is_english)
    names_a_user = bool(before) and before[-1] in vocabulary.ACCOUNTS
    ends_clause = compiled(r"[,.;\r\n]|$| [-–—] ").match(text, value.end) is not None
    return label.is_exact and says_which and ends_clause and not names_a_user and _is_joined(text, value)


def _is_word_and_number(text: str, value: Value) -> bool:
    """Whether `value` is made as most passwords are, and not as a product's name is: rumah123, but not Office365."""
    pattern = r"[^\W\d_A-ZА-Я]{5,}\d{2,}!?|[^\W\d_]{4,}\d{4,}!?|\d{4,}[a-z]+"
    return value.look >= Look.COINED and bool(compiled(pattern).fullmatch(text, value.start, value.end))


def _is_joined(text: str, value: Value) -> bool:
    """Whether `value` is a word joined to a number or to more words: Rowan_6204, or BlueKettle42."""
    pattern = r"[A-ZА-Я][^\W\d_]{3,}[_.-]\d{2,6}!?|(?:[A-Z][a-z]{2,}[_-]?){2,4}\d{2,4}!?"
    return value.look >= Look.COINED and bool(compiled(pattern).fullmatch(text, value.start, value.end))


def _is_second_of_a_pair(text: str, value: Value, before: list[str]) -> bool:
    """Whether `value` is the password in "with editor / Redpen_2024". Two products are capitalised, unlike a user."""
    if len(before) < 3 or before[-1] != "/" or before[-3] not in ("with", "as", "using", "is", "are", ":"):
        return False
    follows_a_user = compiled(r"\s[a-z][\w.@-]* / \W?$").search(text, max(0, value.start - 64), value.start)
    has_digits = compiled(r"\d\d|\d[a-z]").search(text, value.start, value.end)
    return value.look >= Look.COINED and value.length >= 8 and bool(follows_a_user and has_digits)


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
        return weighing.is_pin(value) and label.name.lower() != "pin code"
    if label.kind is not Kind.PASSWORD or value.look not in (Look.WORD, Look.NUMBER):
        return False
    is_direct = all(word in vocabulary.VERBS or word == ":" or word.endswith(_PARTICLES) for word in before)
    is_qualified = before[0] in vocabulary.PREPOSITIONS and before[-1] in ("is", "was", ":") and len(before) <= 8
    if value.look is Look.NUMBER:
        is_year = text.startswith(("年", "년"), value.end)
        return value.length >= 6 or (value.length >= 4 and is_direct and before[-1] != "to" and not is_year)
    written = text[value.start : value.end]
    if value.quoted:
        words = written.lower().split()
        is_remark = sum(word in vocabulary.DESCRIPTIONS for word in words) >= len(words) / 2
        return (is_direct or is_qualified) and not is_remark
    if before[-1] == "to":
        is_direct = is_direct and bool(compiled(r"(?i)\b(?:chang|set|reset)").search(text[: label.start][-30:]))
    ends_clause = bool(compiled(r"[\n\r.,;]|$| (?:and|but|btw|if you|in case)\b").match(text, value.end))
    # Only English descriptions are known well enough. After a label in another script, a Latin word is none.
    can_be_judged = label.is_english or label.word[0] > "\u036f"
    is_one_word = written.isascii() and written.isalpha() and value.length >= 6
    return can_be_judged and (is_direct or is_qualified) and ends_clause and is_one_word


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
    if compiled(weighing.OTHER_SETTING).match(written) or _subject(before) in ("id", "commit", "hash", "fingerprint"):
        return
    is_announced = not before or before[-1] in vocabulary.VERBS or before[-1].endswith((":", "：", "|", ">", "|-", "-"))
    is_fenced = bool(gap and "```" in gap[0])
    if not is_announced:
        is_secret = weighing.is_strange_enough(text, label, value, is_introduced=True, is_told=False)
    elif value.look is Look.WORD:
        is_secret = (
            (is_fenced or (bool(before) and written.islower() and written.isalpha()))
            and len(before) <= 2
            and label.is_english
        )
    else:
        is_secret = weighing.is_secret_under(label, text, value)
    if is_secret:
        yield weighing.with_more_lines(text, value)
