"""The time zone that Hermes is set to. Its calendar dates everything, whatever the machine's says."""

import os
import re
from collections.abc import Mapping
from datetime import tzinfo
from functools import lru_cache
from pathlib import Path

from satchel_hermes.errors import SetupError
from satchel_hermes.home.files import read_text, stamp
from satchel_hermes.home.paths import Home

_VARIABLE = "HERMES_TIMEZONE"
# Importing a YAML library would cost a chat's first turn more than its recall does.
_SETTING = r"""(?m)^timezone:[ \t]+["']?([\w/+-]+)"""


def zone_of(home: Home, variables: Mapping[str, str]) -> tzinfo | None:
    """None stands for the machine's zone, which Hermes also uses if the name is unknown. `variables` are `.env`."""
    name = variables.get(_VARIABLE) or os.environ.get(_VARIABLE, "")
    name = name.strip() or _configured(home.hermes_config, stamp(home.hermes_config))
    return _named(name) if name else None


@lru_cache(maxsize=32)
def _configured(path: Path, _stamp: object) -> str:
    try:
        setting = re.search(_SETTING, read_text(path) or "")
    except SetupError:  # `status` reports a configuration that cannot be read.
        return ""
    return setting[1] if setting else ""


@lru_cache(maxsize=32)
def _named(name: str) -> tzinfo | None:
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return None
