"""With the multilingual model, the language of a question need not be that of its answer."""

import pytest

from satchel import Turn
from support.service import ServiceProcess, wait_until_indexed

SAID = ["My passport expires in May", "Our cat is called Juniper", "I take the 7.40 bus to the office"]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with ServiceProcess(tmp_path_factory.mktemp("many"), arguments=["--languages", "many"]) as service:
        client = service.client(service.new_key())
        client.capture(Turn(user=text, assistant="Noted.", session=text) for text in SAID)
        wait_until_indexed(client)
        yield client


def test_what_i_said_in_english_answers_a_question_in_another_language(client):
    for question in ["¿Cuándo caduca mi pasaporte?", "Wann läuft mein Reisepass ab?", "我的护照什么时候到期？"]:
        assert [match.text for match in client.search(question, purpose="recall")][:1] == SAID[:1], question

    assert client.search("Was ist die Hauptstadt von Australien?", purpose="recall") == []
