import json
import sqlite3
from contextlib import closing

from plugins.memory.holographic.store import MemoryStore

from satchel_cli.transfer.sources import providers


def mem0(number, text, user, **fields):
    return {"id": f"m{number}", "memory": text, "user_id": user, "created_at": "2025-04-02T10:00:00-07:00"} | fields


def statuses(home):
    return {memory["text"]: memory["status"] for memory in home.memories()}


SEVERAL = [mem0(1, "Likes tea", "ines"), mem0(2, "Owes rent", "tom"), mem0(3, "Deploys nightly", None, agent_id="bot")]


def test_mem0s_memories_keep_their_dates_categories_and_expiry(home, write):
    rows = [
        mem0(1, "Likes tea", "ines", categories=["food"], updated_at=None),
        mem0(2, "Is in Porto this week", "ines", expiration_date="2025-04-09"),
        {"id": "m3", "memory": None},
    ]
    path = write("page.json", json.dumps({"count": 9, "next": "page-2", "results": rows}))

    ran = home.ok("import", path)

    assert statuses(home) == {"Likes tea": "active", "Is in Porto this week": "archived"}
    assert ("2025-04-02", ["mem0", "food"]) in [(m["said_at"][:10], m["tags"]) for m in home.memories()]
    assert "only one page" in ran.err
    assert home.imports(path) == "0 new, 2 unchanged, 1 skipped"


def test_a_file_of_several_users_is_not_taken_until_one_is_named(home, write):
    path = write("all.json", json.dumps(SEVERAL))

    for flags in ([], ["--user", "nobody-here"]):
        ran = home.run("import", path, *flags)
        assert (ran.status, "ines (1), tom (1), agent:bot (1)" in ran.err, home.said()) == (2, True, [])

    assert "2 memories of other users" in home.ok("import", path, "--user", "ines").err
    assert home.said() == ["Likes tea"]


def test_on_a_terminal_it_asks_whose_to_take(home, write, monkeypatch):
    monkeypatch.setattr(providers, "ask", lambda _: "tom")

    home.ok("import", write("all.json", json.dumps(SEVERAL)))

    assert home.said() == ["Owes rent"]


def test_mnemosynes_expired_and_superseded_rows_stay_so(home, write):
    def row(key, content, **fields):
        return {"id": key, "content": content, "timestamp": "2025-04-15T10:00:00", "session_id": "s1"} | fields

    city = {"owner_id": "default", "name": "city", "valid_from": "2025-01-01T10:00:00"}
    export = {
        "mnemosyne_export": {"version": "1.3"},
        "legacy_memories": [row("b", "Drinks coffee")],
        "working_memory": [row("a", "[USER] My kiln is a Rohde"), row("b", "Drinks coffee", superseded_by="c")],
        "episodic_memory": [row("c", "Drinks tea"), row("d", "Has a cold", valid_until="2025-04-20T00:00:00")],
        "episodic_embeddings": [{"rowid": 1, "embedding": [0.5]}],
        "canonical_facts": [city | {"body": "Lyon", "valid_until": "2025-03-01T10:00:00"}, city | {"body": "Porto"}],
        "triples": [{"subject": "Ines", "predicate": "works_at", "object": "the studio", "valid_from": "2025-02-01"}],
    }

    assert home.imports(write("m.json", json.dumps(export))) == "7 new"
    assert statuses(home) == {
        "My kiln is a Rohde": "active",
        "Drinks coffee": "superseded",
        "Drinks tea": "active",
        "Has a cold": "archived",
        "city: Lyon": "superseded",
        "city: Porto": "active",
        "Ines works at the studio": "active",
    }
    assert [m["text"] for m in home.memories() if m["origin"]["role"] == "user"] == ["My kiln is a Rohde"]


def test_mnemosynes_database_is_read_and_its_authors_are_kept_apart(home, tmp_path):
    with closing(sqlite3.connect(tmp_path / "any.db")) as database, database:
        database.execute("CREATE TABLE working_memory (id, content, timestamp, author_id)")
        database.execute("INSERT INTO working_memory VALUES (1, 'Likes tea', NULL, 'ines'), (2, 'Owes rent', 0, 'tom')")

    assert home.run("import", tmp_path / "any.db").status == 2
    assert home.imports(tmp_path / "any.db", "--user", "ines") == "1 new"


def test_holographics_facts_come_without_its_copies_of_built_in_memory(home, tmp_path):
    (home.home.path / "memories").mkdir()
    (home.home.path / "memories/MEMORY.md").write_text("The studio opens at nine")
    store = MemoryStore(tmp_path / "memory_store.db")
    store.add_fact("The studio opens at nine")
    store.add_fact("Prefers porcelain", category="user_pref", tags="clay,work")
    store.update_fact(store.add_fact("Hates glaze"), trust_delta=-0.4)
    store.close()

    assert home.imports(tmp_path / "memory_store.db") == "2 new, 1 skipped"
    assert statuses(home)["Hates glaze"] == "archived"

    home.ok("forget", "--everything", "--imported", tmp_path / "memory_store.db", "--yes")
    assert home.said() == ["The studio opens at nine"]


def test_a_hermes_home_without_history_gives_its_built_in_entries_one_memory_each(home, folder, write):
    write("config.yaml", "model: any")
    write("SOUL.md", "Be cheerful.")
    write("memories/MEMORY.md", "The kiln is a Rohde.\r\n§\r\nClay comes on Mondays.".encode("utf-8-sig"))
    write("memories/USER.md", "# User\n\n## Style\n- Likes short\n  answers\n- **Pronouns:**\n\nIs a potter.")

    assert home.imports(folder) == "4 new"
    assert {memory["text"]: memory["type"] for memory in home.memories()} == {
        "The kiln is a Rohde.": "fact",
        "Clay comes on Mondays.": "fact",
        "Likes short\nanswers (Style)": "profile",
        "Is a potter. (Style)": "profile",
    }
    assert home.imports(folder / "memories/MEMORY.md") == "0 new, 2 unchanged"

    home.ok("forget", "--everything", "--imported", folder, "--yes")
    assert home.said() == []
