"""How a private service and its clients agree on whether its models are still those that the home asks for."""

import hashlib
import re
from pathlib import Path

PREFIXES = ("SATCHEL_LLM_", "SATCHEL_EMBEDDING_")
STAMP = "SATCHEL_STARTED_WITH"  # In the service's environment: the `stamp` at its launch, then a digest of the values.
LANGUAGES = ("auto", "english", "many")
LANGUAGES_VARIABLE = "SATCHEL_LANGUAGES"


def stamp(env_file: Path) -> str:
    """Changes with any line about a model. Without its zero bytes, UTF-16 reads as ASCII does."""
    try:
        lines = env_file.read_bytes().replace(b"\0", b"").splitlines()
    except OSError:
        lines = []
    about_models = [line for line in lines if any(prefix.encode() in line.upper() for prefix in PREFIXES)]
    return hashlib.sha256(b"\n".join(about_models)).hexdigest()[:24]


def languages(home: Path) -> str:
    """The home's `languages` setting, or "" if it has none. A mistake elsewhere in the file does not hide it."""
    try:
        content = (home / "satchel.json").read_bytes().replace(b"\0", b"")
    except OSError:
        return ""
    if not (found := re.search(rb'"languages"\s*:\s*"([^"]*)"', content)):
        return ""
    value = found[1].decode("ascii", "replace").strip().lower()
    return value if value in LANGUAGES else "english"  # A wrong value, which `status` reports, starts no download.
