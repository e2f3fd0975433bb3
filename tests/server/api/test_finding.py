"""That search is wired in and keeps to its filters. How well it ranks is tested elsewhere."""

from satchel import Turn
from support.service import wait_until_indexed


def texts(memories):
    return [memory.text for memory in memories]


def test_a_write_is_found_by_keyword_at_once(client):
    client.store("nas-07 serves /srv/pics on :8443")

    assert texts(client.search("nas-07")) == ["nas-07 serves /srv/pics on :8443"]


def test_a_paraphrase_is_recalled_and_an_unrelated_prompt_gets_nothing(client):
    client.store("My dog is called Biscuit")
    wait_until_indexed(client)

    assert texts(client.search("What name does the puppy have?", purpose="recall")) == ["My dog is called Biscuit"]
    assert client.search("Reverse a linked list in Go", purpose="recall") == []


def test_search_sees_only_its_account_and_the_spaces_named(service, client):
    client.store("The locker is 47", space="ines")
    wait_until_indexed(client)

    assert texts(client.search("locker", spaces=["ines", "shared"])) == ["The locker is 47"]
    assert client.search("locker", spaces=["shared"]) == []
    assert service.client().search("locker", spaces=["ines"]) == []


def test_search_follows_changes_and_forgetting(client):
    memory = client.store("The kiln fires on Thursdays")
    wait_until_indexed(client)
    assert client.search("kiln")

    client.update(memory.id, text="The passport expires in May")
    wait_until_indexed(client)
    assert client.search("kiln") == []

    client.update(memory.id, status="archived")
    assert client.search("passport expires", purpose="recall") == []
    assert texts(client.search("passport")) == ["The passport expires in May"]

    client.delete(memory.id)
    assert client.search("passport") == []


def test_without_the_model_search_is_by_keyword_and_the_account_says_so(own_service):
    client = own_service.client()
    client.capture([Turn(user="The spare key is in the blue tin", assistant="", session="one")])

    assert texts(client.search("spare key", purpose="recall", wait=30)) == ["The spare key is in the blue tin"]
    account = client.check()
    assert (account.semantic_search, account.indexing) == ("unavailable", 1)
    assert "keyword" in account.problem
    assert own_service.client().check().indexing == 0
