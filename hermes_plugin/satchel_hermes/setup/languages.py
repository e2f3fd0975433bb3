"""Whether a new user is likely to write in another language than English."""

import locale
import os
import re
import sys

from satchel_hermes.home import envfile
from satchel_hermes.home.paths import Home
from satchel_hermes.setup import hermes_config

_LOCALE_VARIABLES = ("LC_ALL", "LC_MESSAGES", "LANG")  # The first that is set counts.
_NOT_FOREIGN = ("", "c", "posix", "en", "english")


def expects_another_language(home: Home) -> bool:
    variables = {**os.environ, **envfile.read(home.env)}
    of_hermes = variables.get("HERMES_LANGUAGE") or hermes_config.language(home) or ""
    return _is_foreign(of_hermes) or _is_foreign(_locale())


def _locale() -> str:
    if named := next(filter(None, map(os.environ.get, _LOCALE_VARIABLES)), None):
        return named
    return (locale.getlocale()[0] or "") if sys.platform == "win32" else ""


def _is_foreign(name: str) -> bool:
    """`name` is such as "de", "zh-hant", "en_GB.UTF-8" or "German_Germany". macOS may give only "UTF-8"."""
    return re.split(r"[-_.@ ]", name.strip().lower())[0] not in (*_NOT_FOREIGN, "utf", "utf8")
