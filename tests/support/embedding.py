"""For tests of embedding models: an endpoint that knows one paraphrase, and a short way to search."""

from satchel.models import Query
from support.models import KEY, hashed_words

CAR, ASKED = "I drive a red Skoda estate", "Which automobile?"


def endpoint(model, name="small"):
    return {"SATCHEL_EMBEDDING_URL": model.url, "SATCHEL_EMBEDDING_MODEL": name, "SATCHEL_EMBEDDING_KEY": KEY}


def knows_cars(dimension):
    return lambda text: hashed_words(text.replace(ASKED, CAR), dimension)


def found(engine, text, purpose="search"):
    return [match.text for match in engine.search(1, Query(text=text, purpose=purpose))]
