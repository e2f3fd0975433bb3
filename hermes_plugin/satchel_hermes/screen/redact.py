"""Takes secrets out of text, and leaves everything else as it is."""

from collections.abc import Collection, Iterator, Mapping

from satchel_hermes.screen import secrets
from satchel_hermes.screen._patterns import compiled
from satchel_hermes.screen.secrets import forms, values
from satchel_hermes.screen.secrets.values import Span

REDACTED = values.REDACTED

_SECRET_NAME = (
    r"(?i)(?:KEY|TOKEN(?!S)|SECRET|PASSWORD|PASSWD|PASSPHRASE|_PASS|_PWD|_PAT|CREDENTIAL|COOKIE|_AUTH)S?(?:_?\d+)?$"
)
_SHORTEST_SECRET = 6
_MOST_PASSES = 4
_MARGIN = 4_000
_KEY_BEGINS = "-----BEGIN PRIVATE KEY-----"
# Defaults and dummy keys that are also everyday words.
_NOT_SECRET = frozenset({"postgres", "ollama", "lm-studio", "lmstudio", "not-needed", "default", "enabled", "disabled"})


def redact(text: str, known: Collection[str] = ()) -> str:
    """`text` with `[redacted]` for each secret in it, and for each of the `known` values."""
    # A replacement changes what its neighbours look like, so look again until nothing more is found.
    for _ in range(_MOST_PASSES):
        before, text = text, _redact_once(text, known)
        if text == before:
            break
    return text


def redact_ends(text: str, most: int, known: Collection[str] = ()) -> str:
    """`text` redacted, and cut to its two ends if it has over `most` characters. The middle is not judged."""
    half = most // 2 - 1
    if len(text) > most + 2 * _MARGIN:
        # Each end is judged with a margin that is then dropped, so that a secret across the cut is seen whole.
        head = _redact_once(text[: half + _MARGIN], known, last=half)
        tail = _tail(text, half + _MARGIN)
        text = f"{head}\n{_redact_once(tail, known, first=max(0, len(tail) - half))}"
    text = redact(text, known)
    return text if len(text) <= most else f"{text[:half]}\n{text[-half:]}"


def _tail(text: str, length: int) -> str:
    """The last `length` characters, without the rest of a key or a token that began before them."""
    start = len(text) - length
    tail = compiled(r"\A[!-~]+").sub("", text[start:])
    is_inside_a_key = text.rfind("-----BEGIN ", 0, start) > text.rfind("-----END ", 0, start)
    return _KEY_BEGINS + tail if is_inside_a_key else tail


def _redact_once(text: str, known: Collection[str], first: int = 0, last: int | None = None) -> str:
    """One pass over `text`, of which the part from `first` to `last` is returned."""
    last = len(text) if last is None else last
    kept: list[str] = []
    position = first
    for start, end in sorted([*secrets.find(text), *_occurrences(text, known)]):
        if end <= first or start >= last:
            continue
        if start >= position or not kept:
            kept += [text[position:start], REDACTED]
        position = max(position, end)
    return "".join([*kept, text[position:last]])


def secret_values(env: Mapping[str, str]) -> frozenset[str]:
    """The secrets among the settings of a `.env` file, to pass to `redact` as `known`."""
    found: set[str] = set()
    for name, value in env.items():
        value = (value or "").strip()
        found.update(value[start:end] for start, end in forms.find(value, value.lower()))
        if compiled(_SECRET_NAME).search(name) and "PUBLIC" not in name.upper() and not _is_setting(value):
            found.add(value)
    return frozenset(value for value in found if len(value) >= _SHORTEST_SECRET and value.lower() not in _NOT_SECRET)


def _is_setting(value: str) -> bool:
    location = compiled(r"https?://|~?/[a-z_.]+/|/Users/|\.\.?/|[A-Za-z]:\\").match(value)
    return bool(location) or values.is_placeholder(value)


def _occurrences(text: str, known: Collection[str]) -> Iterator[Span]:
    for value in known:
        start = text.find(value) if value not in REDACTED else -1
        while start >= 0:
            yield start, start + len(value)
            start = text.find(value, start + len(value))
