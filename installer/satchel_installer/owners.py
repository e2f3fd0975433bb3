"""Which of the people allowed to use the gateway are the user."""

import re
from collections.abc import Mapping

from satchel_hermes.home import envfile
from satchel_hermes.home.paths import Home
from satchel_hermes.terminal.output import ask, tell

_ALLOW_LIST = re.compile(r"(?!GATEWAY_)(\w+?)(?<!_GROUP)_ALLOWED_USERS")
_PLATFORMS = {"qq": "qqbot"}  # Where the variable is not named after the platform.


def allow_listed(home: Home) -> list[str]:
    """The identities, such as telegram:101, that `.env` lets talk to the agent directly."""
    return list(dict.fromkeys(_identities(envfile.read(home.env))))


def offer(candidates: list[str]) -> list[str]:
    """Those that the user picks. Nobody is an owner by default: an allow-list may hold friends."""
    tell("The gateway admits these people. Those who are you will share your memory; the others each get their own.")
    for number, identity in enumerate(candidates, 1):
        tell(f"  {number}. {identity}")
    choices = {str(number): identity for number, identity in enumerate(candidates, 1)}
    choices |= {identity.lower(): identity for identity in candidates}
    while True:
        answers = (ask("Which are you? Numbers, `all`, or Enter for none:") or "").lower().replace(",", " ").split()
        if answers == ["all"]:
            return candidates
        if all(answer in choices for answer in answers):
            return [choices[answer] for answer in answers]
        tell("That is not on the list.")


def _identities(variables: Mapping[str, str]) -> list[str]:
    return [
        f"{_PLATFORMS.get(match[1].lower(), match[1].lower())}:{user.strip()}"
        for name, value in variables.items()
        if (match := _ALLOW_LIST.fullmatch(name))
        for user in value.split(",")
        if user.strip() not in ("", "*") and user.isprintable()
    ]
