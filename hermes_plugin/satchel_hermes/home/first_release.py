"""A home in which Hermes still loads the plugin of 0.1.0, because the package was upgraded and nothing else.

That plugin refuses newer formats. Until `satchel install` replaces it, commands keep to the formats that it reads.
"""

import json
from typing import Any

from satchel_hermes.errors import SetupError
from satchel_hermes.home.paths import Home

FORMAT_VERSION = 1  # Of its settings, and of its outbox.

_NEWER_SETTINGS = ("max_brief_tokens", "share_threads", "languages", "distill", "distill_daily_requests")


def is_plugin_of(home: Home) -> bool:
    try:
        return bool(json.loads((home.plugin / "contents.json").read_bytes())["version"] == "0.1.0")
    except (OSError, ValueError, KeyError, TypeError):
        return False


def check_setting(home: Home, key: str, value: Any) -> None:
    """Refuse a valid setting that the plugin would take for a mistake."""
    names_front_end = key == "owners" and any(":" not in owner and owner != "api_server" for owner in value)
    if key in _NEWER_SETTINGS or names_front_end:
        raise SetupError(
            f"Nothing was changed: the plugin in {home.plugin} is version 0.1.0, which cannot read that setting. "
            f"Run `{home.command('install')}` first."
        )
