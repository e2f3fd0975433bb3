"""The folder `engram` beside this file was written by Engram 0.0.28, from sentences made up for it."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

KILN = "knowledge/the-kiln-fires-on-thursdays.md"


@pytest.fixture
def root(folder):
    return shutil.copytree(Path(__file__).with_name("engram"), folder / ".agents" / ".engram")


def rewrite(root, name, old, new):
    content = (root / name).read_bytes().replace(old.encode(), new.encode())
    (root / name).write_bytes(content)
    hashes = json.loads((root / "memory.hashes.json").read_bytes()) | {name: hashlib.sha256(content).hexdigest()}
    (root / "memory.hashes.json").write_text(json.dumps(hashes), encoding="utf-8")


def by_word(home):
    return {word: m for m in home.memories() for word in ("studio", "kiln", "mask", "clay") if word in m["text"]}


def test_types_tags_and_dependencies_arrive(home, folder, root):
    home.ok("import", folder)

    found = by_word(home)
    assert {word: (m["type"], m["tags"][0]) for word, m in found.items()} == {
        "studio": ("knowledge", "engram:knowledge"),
        "kiln": ("knowledge", "engram:knowledge"),
        "mask": ("fact", "engram:rule"),
        "clay": ("knowledge", "engram:skill"),
    }
    assert {"dust", "role:potter"} <= set(found["mask"]["tags"])
    assert (
        found["mask"]["text"] == "- Always wear a dust mask when mixing glaze.\n\n## Origin\n\nSilica dust harms lungs."
    )
    assert found["clay"]["depends_on"] == [found["kiln"]["id"], found["mask"]["id"]]
    assert home.imports(root).startswith("0 new, 4 unchanged")


def test_recalling_one_brings_what_it_depends_on(home, root):
    home.ok("import", root)

    assert "studio opens at nine" in home.ok("recall", "The kiln fires on Thursdays?").out


def test_a_file_that_fails_its_hash_is_named_and_left(home, root):
    (root / KILN).write_bytes((root / KILN).read_bytes().replace(b"Thursdays", b"Mondays"))

    ran = home.ok("import", root)

    assert f"Skipped {KILN}: it does not match its hash" in ran.err
    assert "names the-kiln-fires-on-thursdays, which is not among" in ran.err
    assert by_word(home).keys() == {"studio", "mask", "clay"}


def test_a_dependency_may_be_a_path_with_a_scope_and_a_lifecycle_sets_the_status(home, root):
    links = '"workspace:Knowledge/the-studio-opens-at-nine-on-weekdays.md, the-kiln-fires-on-thursdays"'
    rewrite(root, KILN, "[the-studio-opens-at-nine-on-weekdays]", f"{links}\nlifecycle: archived")

    home.ok("import", root)

    found = by_word(home)
    assert (found["kiln"]["depends_on"], found["kiln"]["status"]) == ([found["studio"]["id"]], "archived")


def test_a_deleted_file_is_pruned_but_not_while_another_cannot_be_read(home, root):
    home.ok("import", root)
    content = (root / KILN).read_bytes()
    (root / KILN).write_bytes(content + b"Tampered")
    assert "removed" not in home.imports(root, "--prune")

    (root / KILN).unlink()

    assert "1 removed" in home.imports(root, "--prune")
    assert "kiln" not in by_word(home)
