from datetime import timedelta

from satchel import Memory, Turn
from support import life
from support.service import wait_until_indexed


def test_copies_are_recalled_once_in_the_users_words_and_a_search_lists_each(empty):
    empty.say("The boat is called Wren", answer="Yes, your boat is called Wren.")
    empty.say(*["ok"] * 20, answer="The boat is called Wren!")

    assert empty.recall("What is the boat called?") == ["The boat is called Wren"]
    assert len(empty.search("Wren", limit=50)) == 22


def test_notes_that_differ_in_a_number_or_a_negation_are_not_copies(empty):
    notes = ["The loom has 8 shafts", "The loom has 4 shafts", "The loom is for sale", "The loom is not for sale"]
    empty.save(*notes)

    assert sorted(empty.recall("Tell me about my loom")) == sorted(notes)


def test_matches_keep_to_their_room_and_limit_and_are_scored_best_first(empty):
    empty.save(*(f"Bed {number} of the garden was sown with beans on day {number * 3}" for number in range(60)))

    assert 3 < len(empty.recall("What was sown in my garden?", max_chars=500)) < 10
    assert len(empty.recall("What was sown in my garden?", limit=7)) == 7
    scores = [match.score for match in empty.matches("garden beans", limit=200)]
    assert len(scores) >= 50
    assert scores == sorted(scores, reverse=True)
    assert 0 < scores[-1] <= scores[0] <= 1


def test_min_score_replaces_the_floor_in_both_directions(full):
    assert full.recall("Reverse a string in Go") == []
    assert "The piano needs a new string." in full.recall("Reverse a string in Go", min_score=0)
    assert len(full.recall("Which ticket was about the certificate?")) > 1
    assert len(full.recall("Which ticket was about the certificate?", min_score=0.9)) == 1


def test_knowledge_covers_a_topic_where_a_search_dwells_on_one_side_of_it(empty):
    sides = ["The garden shed needs a new roof", "Hedgehogs visit the garden pond at night"]
    empty.save(*sides, *(f"I watered the garden for {minutes} minutes" for minutes in range(10, 22)))

    assert not set(sides) <= set(empty.search("my garden", limit=4))
    assert set(sides) <= set(empty.search("my garden", purpose="knowledge", limit=4))


def test_filters_apply_before_ranking_so_a_crowd_of_better_matches_hides_nothing(empty):
    client, long_ago = empty.client, life.TODAY - timedelta(days=900)
    client.capture(Turn(user=f"Kiln firing {n}", assistant="", session="now", said_at=life.TODAY) for n in range(150))
    wanted = client.store("Someone mentioned that a kiln gets very hot", type="knowledge", said_at=long_ago).text
    wait_until_indexed(client)

    assert empty.search("kiln firing", types=["knowledge"]) == [wanted]
    assert empty.search("kiln firing", until=life.TODAY) == [wanted]
    assert empty.search("kiln firing", skip_session="now") == [wanted]
    assert len(empty.search("kiln firing", skip_session="now", skip_since=life.TODAY + timedelta(hours=1))) == 10
    assert wanted not in empty.search("kiln very hot", since=life.TODAY)


def test_other_spaces_and_accounts_have_no_effect_on_scores(service, empty):
    empty.save("The kiln fires on Thursdays", "The glaze is celadon", "The kiln shelf is cracked")
    before = empty.matches("kiln glaze")

    crowd = [f"kiln number {number}" for number in range(30)]
    empty.save(*crowd, space="other")
    service.client().store_many(Memory(text=text) for text in crowd)

    assert len(before) == 3
    assert empty.matches("kiln glaze") == before


def test_several_spaces_are_ranked_as_one(empty):
    empty.save("The kiln shelf is cracked")
    empty.save("The kiln fires on Thursdays", space="shared")

    found = empty.search("When does the kiln fire?", spaces=["default", "unused", "shared"])

    assert found == ["The kiln fires on Thursdays", "The kiln shelf is cracked"]
