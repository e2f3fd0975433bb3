"""Two homes on one service."""

import pytest

from support.installing import found, lived_in_home, satchel, settings_of, snapshot
from support.profile import Profile


@pytest.fixture
def laptop(tmp_path):
    return lived_in_home(tmp_path / "laptop")


def test_a_second_machine_is_told_of_the_memory_and_joins_it_only_when_asked(home, laptop, remote):
    satchel(home, "install", *remote)
    satchel(home, "store", "The loom has 8 shafts")
    space = settings_of(home)["space"]

    said = satchel(laptop, "install", *remote).stdout
    assert f"{space} (1 memory)" in said and "install --space NAME" in said
    assert found(laptop, "loom") == []

    assert f"joined {space}, which holds 1 memory" in satchel(laptop, "install", "--space", space).stdout
    satchel(laptop, "install")
    assert found(laptop, "loom") == ["The loom has 8 shafts"]


def test_a_wrong_space_is_refused_and_a_mistyped_one_is_pointed_out(laptop, remote):
    before = snapshot(laptop)
    for name in ("shared", "a/b", " "):
        satchel(laptop, "install", *remote, "--space", name, status=2)
    assert snapshot(laptop) == before

    assert "is empty so far" in satchel(laptop, "install", *remote, "--space", "defualt-1").stdout


def test_joined_homes_share_recall_the_brief_and_forgetting_and_mirror_apart(profile, laptop, service, key):
    satchel(laptop, "install", "--api-key", key, "--url", service.url, "--space", profile.space)
    second = Profile(laptop, key=key, **settings_of(laptop))
    profile.chat().turn("My locker is number 47")
    profile.ok("store", "--pin", "Answer in Portuguese")
    for machine in (profile, second):
        machine.chat().builtin(action="add", content="The kiln fires on Thursdays")
        machine.ok("sync")

    block = second.chat().ask("Which locker is mine?")
    assert "number 47" in block and "Portuguese" in block

    second.chat().builtin(action="remove", old_text="kiln")
    second.ok("forget", "locker", "--yes")
    second.ok("sync")
    assert sorted(profile.texts()) == ["Answer in Portuguese", "The kiln fires on Thursdays"]

    second.chat().builtin(action="add", content="The kiln fires on Thursdays")
    second.ok("sync")
    profile.chat().builtin(action="remove", old_text="kiln")
    assert profile.texts().count("The kiln fires on Thursdays") == 1
    second.close()


def test_private_memories_move_to_a_shared_service_as_the_manual_says(home, laptop, tmp_path, remote, no_model):
    satchel(home, "install")
    satchel(home, "store", "The loom has 8 shafts")

    satchel(home, "export", str(tmp_path / "memories"))
    satchel(home, "install", *remote)
    satchel(home, "import", str(tmp_path / "memories"))
    satchel(laptop, "install", *remote, "--space", settings_of(home)["space"])

    assert found(laptop, "loom") == ["The loom has 8 shafts"]
