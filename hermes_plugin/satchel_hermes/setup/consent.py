"""What a user is told on letting Hermes's model read their chats."""

from satchel_hermes.home.paths import Home
from satchel_hermes.home.settings import PRIVATE, Settings
from satchel_hermes.setup import hermes_config
from satchel_hermes.terminal.output import ask

ONLY_SATCHEL = "Distilling needs Satchel's own service, private or hosted."


def is_possible(service: object) -> bool:
    return service in (PRIVATE, "satchel")


def offer() -> bool:
    question = (
        "Let Hermes's own model, or any provider that Hermes falls back on, read your redacted chats to mark what "
        "matters, for about 1,500 tokens a chat? [y/N]"
    )
    return (ask(question, is_optional=True) or "").lower() in ("y", "yes")


def notice(home: Home, daily_requests: object = None) -> str:
    if daily_requests is None:
        daily_requests = Settings.model_fields["distill_daily_requests"].default
    return (
        "Distilling is on. From now on, each chat of this profile that goes quiet is sent to "
        f"{_recipient(home)}: what was typed, the start of each reply, and related sentences that it was "
        "sent before. Secrets are redacted, and nothing off the record or held for review is sent. If that model "
        "fails or is out of credit, Hermes may fall back on your other providers.\n"
        f"It costs about one request and 1,500 tokens a chat, and at most {daily_requests} requests a day "
        "(`distill_daily_requests`). To use a cheaper model, set `auxiliary.satchel_distill` in Hermes's config.yaml. "
        f"`{home.command('config distill off')}` ends it."
    )


def _recipient(home: Home) -> str:
    named = hermes_config.distilling_model(home)
    return f"Hermes's model ({named})" if named else "Hermes's model"
