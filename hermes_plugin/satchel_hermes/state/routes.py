"""Which account each queued write belongs to, so that none reaches another unasked.

A route is one combination of address, credentials and ids. Until its credentials have worked once, it is presumed to
lead to the last account reached by the same address or the same key: that is how a mistyped key or URL, once
corrected, strands nothing.
"""

import sqlite3
import time

from satchel import Account
from satchel_hermes.home.config import Config, digest
from satchel_hermes.state.database import Database, marking

# Those that lead where a given route does, and those that never led anywhere and differ from it in one thing only.
SAME_ACCOUNT = """
    SELECT other.route FROM routes AS own, routes AS other WHERE own.route = ? AND (
        other.route = own.route OR other.account = own.account OR (
            other.account IS NULL AND other.scope = own.scope
            AND (other.address = own.address OR other.login = own.login)
        )
    )
"""
# Until the current credentials have worked, nobody knows that they lead somewhere new.
ELSEWHERE = f"(EXISTS (SELECT 1 FROM routes WHERE route = ? AND verified_at) AND route NOT IN ({SAME_ACCOUNT}))"


def register(connection: sqlite3.Connection, config: Config) -> None:
    connection.execute(
        """
        INSERT INTO routes SELECT :route, :address, :login, :scope, (
            SELECT account FROM routes WHERE verified_at AND scope = :scope AND (address = :address OR login = :login)
            ORDER BY verified_at DESC LIMIT 1
        ), NULL WHERE NOT EXISTS (SELECT 1 FROM routes WHERE route = :route)
        """,
        {"route": config.route, "address": config.address, "login": config.login, "scope": config.scope},
    )


def is_verified(database: Database, config: Config) -> bool:
    return bool(database.mark("route") == config.route)


def verify(database: Database, config: Config, account: Account) -> None:
    """Record where the current route really leads. That changes by itself when a service loses its database."""
    identity = digest(config.settings.protocol, account.id, config.scope) if account.id else config.route
    marks = {"route": config.route, "account": identity, "meetings": account.meetings}
    if all(database.mark(name) == value for name, value in marks.items()):
        return
    with database.transaction() as connection:
        register(connection, config)
        connection.execute(
            "UPDATE routes SET account = ?, verified_at = ? WHERE route = ?", (identity, time.time(), config.route)
        )
        connection.execute(
            f"UPDATE routes SET account = ? WHERE account IS NULL AND route IN ({SAME_ACCOUNT})",
            (identity, config.route),
        )
        for name, value in marks.items():
            connection.execute(*marking(name, value))
