"""Database URLs. They may hold a password, so no message quotes one."""

import re

import psycopg
from psycopg.conninfo import conninfo_to_dict

from satchel.errors import SatchelError

# A connection that has gone silent fails within about 15 seconds, rather than after the kernel's quarter of an hour.
_DEFAULTS = {
    "application_name": "satchel",
    "connect_timeout": "5",
    "keepalives_idle": "5",
    "keepalives_interval": "3",
    "keepalives_count": "3",
    "tcp_user_timeout": "15000",
}
# A stray @ or / makes libpq read part of a password as the host, port or database, which its messages repeat.
_UNAMBIGUOUS = re.compile(r"\w+://(?:[^@/]*@)?[^@]*")


def settings(url: str) -> dict[str, str]:
    """The connection parameters in `url`, over Satchel's defaults."""
    try:
        given = {name: str(value) for name, value in conninfo_to_dict(url).items()}
    except (psycopg.Error, UnicodeError):
        given = None
    if given is None or not _UNAMBIGUOUS.fullmatch(url) or not re.fullmatch(r"[\d,]*", given.get("port", "")):
        raise SatchelError(
            "The database URL must look like postgresql://USER:PASSWORD@HOST:PORT/NAME. "
            "In a user or password, write @ as %40, / as %2F, % as %25 and a space as %20."
        )
    return {**_DEFAULTS, **given, "client_encoding": "UTF8"}
