from satchel import Memory, Origin, Turn
from satchel.models import MAX_BATCH, MAX_SPACES


def outcomes(client, *memories, **options):
    return [receipt.outcome for receipt in client.store_many(memories, **options)]


def previewed(client, subject, **options):
    return [memory.text for memory in client.preview_forget(subject, **options)]


def test_a_forgotten_id_is_refused_but_the_same_thing_can_be_said_anew(client):
    memory = client.store("The shed code is 6031", label="shed")

    assert client.forget([memory.id, "unknown", memory.id]) == [memory.id]
    assert outcomes(client, memory) == outcomes(client, memory, replace=True) == ["forgotten"]
    assert list(client.list()) == []
    assert outcomes(client, Memory(text=memory.text, label="shed")) == ["stored"]


def test_a_write_that_arrives_after_its_forgetting_is_refused_in_the_spaces_named(service, client):
    ids, spaces = [f"m{n}" for n in range(MAX_BATCH)], [f"s{n}" for n in range(MAX_SPACES)]

    assert client.forget(ids, spaces=spaces) == []

    late = [Memory(id=ids[-1], text="Late", space=space) for space in (spaces[0], spaces[-1], "unnamed")]
    assert outcomes(client, *late) == ["forgotten", "forgotten", "stored"]
    assert outcomes(service.client(), late[0]) == ["stored"]


def test_replaying_a_merged_write_does_not_bring_forgotten_text_back(client):
    plain, labelled = client.store("The shed code is 6031"), client.store("Gate 1", label="gate")
    merged = [Memory(text=plain.text), Memory(text="Gate 2", label="gate")]
    client.store_many(merged)

    client.forget([plain.id, labelled.id])

    assert outcomes(client, *merged) == outcomes(client, *merged, replace=True) == ["forgotten"] * 2
    assert list(client.list()) == []


def test_what_cites_a_memory_is_forgotten_with_it_even_if_it_comes_later(client):
    def derived(memory_id, *sources, space="default"):
        return Memory(id=memory_id, text=memory_id, space=space, origin=Origin(kind="derived", sources=sources))

    kept = [derived("bystander", "other"), derived("elsewhere", "turn", space="other")]
    client.store_many([derived("turn", "summary"), derived("fact", "turn"), derived("summary", "fact", "other"), *kept])

    assert client.forget(["turn"]) == ["turn"]
    assert outcomes(client, derived("late", "fact")) == ["forgotten"]
    assert {memory.id for memory in client.list(spaces=["default", "other"])} == {"bystander", "elsewhere"}


def test_the_preview_lists_what_mentions_the_subject_and_the_answer_to_it(client):
    client.capture(
        [
            Turn(user="The shed code is 6031", assistant="Got it: 6031.", session="s"),
            Turn(user="What is on my list?", assistant="Change the shed's code.", session="s"),
            Turn(user="Paint the shed", assistant="Which colour?", session="s"),
        ]
    )
    client.store_many(
        [
            Memory(text="Old codes for the SHED: 1111", status="archived"),
            Memory(text="The outbuilding's PIN is 6031"),
            Memory(text="I finished the barcode"),
            Memory(text="Their shed code is 9", space="other"),
        ]
    )

    assert set(previewed(client, "my shed code")) == {
        "The shed code is 6031",
        "Got it: 6031.",
        "Change the shed's code.",
        "Old codes for the SHED: 1111",
    }
    assert previewed(client, "the") == previewed(client, "*") == []
    assert len(list(client.list())) == 9


def test_in_a_long_text_the_keywords_must_stand_together_wherever_that_is(client):
    filler = "Some other words. "
    together = [filler * n + "The shed has a door whose code is 6031. " + filler * 60 for n in range(60)]
    apart = "Paint the shed. " + filler * 60 + "Review the code."
    client.store_many(Memory(text=text) for text in (*together, apart))

    assert sorted(previewed(client, "shed code")) == sorted(together)
    assert apart in previewed(client, apart)


def test_the_preview_ignores_accents_and_reads_scripts_without_spaces(client):
    client.store_many([Memory(text="Frau Müller’s Straße"), Memory(text="周五用rsync备份相册")])

    assert previewed(client, "muller STRASSE") == ["Frau Müller’s Straße"]
    assert previewed(client, "rsync 相册") == ["周五用rsync备份相册"]


def test_previewing_and_forgetting_in_rounds_leaves_no_answer_behind(client):
    client.store("Quince jam", said_at="2020-01-01T00:00:00Z")
    client.capture(Turn(user=f"Quince {n}", assistant="Noted", session="s") for n in range(150))

    rounds = []
    while found := client.preview_forget("quince"):
        rounds.append(len(client.forget([memory.id for memory in found])))

    assert rounds == [MAX_BATCH, 301 - MAX_BATCH]


def test_the_preview_takes_no_answer_from_a_turn_of_the_same_id_in_another_space(client):
    mine = Turn(id="t", user="The shed code is 6031", assistant="Got it.", session="s")
    client.capture([mine, Turn(id="t", user="My PIN?", assistant="It is 9.", session="s", space="other")])

    assert previewed(client, "shed code") == ["The shed code is 6031", "Got it."]
