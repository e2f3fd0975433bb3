"""The ids under which a platform may present one and the same person."""

import json
import re

from satchel_hermes.home.paths import Home

_WHATSAPP_SESSIONS = ("platforms/whatsapp/session", "whatsapp/session")
_WHATSAPP_ID = re.compile(r"\+?(\d{1,32})(?::\d+)?(?:@(?:s\.whatsapp\.net|c\.us|lid))?")


def plain_identity(platform: str, user: str) -> str:
    """How `status` names a person, and how `owners` is compared: `whatsapp:15550100123`, whatever the device."""
    if platform.startswith("whatsapp") and (number := _WHATSAPP_ID.fullmatch(user)):
        user = number[1]
    elif platform == "email":
        user = user.lower()
    return f"{platform}:{user}" if user else platform


def ids_of(platform: str, user: str, home: Home) -> list[str]:
    """`user`, and every other id that Hermes takes for that person."""
    plain = plain_identity(platform, user).partition(":")[2]
    ids = [user, plain]
    if platform == "whatsapp" and _WHATSAPP_ID.fullmatch(plain):
        numbers = [plain, *_mapped(plain, home)]
        ids += [f"{number}@{domain}" for number in numbers for domain in ("s.whatsapp.net", "lid")]
    return list(dict.fromkeys(ids))


def _mapped(number: str, home: Home) -> list[str]:
    """WhatsApp hides many phone numbers behind a second id. Hermes's bridge keeps a file for each direction."""
    found = []
    for folder in _WHATSAPP_SESSIONS:
        for name in (f"lid-mapping-{number}.json", f"lid-mapping-{number}_reverse.json"):
            try:
                other = _WHATSAPP_ID.fullmatch(str(json.loads((home.path / folder / name).read_bytes())))
            except (OSError, ValueError):
                continue
            if other:
                found.append(other[1])
    return found
