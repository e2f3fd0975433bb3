"""What the background work needs of a store: the versions of its index, and the memories that are behind."""

from satchel.models import Memory
from satchel_server.store import highlights
from satchel_server.store.highlights import AccountAndSpace, Unmarked
from satchel_server.store.sql import rows
from satchel_server.store.sql.connection import Database


class Rebuilding:
    def __init__(self, database: Database) -> None:
        self._database = database

    def require_highlights(self, version: str) -> None:
        """Have every memory marked again, unless this version marked them. The old highlights serve meanwhile."""
        if self._has_version("highlights", version):
            return
        with self._database.read() as db:
            accounts = db.run("SELECT number FROM accounts ORDER BY number")
        for (account,) in accounts:  # One at a time, so that the others can write meanwhile.
            with self._database.write() as db:
                highlights.enqueue_all(db, account)
        self._record_version("highlights", version, reached=None)

    def unmarked(self, limit: int, after: AccountAndSpace | None = None) -> list[Unmarked]:
        with self._database.read() as db:
            return highlights.unmarked(db, limit, after)

    def require_terms(self, version: str) -> None:
        """Have every memory's terms checked, unless this version made them. The old terms serve meanwhile."""
        if not self._has_version("terms", version):
            self._record_version("terms", version, reached=0)

    def with_old_terms(self, limit: int) -> list[tuple[int, int]]:
        """The account and number of the next memories whose terms are to be checked."""
        sql = f"""SELECT account, number FROM memories
                  WHERE number > (SELECT reached FROM index_versions WHERE part = 'terms')
                  ORDER BY number LIMIT {limit}"""
        with self._database.read() as db:
            return db.run(sql)

    def reach_in_terms(self, number: int | None) -> None:
        """Note that the terms are checked up to this memory, or with None that all are."""
        with self._database.write() as db:
            db.run("UPDATE index_versions SET reached = ? WHERE part = 'terms'", number)

    def backlog(self, account: int) -> int:
        """How many of the account's memories wait for their highlights or for new terms."""
        sql = """SELECT (SELECT count(*) FROM unmarked WHERE account = ?), (
                     SELECT count(*) FROM memories
                     WHERE number > (SELECT reached FROM index_versions WHERE part = 'terms') AND account + 0 = ?
                 )"""
        with self._database.read() as db:
            return int(sum(db.run(sql, account, account)[0]))

    def before(self, waiting: Unmarked, limit: int) -> list[Memory]:
        """The messages that came before a memory in its chat, the latest first."""
        memory = waiting.memory
        clauses = f"""account = ? AND session = ? AND said_at < ? AND {rows.ONLY_IN_SPACES} AND type = 'episode'
                      ORDER BY said_at DESC LIMIT {limit}"""
        said_at = rows.to_micros(memory.said_at)
        with self._database.read() as db:
            return rows.select(db, clauses, waiting.account, memory.origin.session, said_at, [memory.space])

    def memories_stored(self) -> int:
        """Roughly how many memories there are."""
        with self._database.read() as db:
            return int(db.run("SELECT max(number) FROM memories")[0][0] or 0)

    def classifiers(self, version: str) -> bytes | None:
        """The classifiers that were fitted here for a model that Satchel does not ship them for."""
        with self._database.read() as db:
            found = db.run("SELECT weights FROM classifiers WHERE version = ?", version)
        return found[0][0] if found else None

    def keep_classifiers(self, version: str, weights: bytes) -> None:
        with self._database.write() as db:
            db.run("DELETE FROM classifiers")
            db.run("INSERT INTO classifiers VALUES (?, ?) ON CONFLICT DO NOTHING", version, weights)

    def _has_version(self, part: str, version: str) -> bool:
        with self._database.read() as db:
            return bool(db.run("SELECT 1 FROM index_versions WHERE part = ? AND version = ?", part, version))

    def _record_version(self, part: str, version: str, reached: int | None) -> None:
        sql = """INSERT INTO index_versions VALUES (?, ?, ?)
                 ON CONFLICT (part) DO UPDATE SET version = excluded.version, reached = excluded.reached"""
        with self._database.write() as db:
            db.run(sql, part, version, reached)
