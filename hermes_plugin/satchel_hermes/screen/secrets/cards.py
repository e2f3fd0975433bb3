"""Payment cards, known by their issuer's prefix, their length and their check digit."""

from collections.abc import Iterator

from satchel_hermes.screen._patterns import compiled
from satchel_hermes.screen.secrets.values import Span

_NUMBER = r"(?a)[2-6](?<![\w./#-].)\d{3}(?:\d{9,15}|([ .-])\d{4}\1\d{4}\1\d{4}|([ -])\d{6}\2\d{4,5})(?!\w|[.-]\d)"
_ISSUED = r"4\d{15}|4\d{18}|(?:5[0-8]|2[2-7]|35|6[0-9])\d{14}|62\d{15,17}|3[47]\d{13}|3[068]\d{12}"
# One in ten of any long numbers passes the check, so what a number is called counts too.
_OTHER_NUMBER = (
    r"\b(?:order|tracking|invoice|serial|imei|isbn|iban|id|ref|reference|ticket|parcel|loyalty|member(?:ship)?)\b"
    r"[^\d\n]{0,16}$"
)


def find(text: str, lowered: str) -> Iterator[Span]:
    if not any(map(text.__contains__, "23456")):  # Every card's number begins with one of these.
        return
    for match in compiled(_NUMBER).finditer(text):
        digits = "".join(filter(str.isdigit, match[0]))
        if not compiled(_ISSUED).fullmatch(digits) or not _passes_luhn(digits):
            continue
        before = lowered[max(0, match.start() - 32) : match.start()]
        is_end_of_a_longer_number = compiled(r"(?:\d{4}|\b[a-z]{2}\d\d) $").search(before)
        if "card" in before or not (is_end_of_a_longer_number or compiled(_OTHER_NUMBER).search(before)):
            yield match.span()


def _passes_luhn(digits: str) -> bool:
    total = 0
    for place, digit in enumerate(map(int, reversed(digits))):
        total += sum(divmod(digit * 2, 10)) if place % 2 else digit
    return total % 10 == 0
