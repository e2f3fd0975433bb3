"""How a private service and its clients agree on whether its models are still those that `.env` names."""

import hashlib
from pathlib import Path

PREFIXES = ("SATCHEL_LLM_", "SATCHEL_EMBEDDING_")
STAMP = "SATCHEL_STARTED_WITH"  # In the service's environment: the `stamp` at its launch, then a digest of the values.


def stamp(env_file: Path) -> str:
    """Changes with any line about a model. Without its zero bytes, UTF-16 reads as ASCII does."""
    try:
        lines = env_file.read_bytes().replace(b"\0", b"").splitlines()
    except OSError:
        lines = []
    about_models = [line for line in lines if any(prefix.encode() in line.upper() for prefix in PREFIXES)]
    return hashlib.sha256(b"\n".join(about_models)).hexdigest()[:24]
