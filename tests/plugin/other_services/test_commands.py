"""The commands that take an id do what each other maker's service allows, and say what it does not."""

from satchel import Capability


def test_a_memory_is_shown_edited_and_forgotten_by_the_start_of_its_id(profile):
    profile.ok("store", "My locker is 47")
    can = profile.memory.config().can
    short = profile.ok("search", "locker", "--json").json()[0]["id"][:6]
    if not can(Capability.GET):
        assert "cannot fetch a memory by its id" in profile.run("show", short).err
        return

    assert "My locker is 47" in profile.ok("show", short).out
    pinning = profile.run("pin", short)
    assert "pinned" in profile.ok("show", short).out if can(Capability.PIN) else "cannot change a pin" in pinning.err
    edited = profile.ok("edit", short, "My locker is 52").out.split()[1].rstrip(":")
    assert [each["text"] for each in profile.ok("search", "locker", "--json").json()] == ["My locker is 52"]
    assert profile.ok("search", "locker", "--json", "--until", "2020").json() == []
    profile.ok("forget", "--id", edited[:8])
    assert profile.ok("search", "locker", "--json").json() == []
