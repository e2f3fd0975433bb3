"""The tags that say which sentences of a memory are not to be highlights. Each names a place in its text."""

from collections.abc import Iterable

from satchel.models import DISMISSED_TAG


def tag_for(place: int) -> str:
    return f"{DISMISSED_TAG}{place}"


def places_in(tags: Iterable[str]) -> list[int]:
    places = [tag.removeprefix(DISMISSED_TAG) for tag in tags if tag.startswith(DISMISSED_TAG)]
    return [int(place) for place in places if place.isdecimal()]


def other_tags(tags: Iterable[str]) -> list[str]:
    return [tag for tag in tags if not tag.startswith(DISMISSED_TAG)]
