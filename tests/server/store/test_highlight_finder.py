"""Both stores read the same highlights around some memories, wherever SQLite happens to hold them."""

import random
from contextlib import closing

import numpy as np
import pytest

from satchel.models import Memory, Origin
from satchel_server.index.base import VectorModel
from satchel_server.store import open_store
from satchel_server.store.highlights import AMENDING, HighlightRow
from satchel_server.store.sqlite.segments import flushing

MODEL = VectorModel("test", bytes(16))
VECTOR = np.eye(8, dtype="<f2")[0].tobytes()


def any_highlights(chance, waiting, earlier):
    found = []
    for start in range(chance.randrange(3)):
        effect = chance.choice([None] * 6 + ["corrects", "frames", "changes"])
        replaced = chance.choice(earlier) if effect == "changes" and earlier else None
        made_by = chance.choice([MODEL.name, MODEL.name, "another", ""])
        place = (waiting.number, start, 1, waiting.number, waiting.memory.origin.session)
        links = {"replaces_memory": replaced, "replaces_start": replaced and 0}
        vector = VECTOR if made_by else b""
        found.append(HighlightRow(*place, "fact", effect, confidence=1, model=made_by, vector=vector, **links))
    return found


def expected_around(numbers, memories, highlights):
    """These memories, and then whichever replace one of them or amend its chat, until there are no more."""
    while True:
        chats = {memories[number].origin.session for number in numbers} - {None}
        amending = [each for each in highlights if each.effect in AMENDING and each.session in chats]
        replacing = [each for each in highlights if each.replaces_memory in numbers]
        if (more := numbers | {each.memory for each in amending + replacing}) == numbers:
            return [each for each in highlights if each.memory in numbers]
        numbers = more


@pytest.mark.parametrize("seed", range(2))
def test_the_highlights_around_memories_include_all_that_amend_them(database, monkeypatch, seed):
    monkeypatch.setattr(flushing, "MOST_PENDING", 4)
    monkeypatch.setattr(flushing, "MOST_ROWS", 20)
    chance, memories, highlights = random.Random(seed), {}, []
    with closing(open_store(database())) as store:
        store.accounts.add_key("ines", b"")
        store.index.adopt(MODEL)
        for count in range(80):
            origin = Origin(kind="turn", session=chance.choice([None, *"abcdefghijkl"]))
            with store.transaction(1) as transaction:
                transaction.insert(Memory(text=f"Note {count}", type=chance.choice(["episode", "fact"]), origin=origin))
            (waiting,) = store.rebuilding.unmarked(1)
            store.highlights.around(1, ["default"], [waiting.number])  # A search may come before it is marked.
            found = any_highlights(chance, waiting, list(memories))
            with store.transaction(1) as transaction:
                transaction.mark(waiting, found)
            around = store.highlights.around(1, ["default"], [waiting.number])
            assert around.memories.tolist().count(waiting.number) == len(found)
            memories[waiting.number] = waiting.memory
            highlights += found
            if chance.random() < 0.1:
                gone = chance.choice(list(memories))
                with store.transaction(1) as transaction:
                    transaction.erase([memories.pop(gone).id], ["default"])
                highlights = [each for each in highlights if each.memory != gone]
                for waiting in store.rebuilding.unmarked(100):  # Those that had replaced it.
                    highlights = [each for each in highlights if each.memory != waiting.number]
                    with store.transaction(1) as transaction:
                        transaction.mark(waiting, [])
            for _ in range(chance.choice([0, 0, 2])):
                list(store.index.upkeep())

        reached_further = 0
        for number in memories:
            expected = expected_around({number}, memories, highlights)
            around = store.highlights.around(1, ["default"], [number], model=(MODEL.name, MODEL.dimension))
            assert list(zip(around.memories, around.starts, around.vectors[:, 0], strict=True)) == [
                (each.memory, each.start, each.model == MODEL.name) for each in expected
            ]
            assert len(store.highlights.around(1, ["elsewhere"], [number])) == 0
            reached_further += any(each.memory != number for each in expected)
        assert reached_further > 10
