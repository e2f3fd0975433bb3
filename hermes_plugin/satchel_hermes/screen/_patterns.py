"""Patterns are compiled on first use, which keeps the plugin quick to load."""

import re
from functools import cache


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)
