"""Which account each queued write belongs to, so that none reaches another unasked.

A route is one combination of address, credentials and ids. Until its credentials have worked once, it is presumed to
lead to the last account reached by the same address or the same key: that is how a mistyped key or URL, once
corrected, strands nothing.
"""

import sqlite3
import time

from satchel import Account
from satchel_hermes.home.config import Config, digest
from satchel_hermes.state.marks import Marks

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


class Routes:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._marks = Marks(connection)

    def register(self, config: Config) -> None:
        self._connection.execute(
            """
            INSERT INTO routes SELECT :route, :address, :login, :scope, (
                SELECT account FROM routes
                WHERE verified_at AND scope = :scope AND (address = :address OR login = :login)
                ORDER BY verified_at DESC LIMIT 1
            ), NULL WHERE NOT EXISTS (SELECT 1 FROM routes WHERE route = :route)
            """,
            {"route": config.route, "address": config.address, "login": config.login, "scope": config.scope},
        )

    def account(self) -> str | None:
        """A digest of the account that was last reached."""
        account: str | None = self._marks.get("account")
        return account

    def has_meetings(self) -> bool:
        return bool(self._marks.get("meetings"))

    def is_verified(self, config: Config) -> bool:
        return bool(self._marks.get("route") == config.route)

    def leads_to(self, config: Config, account: Account) -> bool:
        """Whether `verify` has recorded this already. It changes by itself when a service loses its database."""
        return all(self._marks.get(name) == value for name, value in _marks_for(config, account).items())

    def verify(self, config: Config, account: Account) -> None:
        """Record that the current route really leads to `account`."""
        marks = _marks_for(config, account)
        self.register(config)
        self._connection.execute(
            "UPDATE routes SET account = ?, verified_at = ? WHERE route = ?",
            (marks["account"], time.time(), config.route),
        )
        self._connection.execute(
            f"UPDATE routes SET account = ? WHERE account IS NULL AND route IN ({SAME_ACCOUNT})",
            (marks["account"], config.route),
        )
        for name, value in marks.items():
            self._marks.set(name, value)


def _marks_for(config: Config, account: Account) -> dict[str, object]:
    identity = digest(config.settings.protocol, account.id, config.scope) if account.id else config.route
    return {"route": config.route, "account": identity, "meetings": account.meetings}
