"""What Satchel is compared with, as Hermes providers: with no LLM or telemetry, and with Satchel's embedding model."""

import logging
import os
import re
import sqlite3
import sys
from datetime import UTC, datetime
from types import SimpleNamespace

import yaml
from agent.memory_provider import MemoryProvider

from satchel.text import STOP_WORDS
from satchel_server.embedding.embedder import OnnxEmbedder
from satchel_server.index.passages import spans

NOTES = 40


def load(name, home, embed=None):
    if name == "bm25":
        return Bm25(home)
    _stand_in_for_fastembed(embed or OnnxEmbedder().embed_query)
    makers = {"mem0-library": Mem0, "mnemosyne-library": Mnemosyne, "mnemosyne-provider": _mnemosyne_provider}
    return makers[name](home)


def _stand_in_for_fastembed(embed):
    """Both libraries embed through fastembed. This gives them the very function that Satchel calls."""

    def embed_all(texts, **_):
        return map(embed, [texts] if isinstance(texts, str) else texts)

    model = SimpleNamespace(embed=embed_all, embedding_size=OnnxEmbedder.dimension)
    sys.modules["fastembed"] = SimpleNamespace(TextEmbedding=lambda *_, **__: model)


def _mnemosyne_provider(home):
    """Set to keep both sides of every turn, and to recall them in later sessions."""
    settings = {"default_scope": "global", "auto_sleep": False, "sync_roles": ["user", "assistant"]}
    config = yaml.safe_load((home / "config.yaml").read_bytes())
    config["memory"]["mnemosyne"] = settings
    (home / "config.yaml").write_text(yaml.safe_dump(config), encoding="utf-8")
    _set_up_mnemosyne(home)
    from hermes_memory_provider import MnemosyneMemoryProvider

    return MnemosyneMemoryProvider()


def _set_up_mnemosyne(home):
    if not hasattr(sqlite3.Connection, "enable_load_extension"):
        print("This Python cannot load sqlite-vec, so Mnemosyne is not at its best.", file=sys.stderr)
    os.environ.update(
        MNEMOSYNE_DATA_DIR=str(home / "mnemosyne"),
        MNEMOSYNE_LLM_ENABLED="false",
        MNEMOSYNE_WM_TTL_HOURS="1000000",
        MNEMOSYNE_WM_MAX_ITEMS="1000000",
    )


class _Plain(MemoryProvider):
    """Keeps each message in the passages that Satchel would cut, and shows the best as dated lines."""

    def is_available(self):
        return True

    def initialize(self, session_id, **kwargs):
        pass

    def get_tool_schemas(self):
        return []

    def sync_turn(self, user_content, assistant_content, **kwargs):
        for role, text in (("user", user_content), ("assistant", assistant_content)):
            for start, stop in spans(text):
                self.add(f"{datetime.now(UTC):%Y-%m-%d}, {role}", text[start:stop])

    def prefetch(self, query, **kwargs):
        return "\n".join(f"- [{label}] {text}" for label, text in self.search(query))


class Bm25(_Plain):
    name = "bm25"

    def __init__(self, home):
        self._db = sqlite3.connect(home / "bm25.db", isolation_level=None, check_same_thread=False)
        self._db.execute("PRAGMA synchronous = OFF")
        self._db.execute("CREATE VIRTUAL TABLE IF NOT EXISTS notes USING fts5 (label UNINDEXED, text, tokenize=porter)")

    def add(self, label, text):
        self._db.execute("INSERT INTO notes VALUES (?, ?)", (label, text))

    def search(self, query):
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query.lower()) if word not in STOP_WORDS)
        sql = "SELECT label, text FROM notes WHERE notes MATCH ? ORDER BY rank LIMIT ?"
        return self._db.execute(sql, (words, NOTES)).fetchall() if words else []


class Mem0(_Plain):
    """The library with `infer=False`, on its default store, which is Qdrant in the same process."""

    name = "mem0"

    def __init__(self, home):
        os.environ.update(MEM0_TELEMETRY="false", MEM0_DIR=str(home / "mem0"))
        logging.getLogger("mem0").setLevel(logging.ERROR)
        from mem0 import Memory

        store = {"path": str(home / "qdrant"), "on_disk": True, "embedding_model_dims": OnnxEmbedder.dimension}
        never_called = {"api_key": "none", "openai_base_url": "http://127.0.0.1:0"}
        self._memory = Memory.from_config(
            {
                "embedder": {"provider": "fastembed"},
                "vector_store": {"provider": "qdrant", "config": store},
                "llm": {"provider": "openai", "config": never_called},
            }
        )

    def add(self, label, text):
        self._memory.add(text, user_id="user", metadata={"label": label}, infer=False)

    def search(self, query):
        found = self._memory.search(query, filters={"user_id": "user"}, top_k=NOTES)["results"]
        return [(note["metadata"]["label"], note["memory"]) for note in found]

    def shutdown(self):
        self._memory.vector_store.client.close()


class Mnemosyne(_Plain):
    """The library. Its own provider shows five recent messages of the user's, which would not fill a budget."""

    name = "mnemosyne"

    def __init__(self, home):
        _set_up_mnemosyne(home)
        from mnemosyne.core.beam import BeamMemory

        self._memory = BeamMemory(session_id="user")

    def add(self, label, text):
        self._memory.remember(text, source=label, scope="global")

    def search(self, query):
        return [(note["source"], note["content"]) for note in self._memory.recall(query, top_k=NOTES)]
