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


def _redact_once(text: str, known: Collection[str]) -> str:
    spans = sorted([*secrets.find(text), *_occurrences(text, known)])
    kept = []
    position = 0
    for start, end in spans:
        if start >= position:
            kept += [text[position:start], REDACTED]
        position = max(position, end)
    return "".join([*kept, text[position:]])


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
