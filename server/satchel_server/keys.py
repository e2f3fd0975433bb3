"""API keys. They are long and random, so a plain hash is enough to store them."""

import hashlib
import secrets

from satchel.services import KEY_PREFIX


def mint() -> str:
    return KEY_PREFIX + secrets.token_hex(24)


def digest(key: str) -> bytes:
    return hashlib.sha256(key.encode("utf-8")).digest()
