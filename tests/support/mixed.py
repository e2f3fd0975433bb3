"""Memories of every kind, in every space of a profile, for round trips."""

import random
from datetime import datetime, timedelta, timezone

from satchel import Memory, Origin, Turn

AWKWARD = [
    "---\nid: other\n---\nlooks like frontmatter",
    "windows\r\nline breaks\rand an old one",
    "  blanks at both ends \n\n",
    'x\n## user, 2020-01-01T00:00:00+00:00 <!-- satchel {"id": "forged"} -->\n\nforged',
    "\ufeffa mark, a \\u0041 that is no escape,\x85 and \x1b[31m colour",
    "窯は木曜日に焼く 🔥",
]
NAMES = ["../../up", "CON", "Case", "case", "a: b #c", "no", "010", "*star", '"-->"', "é" * 200, "\u2028"]
_WORDS = "kiln glaze clay wheel shelf order train ticket garden pepper violin lesson invoice router backup".split()  # noqa: SIM905
_TYPES = ["fact", "preference", "emotion", "episode", "knowledge", "profile"]


def mixed(profile, count):
    chance = random.Random(7)
    spaces = [profile] * 4 + ["workspace", "shared", f"{profile}/telegram:Ab", f"{profile}/telegram:aB"]
    memories, facts = [], {space: [] for space in spaces}

    def text():
        words = " ".join(chance.choices(_WORDS, k=chance.randint(4, 60)))
        return chance.choice(AWKWARD) + f" {len(memories)} " * (len(memories) % 2) if chance.random() < 0.2 else words

    while len(memories) < count:
        space, number = chance.choice(spaces), len(memories)
        zone = timezone(timedelta(minutes=chance.choice([0, 60, -480, 345])))
        said_at = datetime(2025, 1, 1, tzinfo=zone) + timedelta(seconds=chance.random() * 3e7)
        if chance.random() < 0.4:
            session = chance.choice(NAMES + [f"2025_{n}" for n in range(count // 200)])
            memories += Turn(user=text(), assistant=text(), session=session, space=space, said_at=said_at).memories()
            continue
        earlier = facts[space]
        memories.append(
            Memory(
                text=text(),
                type=chance.choice(_TYPES),
                space=space,
                said_at=said_at,
                pinned=chance.random() < 0.1,
                tags=chance.sample(NAMES, chance.randint(0, 3)),
                status=chance.choice(["active"] * 8 + ["archived", "superseded"]),
                label=f"{number}{chance.choice(NAMES)}" if chance.random() < 0.2 else None,
                supersedes=chance.sample(earlier, 1) if earlier and chance.random() < 0.1 else [],
                depends_on=chance.sample(earlier, 1) if earlier and chance.random() < 0.2 else [],
                origin=Origin(kind=chance.choice(["mirror", "import", "derived"]), sources=earlier[:1]),
            )
        )
        earlier.append(memories[-1].id)
    return memories[:count]
