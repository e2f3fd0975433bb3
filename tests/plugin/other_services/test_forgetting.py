"""Each of the other services erases what it can, and says what it cannot."""

from satchel import Capability

PASSWORD = "plum-orchard-velvet"


def is_stored(profile, word):
    return word in profile.ok("search", word).out


def test_a_secret_is_never_sent_as_a_query(profile, network):
    profile.ok("store", f"Try {PASSWORD} on the door")
    profile.home.env.write_text(f"{profile.home.env.read_text()}DOOR_PASSWORD={PASSWORD}\n")
    network.requests.clear()

    ran = profile.run("forget", PASSWORD, "--yes")

    assert not [each for each in network.requests if PASSWORD.encode() in each.body or PASSWORD in each.path]
    if profile.memory.config().can(Capability.LIST):
        assert (ran.status, is_stored(profile, "door")) == (0, False)
    else:
        assert (ran.status, "cannot list" in ran.err, is_stored(profile, "door")) == (1, True, True)


def test_an_import_is_forgotten_where_the_service_can_list(profile, tmp_path):
    (tmp_path / "kiln.md").write_text("The kiln fires on Thursdays. " * 400)
    profile.ok("store", "My tent is green")
    profile.ok("import", tmp_path / "kiln.md")

    ran = profile.run("forget", "--everything", "--imported", tmp_path / "kiln.md", "--yes")

    if profile.memory.config().can(Capability.LIST):
        assert (ran.status, is_stored(profile, "kiln")) == (0, False)
    else:
        assert (ran.status, "cannot list" in ran.err, is_stored(profile, "kiln")) == (1, True, True)
    assert is_stored(profile, "tent")


def test_more_go_than_one_search_finds(profile, peer, connect):
    client = connect(peer)
    for number in range(30):
        client.store(f"Quillon rode out on day {number}")

    assert "Forgot 30 memories." in profile.ok("forget", "Quillon", "--yes").out
    assert not is_stored(profile, "Quillon")
